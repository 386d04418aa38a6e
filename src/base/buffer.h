// Memory that grows: a run of bytes, or an array of any type.
#ifndef PKGRUN_BASE_BUFFER_H
#define PKGRUN_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// All zeros is an empty buffer. After a failed allocation further appends do nothing, so a caller may
// append many times and test `failed` once. Once allocated, `data` has a NUL after its last byte.
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} Buffer;

// Adds `size` zero bytes and returns where they start, or NULL.
void *buffer_extend(Buffer *buffer, size_t size);
void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_truncate(Buffer *buffer, size_t size);
void buffer_free(Buffer *buffer);

// Makes room for `count` items in the malloc'ed array that `items` points to. False leaves it as it was.
bool array_reserve(void *items, size_t *capacity, size_t count, size_t item_size);

#endif
