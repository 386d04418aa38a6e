// Finding the toolkit, a kernel and the source file in the first bytes of a cubin or of PTX.
//
// A cubin is an ELF file whose section headers come last. Its names and notes come first, so they are
// searched for as text, and the machine code behind them stays packed.
#include "gpu/probe.h"

#include "gpu/listing.h"
#include "sys/threads.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_LOOK = 128 << 10,
    MAX_LOOK = 32 << 20,
    MAX_EXPANSION = 256, // of the stored size, which bounds the work by the size of the file
    LAST_ABI_WITH_TOOLKIT_IN_HEADER = 7,
    MAX_TOOLKIT = 999,
};

static const char RELEASE[] = "Cuda compilation tools, release ";
// Each kernel has a section for its parameters.
static const char CUBIN_KERNEL[] = ".nv.constant0.";
static const char PTX_KERNEL[] = ".entry";
// CUB puts this kernel in every file that includes it.
static const char COMMON_KERNEL[] = "EmptyKernel";
// What is local to a file has a namespace with one of these, 8 hex digits and the file's name, as in
// _INTERNAL_0123abcd_6_add_cu_.
static const char *const LOCAL_NAMESPACES[] = {"_INTERNAL_", "_GLOBAL__N__"};

// Containers are probed on all cores, and share nothing but the texts.
static GpuText add_text(GpuCode *code, const char *bytes, size_t size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    GpuText text = gpu_add_text(code, bytes, size);
    pthread_mutex_unlock(&lock);
    return text;
}

// What follows the first occurrence of a text at or behind `start`, or NULL. The buffer's own NUL ends it.
static const char *after_next(const Buffer *bytes, const char *start, const char *text) {
    const char *found = memmem(start, bytes->size - (size_t)(start - bytes->data), text, strlen(text));
    return found ? found + strlen(text) : NULL;
}

static const char *after(const Buffer *bytes, const char *text) {
    return bytes->size > 0 ? after_next(bytes, bytes->data, text) : NULL;
}

static bool is_legible(const Buffer *bytes, GpuKind kind) {
    if (kind == GPU_KIND_PTX)
        return after(bytes, ".version") != NULL;
    return bytes->size >= sizeof(Elf32_Ehdr) && memcmp(bytes->data, ELFMAG, SELFMAG) == 0;
}

// Until CUDA 12.9, a cubin for a GPU before sm_100 has the toolkit as its ELF version. Later ones have a
// note.
static unsigned find_toolkit(const Buffer *bytes) {
    if (is_legible(bytes, GPU_KIND_MACHINE) &&
        bytes->data[EI_ABIVERSION] == LAST_ABI_WITH_TOOLKIT_IN_HEADER) {
        uint64_t version = gpu_number(bytes->data, offsetof(Elf32_Ehdr, e_version), 4);
        return version > EV_CURRENT && version <= MAX_TOOLKIT ? (unsigned)version : 0;
    }
    const char *text = after(bytes, RELEASE);
    if (!text)
        return 0;
    char *end;
    unsigned long major = strtoul(text, &end, 10);
    if (major > MAX_TOOLKIT / 10 || end[0] != '.' || !isdigit((unsigned char)end[1]) || end[2] != ',')
        return 0;
    return (unsigned)major * 10 + (unsigned)(end[1] - '0');
}

static GpuText find_kernel(GpuCode *code, const Buffer *bytes, GpuKind kind) {
    const char *mark = kind == GPU_KIND_PTX ? PTX_KERNEL : CUBIN_KERNEL, *best = NULL;
    size_t best_length = 0;
    for (const char *name = after(bytes, mark); name; name = after_next(bytes, name + best_length, mark)) {
        name += strspn(name, " \t");
        size_t length = strcspn(name, "( \n");
        if (name + length == bytes->data + bytes->size)
            break;
        best = name;
        best_length = length;
        if (!memmem(name, length, COMMON_KERNEL, sizeof COMMON_KERNEL - 1))
            break;
    }
    return best ? add_text(code, best, best_length) : 0;
}

static GpuText find_source(GpuCode *code, const Buffer *bytes) {
    for (size_t i = 0; i < COUNT_OF(LOCAL_NAMESPACES); i++) {
        const char *hash = after(bytes, LOCAL_NAMESPACES[i]);
        if (!hash || strspn(hash, "0123456789abcdef") != 8 || hash[8] != '_')
            continue;
        char *name;
        size_t length = strtoul(hash + 9, &name, 10);
        if (*name++ == '_' && length <= GPU_MAX_NAME_LENGTH && strnlen(name, length) == length)
            return add_text(code, name, length);
    }
    return 0;
}

// Nothing runs from a relocatable container, and most of them have only functions for other files to call.
static bool lacks_kernel(const GpuContainer *container) {
    return !container->kernel && container->section != GPU_SECTION_CUDA_RELOCATABLE;
}

static bool probe_entry(GpuCode *code, GpuContainer *container, const GpuEntry *entry, const Content *content,
                        GpuUnpacker *unpacker, Error *error) {
    const Buffer *bytes = &unpacker->bytes;
    size_t limit = (size_t)elf_min(elf_min(entry->size, MAX_LOOK) * MAX_EXPANSION, MAX_LOOK);
    for (size_t look = FIRST_LOOK;; look *= 4) {
        size_t wanted = (size_t)elf_min(look, limit);
        if (!gpu_unpack(unpacker, content, entry->payload, wanted, error))
            return false;
        if (!container->toolkit)
            container->toolkit = find_toolkit(bytes);
        if (!container->kernel)
            container->kernel = find_kernel(code, bytes, entry->kind);
        if (!container->source && !container->is_linked && look == FIRST_LOOK)
            container->source = find_source(code, bytes);
        bool is_whole = bytes->size == entry->payload.unpacked_size;
        container->has_no_kernel = is_whole && !container->kernel && is_legible(bytes, entry->kind);
        // nvcc removes the comment that names the toolkit from PTX, so it is not worth a long search.
        bool has_all = !lacks_kernel(container) && (container->toolkit || entry->kind == GPU_KIND_PTX);
        if (has_all || is_whole || bytes->size < wanted || wanted == limit)
            return true;
    }
}

// The smallest and the largest entry of a kind. False if there is none.
static bool find_extremes(const GpuCode *code, const GpuContainer *container, GpuKind kind,
                          const GpuEntry **smallest, const GpuEntry **largest) {
    *smallest = *largest = NULL;
    for (size_t i = container->first; i < container->first + container->count; i++) {
        const GpuEntry *entry = &code->entries[i];
        if (entry->kind != kind)
            continue;
        if (!*smallest || entry->size < (*smallest)->size)
            *smallest = entry;
        if (!*largest || entry->size > (*largest)->size)
            *largest = entry;
    }
    return *smallest != NULL;
}

// A source file may have kernels for only some architectures, and then the smallest entry is without.
static bool probe_container(GpuCode *code, GpuContainer *container, const Content *content,
                            GpuUnpacker *unpacker, Error *error) {
    const GpuEntry *smallest, *largest;
    if (!find_extremes(code, container, GPU_KIND_MACHINE, &smallest, &largest) &&
        !find_extremes(code, container, GPU_KIND_PTX, &smallest, &largest))
        return true;
    return probe_entry(code, container, smallest, content, unpacker, error) &&
           (!lacks_kernel(container) || largest == smallest ||
            probe_entry(code, container, largest, content, unpacker, error));
}

typedef struct {
    GpuCode *code;
    const Content *content;
    GpuUnpacker *unpackers; // one for each worker
} Probing;

static bool probe_one(void *context, size_t index, unsigned worker, Error *error) {
    const Probing *probing = context;
    return probe_container(probing->code, &probing->code->containers[index], probing->content,
                           &probing->unpackers[worker], error);
}

bool gpu_probe(GpuCode *code, const Content *content, Error *error) {
    if (code->container_count == 0)
        return true;
    unsigned workers = threads_count();
    Probing probing = {code, content, calloc(workers, sizeof(GpuUnpacker))};
    if (!probing.unpackers)
        return fail_memory(error);
    bool ok = threads_for_each(code->container_count, probe_one, &probing, error);
    for (unsigned i = 0; i < workers; i++)
        gpu_unpacker_free(&probing.unpackers[i]);
    free(probing.unpackers);
    return ok && (!code->texts.failed || fail_memory(error));
}
