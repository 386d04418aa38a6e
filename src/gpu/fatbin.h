// CUDA's containers: a header, and then entries that each have a header and a payload. NVIDIA publishes only
// the records that point to them; the rest was found by comparing nvcc's output with cuobjdump's.
#ifndef PKGRUN_GPU_FATBIN_H
#define PKGRUN_GPU_FATBIN_H

#include "gpu/code.h"

enum {
    FATBIN_HEADER_SIZE = 16,
    FATBIN_SIZE_AT = 8, // where the header has the 64-bit size of the entries
};

// A GpuReader.
bool gpu_read_fatbin(GpuCode *code, const Content *content, GpuContainer *container, Error *error);
// Sets `is_linked`, from the records that the program registers its containers with.
bool gpu_mark_linked(GpuCode *code, const ElfFile *file, Error *error);

#endif
