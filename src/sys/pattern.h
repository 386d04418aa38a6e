// Matching paths against `*`, `?`, `[a-z]` and `**`, one name at a time. Braces are expanded beforehand.
//
// The state is the set of the pattern's parts that could match the next name, so a walk reads each
// directory once and no pattern takes exponential time.
#ifndef PKGRUN_SYS_PATTERN_H
#define PKGRUN_SYS_PATTERN_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { PATTERN_MOST_PARTS = 63 };

typedef struct {
    const char *start;
    const char *end;
} PatternPart;

typedef struct {
    PatternPart parts[PATTERN_MOST_PARTS];
    size_t count;
} Pattern;

// Bit N: the first N parts have been matched. 0: nothing further down can match.
typedef uint64_t PatternState;

// Splits `text`, which must outlive the pattern, at its slashes.
bool pattern_compile(Pattern *pattern, const char *text, Error *error);
PatternState pattern_start(const Pattern *pattern);
PatternState pattern_step(const Pattern *pattern, PatternState state, const char *name, size_t length);
bool pattern_accepts(const Pattern *pattern, PatternState state);
// Whether the pattern matches the path, or a directory above it.
bool pattern_covers(const Pattern *pattern, const char *path);

#endif
