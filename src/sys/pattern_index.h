// Finds which of many patterns could cover a path, without trying them all.
//
// A path holds the plain text of any pattern that covers it. So each pattern is filed under four such bytes,
// those that the fewest other patterns have, and a path is tried only against what its own bytes lead to.
#ifndef PKGRUN_SYS_PATTERN_INDEX_H
#define PKGRUN_SYS_PATTERN_INDEX_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t key; // 0 for a pattern with too little plain text, which is tried on every path
    size_t pattern;
} PatternKey;

typedef struct {
    PatternKey *keys; // one for each pattern, sorted
    size_t count;
    bool ends_a_key[256]; // spares the search at most bytes of a path
} PatternIndex;

bool pattern_index_build(PatternIndex *index, const char *const *patterns, size_t count, Error *error);
// Calls `visit` with the position of each pattern that could cover the path, perhaps more than once.
void pattern_index_search(const PatternIndex *index, const char *path,
                          void (*visit)(size_t pattern, void *context), void *context);
void pattern_index_free(PatternIndex *index);

#endif
