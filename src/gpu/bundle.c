// Reading the table at the start of an offload bundle, plain or compressed.
#include "gpu/bundle.h"

#include "gpu/listing.h"

#include <string.h>

static const char MAGIC[] = "__CLANG_OFFLOAD_BUNDLE__";
static const char COMPRESSED_MAGIC[] = "CCOB";

enum {
    TABLE_START = sizeof MAGIC - 1 + 8,
    ROW_SIZE = 24, // an offset, a size and the length of the name that follows
    MAX_TABLE_SIZE = 1 << 14,
    MAX_COMPRESSED_HEADER = 32,
    METHOD_ZLIB = 0,
    METHOD_ZSTD = 1,
};

// After the magic come a version, a method, the whole size (from version 2), the unpacked size and a hash.
// The sizes have 32 bits until version 3.
static bool parse_compressed(const char *header, ElfPlace place, GpuPayload *payload) {
    uint64_t version = gpu_number(header, 4, 2), method = gpu_number(header, 6, 2);
    if (version < 1 || version > 3 || (method != METHOD_ZLIB && method != METHOD_ZSTD))
        return false;
    size_t width = version == 3 ? 8 : 4, unpacked_at = version == 1 ? 8 : 8 + width;
    uint64_t size = version == 1 ? place.size : gpu_number(header, 8, width),
             header_size = unpacked_at + width + 8;
    if (size < header_size || size > place.size)
        return false;
    *payload = (GpuPayload){method == METHOD_ZSTD ? GPU_ZSTD : GPU_ZLIB, place.offset + header_size,
                            size - header_size, gpu_number(header, unpacked_at, width)};
    return true;
}

// Sets `end` to that of the bundle's last part, unless the table is cut short or leads outside the bundle.
static bool read_table(GpuCode *code, GpuContainer *container, const Buffer *table, GpuPayload bundle,
                       uint64_t *end, Error *error) {
    if (table->size < TABLE_START || memcmp(table->data, MAGIC, sizeof MAGIC - 1) != 0)
        return true;
    uint64_t at = TABLE_START, furthest = 0;
    for (uint64_t left = gpu_number(table->data, TABLE_START - 8, 8); left > 0; left--) {
        if (!elf_within(at, ROW_SIZE, 0, table->size))
            return true;
        const char *row = table->data + at;
        uint64_t start = gpu_number(row, 0, 8), size = gpu_number(row, 8, 8), length = gpu_number(row, 16, 8);
        if (!elf_within(at + ROW_SIZE, length, 0, table->size) ||
            !elf_within(start, size, 0, bundle.unpacked_size))
            return true;
        GpuEntry entry = {
            .offset = bundle.compression == GPU_STORED ? bundle.offset + start : 0,
            .size = size,
            .payload.compression = bundle.compression,
            .name = gpu_add_text(code, row + ROW_SIZE, (size_t)length),
        };
        if (!gpu_add_entry(code, container, &entry, error))
            return false;
        at += ROW_SIZE + length;
        furthest = elf_max(furthest, start + size);
    }
    *end = elf_max(at, furthest);
    return true;
}

bool gpu_read_bundle(GpuCode *code, const Content *content, GpuContainer *container, Error *error) {
    ElfPlace *place = &container->place;
    char header[MAX_COMPRESSED_HEADER] = {0};
    if (!content_read(content, place->offset, header, (size_t)elf_min(sizeof header, place->size), error))
        return false;
    GpuPayload bundle = {GPU_STORED, place->offset, place->size, place->size};
    bool is_compressed = memcmp(header, COMPRESSED_MAGIC, sizeof COMPRESSED_MAGIC - 1) == 0;
    if (is_compressed && !parse_compressed(header, *place, &bundle))
        return true;
    GpuUnpacker unpacker = {0};
    uint64_t end = 0;
    // The first compressed form has no size, so it stands for all the rest of its section, which may hold
    // more.
    container->is_understood = !is_compressed || gpu_number(header, 4, 2) > 1;
    bool ok = gpu_unpack(&unpacker, content, bundle, MAX_TABLE_SIZE, error) &&
              read_table(code, container, &unpacker.bytes, bundle, &end, error);
    gpu_unpacker_free(&unpacker);
    if (end == 0)
        container->is_understood = false;
    else
        place->size = is_compressed ? bundle.offset + bundle.size - place->offset : end;
    return ok;
}
