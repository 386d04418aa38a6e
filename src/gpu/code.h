// The GPU code in an ELF file: containers, about one for each source file, with an entry for each
// architecture.
//
// Neither format is fully published, so what does not parse is no error. It is listed as not understood.
#ifndef PKGRUN_GPU_CODE_H
#define PKGRUN_GPU_CODE_H

#include "elf/file.h"
#include "gpu/payload.h"

enum {
    GPU_MAX_CONTAINERS = 1 << 16,
    GPU_MAX_ENTRIES = 1 << 18,
    GPU_MAX_NAME_LENGTH = 1024, // a longer name of a source file or a kernel is cut short
};

typedef enum { GPU_KIND_UNKNOWN, GPU_KIND_MACHINE, GPU_KIND_PTX, GPU_KIND_LTO } GpuKind;
typedef enum { GPU_SECTION_CUDA, GPU_SECTION_CUDA_RELOCATABLE, GPU_SECTION_ROCM } GpuSection;

// An offset into GpuCode's `texts`, where 0 is none.
typedef size_t GpuText;

typedef struct {
    uint64_t offset; // in the file, with its header; 0 within a compressed bundle
    uint64_t size;
    GpuPayload payload;
    GpuText name; // in CUDA the source file, if recorded; in ROCm the target

    // CUDA only.
    GpuKind kind;
    uint32_t sm;
    char suffix;           // 'a', 'f' or 0
    uint16_t major, minor; // of PTX, its instruction set
} GpuEntry;

typedef struct {
    GpuSection section;
    ElfPlace place;
    size_t first; // in GpuCode's `entries`
    size_t count;
    bool is_understood; // every byte is accounted for, and every kind and flag is known
    bool is_linked;     // the device linker made it from the relocatable containers

    // Filled by gpu_probe.
    unsigned toolkit; // 129 for CUDA 12.9, or 0
    GpuText kernel;
    GpuText source;     // its base name, with "_" for the dot
    bool has_no_kernel; // for certain
} GpuContainer;

// All zeros is empty.
typedef struct {
    GpuContainer *containers;
    size_t container_count;
    size_t container_capacity;
    GpuEntry *entries;
    size_t entry_count;
    size_t entry_capacity;
    Buffer texts;
} GpuCode;

// Lists the containers, in the order of the file, from their headers. Free the list whatever the result.
bool gpu_read(GpuCode *code, const ElfFile *file, Error *error);
void gpu_free(GpuCode *code);

static inline const char *gpu_text(const GpuCode *code, GpuText text) {
    return text ? code->texts.data + text : NULL;
}

#endif
