// Planning a file without some entries of its CUDA containers.
//
// The program finds each container by its address, and the entries by walking from there. So the kept entries
// move to the front of their container, its size is lowered, and the rest becomes zeros, which compress to
// nothing. The file keeps its size, and nothing else in it changes.
#ifndef PKGRUN_GPU_PRUNE_H
#define PKGRUN_GPU_PRUNE_H

#include "gpu/code.h"

// Entries by their offsets in the file, in rising order.
typedef struct {
    const uint64_t *offsets;
    size_t count;
} GpuDropped;

// Describes the pruned file in zeroed `result`, having checked it. Each dropped entry must be in a CUDA
// container that is understood.
bool gpu_prune(ElfFile *file, GpuDropped dropped, Pieces *result, Error *error);

// Reads `planned` afresh, and checks that it is `file` less the dropped entries, with nothing else changed.
bool gpu_verify_pruned(const ElfFile *file, const GpuCode *code, GpuDropped dropped, const Content *planned,
                       Error *error);

#endif
