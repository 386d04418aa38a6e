// Unpacking the start of a piece of GPU code, which is where it says what it is.
#ifndef PKGRUN_GPU_PAYLOAD_H
#define PKGRUN_GPU_PAYLOAD_H

#include "sys/content.h"

typedef enum { GPU_STORED, GPU_LZ4, GPU_ZSTD, GPU_ZLIB } GpuCompression;

typedef struct {
    GpuCompression compression;
    uint64_t offset; // of the stored bytes, which lie within the file
    uint64_t size;
    uint64_t unpacked_size; // as its header claims
} GpuPayload;

// All zeros is ready for use, and one serves for many payloads.
typedef struct {
    Buffer bytes; // the result
    Buffer input;
    struct ZSTD_DCtx_s *zstd;
} GpuUnpacker;

// Gives the first `wanted` bytes. It gives fewer, without an error, if the payload ends or is damaged.
bool gpu_unpack(GpuUnpacker *unpacker, const Content *content, GpuPayload payload, size_t wanted,
                Error *error);
void gpu_unpacker_free(GpuUnpacker *unpacker);

#endif
