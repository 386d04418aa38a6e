// Compresses members on all cores, a bounded distance ahead of the one thread that writes them in order.
#ifndef PKGRUN_ZIP_PIPELINE_H
#define PKGRUN_ZIP_PIPELINE_H

#include "zip/job.h"

typedef struct Pipeline Pipeline;

// The members must stay in place until the pipeline is stopped. NULL on failure.
Pipeline *pipeline_start(Member *members, size_t count, int level, Error *error);
// The next part, valid until the next call. Every member has at least one, and a computed digest is ready
// with its last. The caller works on jobs while it waits. Do not ask for more parts than there are. NULL on
// failure.
const Part *pipeline_next(Pipeline *pipeline, Error *error);
// Abandons what is left, and waits for the threads. Accepts NULL.
void pipeline_stop(Pipeline *pipeline);

#endif
