// ROCm's containers, which are clang's offload bundles.
#ifndef PKGRUN_GPU_BUNDLE_H
#define PKGRUN_GPU_BUNDLE_H

#include "gpu/code.h"

// A GpuReader.
bool gpu_read_bundle(GpuCode *code, const Content *content, GpuContainer *container, Error *error);

#endif
