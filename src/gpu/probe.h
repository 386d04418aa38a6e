// Looking into CUDA's containers for what their headers do not say.
#ifndef PKGRUN_GPU_PROBE_H
#define PKGRUN_GPU_PROBE_H

#include "gpu/code.h"

// Finds each container's toolkit, source file and one kernel, by unpacking the start of one or two entries.
bool gpu_probe(GpuCode *code, const Content *content, Error *error);

#endif
