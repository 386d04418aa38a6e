// The bytes of a file that is yet to be written: ranges of a source file, literal bytes and zeros.
//
// This list joins the ELF and zip code. A planner reads one Content and describes the next, so edits
// stack without touching the disk, and the result is written to a file or streamed into the compressor.
#ifndef PKGRUN_SYS_CONTENT_H
#define PKGRUN_SYS_CONTENT_H

#include "sys/file.h"

typedef enum { PIECE_COPY, PIECE_BYTES, PIECE_ZEROS } PieceKind;

typedef struct {
    PieceKind kind;
    uint64_t start; // offset in the result
    uint64_t from;  // offset in the source file, or in `literals`
    uint64_t length;
} Piece;

// All zeros is an empty list. Neighbours that continue each other are merged. `failed` is as in Buffer.
typedef struct {
    Piece *items;
    size_t count;
    size_t capacity;
    Buffer literals;
    uint64_t size;
    bool failed;
} Pieces;

void pieces_copy(Pieces *pieces, uint64_t from, uint64_t length);
void pieces_bytes(Pieces *pieces, const void *bytes, size_t length);
void pieces_zeros(Pieces *pieces, uint64_t length);
// Appends a range of what `other` describes. The range must lie within it.
void pieces_slice(Pieces *pieces, const Pieces *other, uint64_t offset, uint64_t length);
// Whether two lists over one source describe their bytes in the same way.
bool pieces_equal(const Pieces *a, const Pieces *b);
void pieces_free(Pieces *pieces);

typedef struct {
    const char *path; // the source file, borrowed; NULL when no piece is a copy
    FileStamp stamp;  // how the source must look, if `stamped`
    bool stamped;
    bool is_open;
    int fd;
    Pieces pieces; // `pieces.size` is the size of the content
} Content;

// Describes the whole of a file as it is now, and leaves it open.
bool content_of_file(Content *content, const char *path, Error *error);
// Opens the source, unless it is open. Fails if it no longer has its stamp.
bool content_open(Content *content, Error *error);
// Reads exactly `size` bytes of an open content; a range past the end is an error. Thread-safe.
bool content_read(const Content *content, uint64_t offset, void *bytes, size_t size, Error *error);
// Fails if the source changed since it was stamped. Call it after the last read.
bool content_verify(const Content *content, Error *error);
// Gives a range of an open content to `consume`, block by block, and then verifies the source.
typedef bool (*Consumer)(void *context, const void *bytes, size_t size, Error *error);
bool content_stream(const Content *content, uint64_t start, uint64_t end, Consumer consume, void *context,
                    Error *error);
typedef struct {
    int fd;
    const char *path; // for messages
    uint64_t offset;
} FilePlace;

enum { SHORTEST_KERNEL_COPY = 64 << 10 };
// Writes a range of an open content, and then verifies the source. The kernel copies the long pieces of the
// source, or lets both files share them.
bool content_write(const Content *content, uint64_t start, uint64_t end, FilePlace place, Error *error);
// Writes an open content to `path` by rename.
bool content_save(const Content *content, const char *path, mode_t mode, Error *error);
// Closes the source. It can be opened again.
void content_close(Content *content);
void content_free(Content *content);

#endif
