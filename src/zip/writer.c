// Puts the pipeline's output into the file, each member behind its header.
#include "zip/writer.h"

#include "zip/pipeline.h"

#include <inttypes.h>
#include <zlib.h>

typedef struct {
    Writer *writer;
    Pipeline *pipeline;
    Meter meter;
} Batch;

bool writer_open(Writer *writer, const char *path, int level, int64_t date, Error *error) {
    writer->level = level;
    writer->catalogue.date = headers_date(date);
    return output_open(&writer->output, path, error);
}

static bool write_header(Writer *writer, const Member *member, uint64_t start, Error *error) {
    Buffer *header = &writer->header;
    buffer_truncate(header, 0);
    headers_add_local(header, member, writer->catalogue.date);
    return header->failed ? fail_memory(error)
                          : output_put(&writer->output, start, header->data, header->size, error);
}

static uint32_t extend_crc(uint32_t crc, const Part *part, uint32_t more, size_t size) {
    return part->offset == 0 ? more : (uint32_t)crc32_combine(crc, more, (z_off_t)size);
}

static bool write_part(Output *output, const Part *part, Error *error) {
    return output_put(output, output->size, part->output, part->output_size, error) &&
           (part->copy_size == 0 ||
            output_copy(output, part->copy_source, part->copy_start, part->copy_size, error));
}

static bool write_data(Batch *batch, Member *member, Error *error) {
    Output *output = &batch->writer->output;
    uint32_t crc = 0, output_crc = 0;
    member->offset = output->size;
    for (bool has_more = true; has_more;) {
        const Part *part = pipeline_next(batch->pipeline, error);
        if (!part || !write_part(output, part, error))
            return false;
        meter_add(&batch->meter, part->length, 0);
        crc = extend_crc(crc, part, part->crc, part->length);
        output_crc = extend_crc(output_crc, part, part->output_crc, part->output_size);
        has_more = !part->is_last;
    }
    member->compressed_size = output->size - member->offset;
    if (!member->raw) {
        member->crc = crc;
        member->packed_crc = output_crc;
    } else if (member->is_suspect && crc != member->packed_crc) {
        const char *path = member->source->path;
        return fail_about(error, path, "%s is not as it was written", path);
    }
    return member->compressed_size < UINT32_MAX || headers_is_large(member) ||
           fail(error,
                "%s has grown to over 4 GiB in compressing; ask for level 7, so that it is not spliced",
                member->name);
}

// The header is written twice, since the CRC and the compressed size come only with the data.
static bool write_member(Batch *batch, Member *member, Error *error) {
    Writer *writer = batch->writer;
    uint64_t start = writer->output.size;
    if (!write_header(writer, member, start, error) || !write_data(batch, member, error))
        return false;
    headers_add_central(&writer->catalogue, member, start);
    return write_header(writer, member, start, error);
}

bool writer_add(Writer *writer, Member *members, size_t count, Progress progress, Error *error) {
    Batch batch = {.writer = writer, .meter = {.progress = progress}};
    for (Member *member = members; member < members + count; member++) {
        if (!member->raw)
            member->size = member->length;
        batch.meter.total += member->length;
    }
    batch.pipeline = pipeline_start(members, count, writer->level, error);
    bool ok = batch.pipeline != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = write_member(&batch, &members[i], error);
    pipeline_stop(batch.pipeline);
    meter_finish(&batch.meter);
    return ok && output_await_copies(&writer->output, error);
}

bool writer_finish(Writer *writer, uint64_t max_size, Error *error) {
    Output *output = &writer->output;
    headers_add_end(&writer->catalogue, output->size);
    const Content *directory = spill_content(&writer->catalogue.bytes);
    if (!directory)
        return fail_memory(error);
    uint64_t size = output->size + directory->pieces.size;
    if (size > max_size)
        return fail(error,
                    "%s would be %.1f MB (%" PRIu64 " bytes), over the limit of %.1f MB (%" PRIu64 " bytes)",
                    output->file.path, (double)size / 1e6, size, (double)max_size / 1e6, max_size);
    return output_copy(output, directory, 0, directory->pieces.size, error) && output_commit(output, error);
}

void writer_discard(Writer *writer) {
    output_discard(&writer->output);
    spill_free(&writer->catalogue.bytes);
    buffer_free(&writer->header);
}
