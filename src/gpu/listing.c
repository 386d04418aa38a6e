// Growing a list of GPU code.
#include "gpu/listing.h"

#include <string.h>

bool gpu_add_entry(GpuCode *code, GpuContainer *container, const GpuEntry *entry, Error *error) {
    if (code->entry_count == GPU_MAX_ENTRIES) {
        container->is_understood = false;
        return true;
    }
    if (!array_reserve(&code->entries, &code->entry_capacity, code->entry_count + 1, sizeof *entry))
        return fail_memory(error);
    code->entries[code->entry_count++] = *entry;
    container->count++;
    return true;
}

GpuText gpu_add_text(GpuCode *code, const char *bytes, size_t size) {
    size_t length = strnlen(bytes, (size_t)elf_min(size, GPU_MAX_NAME_LENGTH));
    if (length == 0)
        return 0;
    // This ends the text before, and keeps the first one from offset 0.
    buffer_extend(&code->texts, 1);
    GpuText text = code->texts.size;
    buffer_append(&code->texts, bytes, length);
    return code->texts.failed ? 0 : text;
}
