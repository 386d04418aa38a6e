// Unpacking a prefix of zstd, LZ4 or zlib data.
#include "gpu/payload.h"

#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

static size_t at_most(uint64_t size, size_t limit) {
    return size < limit ? (size_t)size : limit;
}

static bool resize(Buffer *buffer, size_t size, Error *error) {
    buffer_truncate(buffer, 0);
    buffer_extend(buffer, size);
    return !buffer->failed || fail_memory(error);
}

static size_t unpack_zstd(ZSTD_DCtx *context, const Buffer *input, Buffer *bytes) {
    ZSTD_inBuffer from = {input->data, input->size, 0};
    ZSTD_outBuffer to = {bytes->data, bytes->size, 0};
    ZSTD_DCtx_reset(context, ZSTD_reset_session_only);
    return ZSTD_isError(ZSTD_decompressStream(context, &to, &from)) ? 0 : to.pos;
}

static size_t unpack_lz4(const Buffer *input, Buffer *bytes) {
    int size = LZ4_decompress_safe_partial(input->data, bytes->data, (int)input->size, (int)bytes->size,
                                           (int)bytes->size);
    return size < 0 ? 0 : (size_t)size;
}

static size_t unpack_zlib(const Buffer *input, Buffer *bytes) {
    uLongf size = bytes->size;
    (void)uncompress((Bytef *)bytes->data, &size, (const Bytef *)input->data, input->size);
    return size;
}

bool gpu_unpack(GpuUnpacker *unpacker, const Content *content, GpuPayload payload, size_t wanted,
                Error *error) {
    Buffer *input = &unpacker->input, *bytes = &unpacker->bytes;
    if (!resize(bytes, at_most(payload.unpacked_size, wanted), error))
        return false;
    if (payload.compression == GPU_STORED)
        return content_read(content, payload.offset, bytes->data, bytes->size, error);
    // Data that does not compress grows a little, and zstd gives nothing of a block until it has all of it.
    size_t enough = wanted + wanted / 128 + ZSTD_BLOCKSIZE_MAX;
    if (!resize(input, at_most(payload.size, enough), error) ||
        !content_read(content, payload.offset, input->data, input->size, error))
        return false;
    if (payload.compression == GPU_LZ4)
        buffer_truncate(bytes, unpack_lz4(input, bytes));
    else if (payload.compression == GPU_ZLIB)
        buffer_truncate(bytes, unpack_zlib(input, bytes));
    else if (unpacker->zstd || (unpacker->zstd = ZSTD_createDCtx()))
        buffer_truncate(bytes, unpack_zstd(unpacker->zstd, input, bytes));
    else
        return fail_memory(error);
    return true;
}

void gpu_unpacker_free(GpuUnpacker *unpacker) {
    buffer_free(&unpacker->bytes);
    buffer_free(&unpacker->input);
    ZSTD_freeDCtx(unpacker->zstd);
    unpacker->zstd = NULL;
}
