// Cuts the archive into chunks, without regard to its members. In each round the cores read and compress a
// few chunks each, and then the caller writes those in order. Together they are one gzip stream.
#include "tar/writer.h"

#include "sys/atomic_file.h"
#include "zip/chunk.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

// Chunks differ in cost, so a round is long enough for the cores to end at nearly the same time.
enum { CHUNKS_PER_THREAD = 4 };

// Deflate, with no name, no date and no particular system.
static const unsigned char GZIP_HEADER[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255};

typedef struct {
    unsigned char *output; // made on first use
    size_t output_size;
    size_t size; // before compression
    uint32_t crc;
} Chunk;

typedef struct {
    Deflater deflater;
    unsigned char *input; // made on first use
} Compressor;

typedef struct {
    const TarRequest *request;
    TarLayout layout;
    AtomicFile file;
    Chunk *chunks; // of one round
    size_t chunk_count;
    Compressor *compressors;
    unsigned compressor_count;
    uint64_t done; // bytes of the layout before this round
    uint32_t crc;  // of those
    Meter meter;
} Writer;

static bool compress_chunk(Writer *writer, Compressor *compressor, uint64_t offset, Chunk *chunk,
                           Error *error) {
    if (!compressor->input)
        compressor->input = malloc(CHUNK_SIZE);
    if (!compressor->input)
        return fail_memory(error);
    if (!tar_layout_read(&writer->layout, offset, compressor->input, chunk->size, error))
        return false;
    chunk->crc = libdeflate_crc32(0, compressor->input, chunk->size);
    compressor->deflater.level = writer->request->level;
    bool last = offset + chunk->size == writer->meter.total;
    return chunk_deflate(&compressor->deflater, compressor->input, chunk->size, last, chunk->output,
                         &chunk->output_size, error);
}

static bool make_chunk(void *context, size_t index, unsigned worker, Error *error) {
    Writer *writer = context;
    Chunk *chunk = &writer->chunks[index];
    if (!chunk->output)
        chunk->output = malloc(chunk_bound(CHUNK_SIZE));
    if (!chunk->output)
        return fail_memory(error);
    uint64_t offset = writer->done + (uint64_t)index * CHUNK_SIZE;
    chunk->size = chunk->output_size = (size_t)MIN(writer->meter.total - offset, (uint64_t)CHUNK_SIZE);
    meter_add(&writer->meter, chunk->size, worker);
    if (writer->request->gzip)
        return compress_chunk(writer, &writer->compressors[worker], offset, chunk, error);
    return tar_layout_read(&writer->layout, offset, chunk->output, chunk->size, error);
}

static bool put(const Writer *writer, const void *bytes, size_t size, Error *error) {
    return file_write_all(writer->file.fd, writer->file.path, bytes, size, error);
}

static bool write_chunks(Writer *writer, Error *error) {
    while (writer->done < writer->meter.total) {
        uint64_t left = howmany(writer->meter.total - writer->done, CHUNK_SIZE);
        size_t count = (size_t)MIN(left, writer->chunk_count);
        if (!threads_for_each(count, make_chunk, writer, error))
            return false;
        for (const Chunk *chunk = writer->chunks; chunk < writer->chunks + count; chunk++) {
            if (!put(writer, chunk->output, chunk->output_size, error))
                return false;
            writer->crc = (uint32_t)crc32_combine(writer->crc, chunk->crc, (z_off_t)chunk->size);
            writer->done += chunk->size;
        }
    }
    meter_finish(&writer->meter);
    return true;
}

static bool write_gzip(Writer *writer, Error *error) {
    if (!put(writer, GZIP_HEADER, sizeof GZIP_HEADER, error) || !write_chunks(writer, error))
        return false;
    uint32_t trailer[] = {htole32(writer->crc), htole32((uint32_t)writer->done)};
    return put(writer, trailer, sizeof trailer, error);
}

static bool start(Writer *writer, Error *error) {
    const TarRequest *request = writer->request;
    unsigned threads = threads_count();
    writer->compressors = calloc(threads, sizeof(Compressor));
    writer->chunks = calloc((size_t)threads * CHUNKS_PER_THREAD, sizeof(Chunk));
    if (!writer->compressors || !writer->chunks)
        return fail_memory(error);
    writer->compressor_count = threads;
    writer->chunk_count = (size_t)threads * CHUNKS_PER_THREAD;
    if (!tar_layout_plan(&writer->layout, request->members, request->count, error))
        return false;
    writer->meter.total = writer->layout.frame.pieces.size;
    return atomic_file_open(&writer->file, request->path, 0644, error);
}

static void release(Writer *writer) {
    for (size_t i = 0; i < writer->chunk_count; i++)
        free(writer->chunks[i].output);
    for (unsigned i = 0; i < writer->compressor_count; i++) {
        deflater_free(&writer->compressors[i].deflater);
        free(writer->compressors[i].input);
    }
    free(writer->chunks);
    free(writer->compressors);
    tar_layout_free(&writer->layout);
    atomic_file_discard(&writer->file);
}

bool tar_write(const TarRequest *request, Error *error) {
    Writer writer = {.request = request, .meter.progress = request->progress};
    bool ok = start(&writer, error) &&
              (request->gzip ? write_gzip(&writer, error) : write_chunks(&writer, error)) &&
              atomic_file_commit(&writer.file, error);
    release(&writer);
    return ok;
}
