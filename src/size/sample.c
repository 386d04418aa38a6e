// Deflates samples as the writer would, and discards the output.
#include "size/sample.h"

#include "sys/threads.h"

#include <stdlib.h>

typedef struct {
    Sample *samples;
    int level;
    Deflater *deflaters; // one for each worker
} Sampling;

static bool deflate_sample(void *context, size_t index, unsigned worker, Error *error) {
    const Sampling *sampling = context;
    Sample *sample = &sampling->samples[index];
    unsigned char *output = malloc(chunk_bound(sample->size));
    if (!output)
        return fail_memory(error);
    Deflater *deflater = &sampling->deflaters[worker];
    deflater->level = sampling->level;
    bool ok =
        chunk_deflate(deflater, sample->bytes, sample->size, true, output, &sample->deflated_size, error);
    free(output);
    return ok;
}

bool samples_deflate(Sample *samples, size_t count, int level, Error *error) {
    unsigned workers = threads_count();
    Sampling sampling = {samples, level, calloc(workers, sizeof(Deflater))};
    if (!sampling.deflaters)
        return fail_memory(error);
    bool ok = threads_for_each(count, deflate_sample, &sampling, error);
    for (unsigned i = 0; i < workers; i++)
        deflater_free(&sampling.deflaters[i]);
    free(sampling.deflaters);
    return ok;
}
