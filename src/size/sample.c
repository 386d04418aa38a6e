// Deflates samples with the writer's compressor or with zlib, and discards the output.
#include "size/sample.h"

#include "sys/threads.h"

#include <stdlib.h>
#include <zlib.h>

enum { ZLIB_FRAME_SIZE = 6 }; // a header and a checksum, which a zip member does not have

typedef struct {
    Sample *samples;
    SampleMethod method;
    Deflater *deflaters; // one for each worker
} Sampling;

static bool deflate_by_zlib(Sample *sample, int level, unsigned char *output, uLongf room, Error *error) {
    if (compress2(output, &room, sample->bytes, sample->size, level) != Z_OK)
        return fail_memory(error);
    sample->deflated_size = room - ZLIB_FRAME_SIZE;
    return true;
}

static bool deflate_sample(void *context, size_t index, unsigned worker, Error *error) {
    const Sampling *sampling = context;
    Sample *sample = &sampling->samples[index];
    SampleMethod method = sampling->method;
    size_t room = method.by_zlib ? compressBound(sample->size) : chunk_bound(sample->size);
    unsigned char *output = malloc(room);
    if (!output)
        return fail_memory(error);
    Deflater *deflater = &sampling->deflaters[worker];
    deflater->level = method.level;
    bool ok = method.by_zlib ? deflate_by_zlib(sample, method.level, output, room, error)
                             : chunk_deflate(deflater, sample->bytes, sample->size, true, output,
                                             &sample->deflated_size, error);
    free(output);
    return ok;
}

bool samples_deflate(Sample *samples, size_t count, SampleMethod method, Error *error) {
    unsigned workers = threads_count();
    Sampling sampling = {samples, method, calloc(workers, sizeof(Deflater))};
    if (!sampling.deflaters)
        return fail_memory(error);
    bool ok = threads_for_each(count, deflate_sample, &sampling, error);
    for (unsigned i = 0; i < workers; i++)
        deflater_free(&sampling.deflaters[i]);
    free(sampling.deflaters);
    return ok;
}
