// Feeds the pipeline's output to libzip, which lays out the headers and the central directory.
//
// libzip reads its sources only inside zip_close(), one after another, and takes bytes that are said to be
// deflated as they are. It asks for a member's size before reading it and for its CRC after. The compressed
// size is never told, so that a copied member gets the same header as a freshly compressed one. libzip takes
// it from how far the file has grown, so the bytes go straight there, and not through its 8 KiB buffer.
#include "zip/writer.h"

#include "zip/output.h"
#include "zip/pipeline.h"
#include "zip/source.h"
#include "zip/utc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

static const int64_t FIRST_DATE = 315532800; // 1980-01-01
static const int64_t LAST_DATE = 4354819198; // 2107-12-31

typedef struct {
    const WriteRequest *request;
    Output output;
    Pipeline *pipeline;
    Member *current;  // the member that libzip is reading, or will read next
    Member *supplied; // the end of those that have been given to a pipeline
    uint64_t done, total;
    bool failed; // then `error` says more than libzip can
    Error *error;
} Writer;

typedef struct {
    Writer *writer;
    Member *member;
} Source;

// Starts a pipeline for the early members, or later for the late one.
static bool supply(Writer *writer) {
    const WriteRequest *request = writer->request;
    Member *end = request->members + request->count, *late = request->fill_late ? end - 1 : end;
    pipeline_stop(writer->pipeline);
    writer->pipeline = NULL;
    if (request->fill_late && writer->current == late && !request->fill_late(request->context, writer->error))
        return false;
    writer->supplied = writer->current < late ? late : end;
    for (Member *member = writer->current; member < writer->supplied; member++) {
        if (!member->raw)
            member->size = member->length;
        writer->total += member->length;
    }
    size_t count = (size_t)(writer->supplied - writer->current);
    writer->pipeline = pipeline_start(writer->current, count, request->level, writer->error);
    return writer->pipeline != NULL;
}

// libzip 1.7 writes a size or offset of exactly 2^32 - 1 as the mark for zip64, but leaves out the zip64
// field.
static bool check_representable(const Writer *writer, uint64_t value) {
    return value != UINT32_MAX ||
           fail(writer->error,
                "%s: a size or offset of exactly 4294967295 bytes cannot be written; add or remove a byte",
                writer->current->name);
}

// Called when libzip is about to write the current member's header.
static bool begin_member(Writer *writer) {
    return (writer->current < writer->supplied || supply(writer)) &&
           check_representable(writer, writer->current->size) &&
           check_representable(writer, writer->output.position);
}

static bool describe(Writer *writer, const Member *member, zip_stat_t *facts) {
    if (member == writer->current && !begin_member(writer))
        return false;
    facts->valid |= ZIP_STAT_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD;
    facts->size = member->size;
    facts->crc = member->crc;
    facts->comp_method = ZIP_CM_DEFLATE;
    return true;
}

static uint32_t extend_crc(uint32_t crc, const Part *part, uint32_t more, size_t size) {
    return part->offset == 0 ? more : (uint32_t)crc32_combine(crc, more, (z_off_t)size);
}

static bool write_part(Writer *writer, const Part *part) {
    if (!output_put(&writer->output, part->output, part->output_size) ||
        (part->copy_size > 0 &&
         !output_copy(&writer->output, part->copy_source, part->copy_start, part->copy_size)))
        return false;
    writer->done += part->length;
    Progress progress = writer->request->progress;
    if (progress.report)
        progress.report(progress.context, writer->done, writer->total);
    return true;
}

static bool write_data(Writer *writer, Member *member) {
    uint32_t crc = 0, output_crc = 0;
    member->offset = writer->output.position;
    for (bool has_more = true; has_more;) {
        const Part *part = pipeline_next(writer->pipeline, writer->error);
        if (!part || !write_part(writer, part))
            return false;
        crc = extend_crc(crc, part, part->crc, part->length);
        output_crc = extend_crc(output_crc, part, part->output_crc, part->output_size);
        has_more = !part->is_last;
    }
    member->compressed_size = writer->output.position - member->offset;
    if (!member->raw) {
        member->crc = crc;
        member->packed_crc = output_crc;
    } else if (member->is_suspect && crc != member->packed_crc) {
        const char *path = member->source->path;
        return fail_about(writer->error, path, "%s is not as it was written", path);
    }
    return check_representable(writer, member->compressed_size);
}

// Answers libzip's first read with the member's end, which is 0, or with -1.
static zip_int64_t read_member(Writer *writer, Member *member) {
    if (member != writer->current)
        return 0;
    if (!write_data(writer, member))
        return -1;
    writer->current++;
    return 0;
}

static zip_int64_t source_command(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command) {
    const Source *source = state;
    Writer *writer = source->writer;
    zip_int64_t result = 0;
    if (command == ZIP_SOURCE_SUPPORTS)
        result = ZIP_SOURCE_SUPPORTS_READABLE;
    else if (command == ZIP_SOURCE_ERROR)
        result = source_error(ZIP_ER_INTERNAL, data, length);
    else if (command == ZIP_SOURCE_STAT)
        result =
            !writer->failed && describe(writer, source->member, data) ? (zip_int64_t)sizeof(zip_stat_t) : -1;
    else if (command == ZIP_SOURCE_READ)
        result = writer->failed ? -1 : read_member(writer, source->member);
    writer->failed |= result < 0;
    return result;
}

// Told that an ASCII name is UTF-8, some versions of libzip set a flag for that, and others do not.
static zip_flags_t encoding_of(const char *name) {
    for (; *name; name++)
        if (*name < ' ' || *name > '~')
            return ZIP_FL_ENC_UTF_8;
    return ZIP_FL_ENC_GUESS;
}

static bool add_member(zip_t *archive, Source *source, time_t date) {
    zip_source_t *data = zip_source_function(archive, source_command, source);
    const char *name = source->member->name;
    zip_int64_t index = data ? zip_file_add(archive, name, data, encoding_of(name)) : -1;
    if (index < 0) {
        zip_source_free(data);
        return false;
    }
    zip_uint32_t mode = S_IFREG | (source->member->executable ? 0755 : 0644);
    return zip_file_set_external_attributes(archive, (zip_uint64_t)index, 0, ZIP_OPSYS_UNIX, mode << 16) ==
               0 &&
           zip_file_set_mtime(archive, (zip_uint64_t)index, date, 0) == 0;
}

static bool write_members(Writer *writer, zip_t *archive, Source *sources) {
    const WriteRequest *request = writer->request;
    int64_t date = request->date < FIRST_DATE  ? FIRST_DATE
                   : request->date > LAST_DATE ? LAST_DATE
                                               : request->date;
    bool ok = true;
    for (size_t i = 0; ok && i < request->count; i++) {
        sources[i] = (Source){writer, &request->members[i]};
        ok = add_member(archive, &sources[i], (time_t)date);
    }
    if (ok && zip_close(archive) == 0)
        return true;
    if (!writer->failed && !writer->output.failed)
        error_format(writer->error, "cannot write %s: %s", request->path, zip_strerror(archive));
    zip_discard(archive);
    return false;
}

static bool write_archive(Writer *writer) {
    Source *sources = calloc(writer->request->count, sizeof(Source));
    zip_source_t *file = zip_source_function_create(output_command, &writer->output, NULL);
    zip_t *archive = sources && file ? zip_open_from_source(file, ZIP_CREATE | ZIP_TRUNCATE, NULL) : NULL;
    if (!archive)
        zip_source_free(file);
    bool ok = archive ? write_members(writer, archive, sources) : fail_memory(writer->error);
    pipeline_stop(writer->pipeline);
    free(sources);
    return ok;
}

static bool check_size(const Writer *writer) {
    uint64_t size = writer->output.size, limit = writer->request->max_size;
    if (size <= limit)
        return true;
    return fail(writer->error,
                "%s would be %.1f MB (%" PRIu64 " bytes), over the limit of %.1f MB (%" PRIu64 " bytes)",
                writer->request->path, (double)size / 1e6, size, (double)limit / 1e6, limit);
}

bool writer_write(const WriteRequest *request, Error *error) {
    SavedZone zone;
    if (!utc_enter(&zone, error))
        return false;
    Writer writer = {
        .request = request, .current = request->members, .supplied = request->members, .error = error};
    bool ok = output_open(&writer.output, request->path, error) && write_archive(&writer) &&
              check_size(&writer) && output_commit(&writer.output);
    output_discard(&writer.output);
    utc_leave(&zone);
    return ok;
}
