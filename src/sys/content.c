// Building piece lists, and reading or saving the bytes that they describe.
#include "sys/content.h"

#include "sys/atomic_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

static void append(Pieces *pieces, PieceKind kind, uint64_t from, uint64_t length) {
    if (length == 0 || pieces->failed)
        return;
    Piece *last = pieces->count > 0 ? &pieces->items[pieces->count - 1] : NULL;
    if (last && last->kind == kind && (kind == PIECE_ZEROS || last->from + last->length == from))
        last->length += length;
    else if (array_reserve(&pieces->items, &pieces->capacity, pieces->count + 1, sizeof(Piece)))
        pieces->items[pieces->count++] = (Piece){kind, pieces->size, from, length};
    else
        pieces->failed = true;
    if (!pieces->failed)
        pieces->size += length;
}

void pieces_copy(Pieces *pieces, uint64_t from, uint64_t length) {
    append(pieces, PIECE_COPY, from, length);
}

void pieces_bytes(Pieces *pieces, const void *bytes, size_t length) {
    size_t from = pieces->literals.size;
    buffer_append(&pieces->literals, bytes, length);
    pieces->failed |= pieces->literals.failed;
    append(pieces, PIECE_BYTES, from, length);
}

void pieces_zeros(Pieces *pieces, uint64_t length) {
    append(pieces, PIECE_ZEROS, 0, length);
}

// The part of the piece at `offset` that lies within the next `length` bytes.
static Piece piece_at(const Pieces *pieces, uint64_t offset, uint64_t length) {
    size_t low = 0, high = pieces->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (pieces->items[middle].start <= offset)
            low = middle;
        else
            high = middle;
    }
    const Piece *piece = &pieces->items[low];
    uint64_t skipped = offset - piece->start;
    return (Piece){piece->kind, offset, piece->from + skipped, MIN(piece->length - skipped, length)};
}

static bool holds(const Pieces *pieces, uint64_t offset, uint64_t length) {
    return offset <= pieces->size && length <= pieces->size - offset;
}

void pieces_slice(Pieces *pieces, const Pieces *other, uint64_t offset, uint64_t length) {
    pieces->failed |= other->failed || !holds(other, offset, length);
    for (uint64_t done = 0; done < length && !pieces->failed;) {
        Piece piece = piece_at(other, offset + done, length - done);
        if (piece.kind == PIECE_BYTES)
            pieces_bytes(pieces, other->literals.data + piece.from, (size_t)piece.length);
        else
            append(pieces, piece.kind, piece.from, piece.length);
        done += piece.length;
    }
}

// Neighbours that continue each other are always merged, so equal descriptions have equal pieces.
bool pieces_equal(const Pieces *a, const Pieces *b) {
    for (size_t i = 0; i < a->count && a->count == b->count; i++) {
        const Piece *x = &a->items[i], *y = &b->items[i];
        if (x->kind != y->kind || x->length != y->length || (x->kind == PIECE_COPY && x->from != y->from) ||
            (x->kind == PIECE_BYTES &&
             memcmp(a->literals.data + x->from, b->literals.data + y->from, (size_t)x->length) != 0))
            return false;
    }
    return a->count == b->count;
}

void pieces_free(Pieces *pieces) {
    free(pieces->items);
    buffer_free(&pieces->literals);
    *pieces = (Pieces){0};
}

bool content_of_file(Content *content, const char *path, Error *error) {
    *content = (Content){.path = path};
    if (!content_open(content, error))
        return false;
    content->stamped = true;
    pieces_copy(&content->pieces, 0, content->stamp.size);
    if (!content->pieces.failed)
        return true;
    content_free(content);
    return fail_memory(error);
}

static bool check_stamp(const Content *content, const struct stat *status, Error *error) {
    FileStamp now = file_stamp(status);
    return !content->stamped || file_stamp_equal(&content->stamp, &now) ||
           fail_about(error, content->path,
                      "%s changed while it was in use; run again once nothing writes to it", content->path);
}

bool content_open(Content *content, Error *error) {
    if (content->is_open || !content->path)
        return true;
    struct stat status;
    if (!file_open(content->path, &content->fd, &status, error))
        return false;
    content->is_open = true;
    if (!check_stamp(content, &status, error)) {
        content_close(content);
        return false;
    }
    content->stamp = file_stamp(&status);
    return true;
}

bool content_read(const Content *content, uint64_t offset, void *bytes, size_t size, Error *error) {
    if (!holds(&content->pieces, offset, size))
        return fail_about(error, content->path, "%s ends too early",
                          content->path ? content->path : "the file");
    for (uint64_t done = 0; done < size;) {
        Piece piece = piece_at(&content->pieces, offset + done, size - done);
        char *target = (char *)bytes + done;
        if (piece.kind == PIECE_BYTES)
            memcpy(target, content->pieces.literals.data + piece.from, (size_t)piece.length);
        else if (piece.kind == PIECE_ZEROS)
            memset(target, 0, (size_t)piece.length);
        else if (!file_read_at(content->fd, content->path, piece.from, target, (size_t)piece.length, error))
            return false;
        done += piece.length;
    }
    return true;
}

bool content_verify(const Content *content, Error *error) {
    if (!content->path || !content->stamped)
        return true;
    struct stat status;
    if ((content->is_open ? fstat(content->fd, &status) : stat(content->path, &status)) != 0)
        return fail_to(error, "read", content->path);
    return check_stamp(content, &status, error);
}

bool content_stream(const Content *content, uint64_t start, uint64_t end, Consumer consume, void *context,
                    Error *error) {
    char block[65536];
    for (uint64_t offset = start; offset < end; offset += sizeof block) {
        size_t size = (size_t)MIN(end - offset, sizeof block);
        if (!content_read(content, offset, block, size, error) || !consume(context, block, size, error))
            return false;
    }
    return content_verify(content, error);
}

// Returns how much was copied, which may be nothing: between two file systems, or on an error that plain
// reading and writing will meet again, and can blame on the right file.
static uint64_t copy_in_kernel(const Content *content, Piece piece, FilePlace place) {
    // Only whole blocks can be shared, so those get a call that starts with one.
    enum { BLOCK = 4096, MOST = 1 << 30 };
    if (piece.kind != PIECE_COPY || piece.length < SHORTEST_KERNEL_COPY)
        return 0;
    off_t from = (off_t)piece.from, to = (off_t)place.offset;
    size_t size = to % BLOCK != 0 ? (size_t)(BLOCK - to % BLOCK)
                                  : (size_t)MIN(piece.length - piece.length % BLOCK, MOST);
    // glibc 2.17, which the release is built for, has no wrapper.
    long copied = syscall(SYS_copy_file_range, content->fd, &from, place.fd, &to, size, 0U);
    return copied > 0 ? (uint64_t)copied : 0;
}

bool content_write(const Content *content, uint64_t start, uint64_t end, FilePlace place, Error *error) {
    char block[65536];
    for (uint64_t size; start < end; start += size, place.offset += size) {
        size = copy_in_kernel(content, piece_at(&content->pieces, start, end - start), place);
        if (size > 0)
            continue;
        size = MIN(end - start, sizeof block);
        if (!content_read(content, start, block, (size_t)size, error) ||
            !file_write_at(place.fd, place.path, place.offset, block, (size_t)size, error))
            return false;
    }
    return content_verify(content, error);
}

bool content_save(const Content *content, const char *path, mode_t mode, Error *error) {
    AtomicFile file = {0};
    bool ok = atomic_file_open(&file, path, mode, error) &&
              content_write(content, 0, content->pieces.size, (FilePlace){file.fd, file.path, 0}, error) &&
              atomic_file_commit(&file, error);
    atomic_file_discard(&file);
    return ok;
}

void content_close(Content *content) {
    if (content->is_open)
        close(content->fd);
    content->is_open = false;
}

void content_free(Content *content) {
    content_close(content);
    pieces_free(&content->pieces);
}
