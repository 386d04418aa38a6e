// What the readers of both formats build their lists with.
#ifndef PKGRUN_GPU_LISTING_H
#define PKGRUN_GPU_LISTING_H

#include "gpu/code.h"

// Reads the container at the start of `container->place`, which reaches to the end of its section. A reader
// that knows the format shortens the place and adds the entries.
typedef bool (*GpuReader)(GpuCode *code, const Content *content, GpuContainer *container, Error *error);

// Past GPU_MAX_ENTRIES nothing is added, and the container is no longer understood.
bool gpu_add_entry(GpuCode *code, GpuContainer *container, const GpuEntry *entry, Error *error);
// Takes the bytes before the first NUL. A failed allocation shows in `code->texts`.
GpuText gpu_add_text(GpuCode *code, const char *bytes, size_t size);

// Both formats are little-endian on every machine.
#define GPU_BYTE_ORDER ((ElfFormat){.big_endian = false})

static inline uint64_t gpu_number(const char *bytes, size_t offset, size_t size) {
    return elf_get(GPU_BYTE_ORDER, bytes + offset, size);
}

#endif
