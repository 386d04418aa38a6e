// Matching one name against a part of a pattern, and keeping the set of parts that may come next.
#include "sys/pattern.h"

#include <string.h>

// Takes one UTF-8 character. Its bytes are packed rather than decoded, which keeps the order that ranges
// need.
static uint32_t take_character(const char **cursor, const char *end) {
    uint32_t packed = (unsigned char)*(*cursor)++;
    for (int i = 0; i < 3 && packed >= 0xc0 && *cursor < end && (**cursor & 0xc0) == 0x80; i++)
        packed = packed << 8 | (unsigned char)*(*cursor)++;
    return packed;
}

static uint32_t take_literal(const char **cursor, const char *end) {
    if (**cursor == '\\' && *cursor + 1 < end)
        ++*cursor;
    return take_character(cursor, end);
}

// Takes the `[...]` at the cursor. False, with nothing taken, if it is not closed.
static bool take_class(const char **cursor, const char *end, uint32_t character, bool *matches) {
    const char *at = *cursor + 1;
    bool negated = at < end && (*at == '!' || *at == '^'), found = false;
    at += negated;
    for (const char *first = at; at < end && (*at != ']' || at == first);) {
        uint32_t low = take_literal(&at, end), high = low;
        if (end - at >= 2 && at[0] == '-' && at[1] != ']') {
            at++;
            high = take_literal(&at, end);
        }
        found |= low <= character && character <= high;
    }
    if (at == end)
        return false;
    *cursor = at + 1;
    *matches = found != negated;
    return true;
}

static bool take_matching(const char **cursor, const char *end, uint32_t character) {
    bool matches;
    if (**cursor == '?') {
        ++*cursor;
        return true;
    }
    if (**cursor == '[' && take_class(cursor, end, character, &matches))
        return matches;
    return take_literal(cursor, end) == character;
}

// On a mismatch only the latest star needs to take one more character.
static bool part_matches(PatternPart part, const char *name, const char *name_end) {
    const char *at = part.start, *after_star = NULL, *star_name = NULL;
    while (name < name_end) {
        if (at < part.end && *at == '*') {
            after_star = ++at;
            // A dot can only match a dot, and most patterns have one here.
            if (at < part.end && *at == '.' && !(name = memchr(name, '.', (size_t)(name_end - name))))
                return false;
            star_name = name;
        } else if (at == part.end || !take_matching(&at, part.end, take_character(&name, name_end))) {
            if (!after_star)
                return false;
            take_character(&star_name, name_end);
            name = star_name;
            at = after_star;
        }
    }
    while (at < part.end && *at == '*')
        at++;
    return at == part.end;
}

static bool spans_directories(PatternPart part) {
    return part.end - part.start == 2 && part.start[0] == '*' && part.start[1] == '*';
}

static PatternState bit(size_t index) {
    return (PatternState)1 << index;
}

// `**` may match no directory at all. As the last part it still needs a name: `a/**` is what is below `a`.
static PatternState skip_empty_spans(const Pattern *pattern, PatternState state) {
    for (size_t i = 0; i + 1 < pattern->count; i++)
        if ((state & bit(i)) && spans_directories(pattern->parts[i]))
            state |= bit(i + 1);
    return state;
}

bool pattern_compile(Pattern *pattern, const char *text, Error *error) {
    pattern->count = 0;
    for (const char *at = text; *at;) {
        if (pattern->count == PATTERN_MOST_PARTS)
            return fail(error, "the pattern %.200s has more than %d parts", text, PATTERN_MOST_PARTS);
        const char *end = strchrnul(at, '/');
        pattern->parts[pattern->count++] = (PatternPart){at, end};
        at = *end ? end + 1 : end;
    }
    return true;
}

PatternState pattern_start(const Pattern *pattern) {
    return skip_empty_spans(pattern, bit(0));
}

PatternState pattern_step(const Pattern *pattern, PatternState state, const char *name, size_t length) {
    PatternState next = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        if (!(state & bit(i)))
            continue;
        if (spans_directories(pattern->parts[i]))
            next |= bit(i) | bit(i + 1);
        else if (part_matches(pattern->parts[i], name, name + length))
            next |= bit(i + 1);
    }
    return skip_empty_spans(pattern, next);
}

bool pattern_accepts(const Pattern *pattern, PatternState state) {
    return (state & bit(pattern->count)) != 0;
}

bool pattern_covers(const Pattern *pattern, const char *path) {
    PatternState state = pattern_start(pattern);
    while (*path && state != 0 && !pattern_accepts(pattern, state)) {
        const char *end = strchrnul(path, '/');
        state = pattern_step(pattern, state, path, (size_t)(end - path));
        path = *end ? end + 1 : end;
    }
    return pattern_accepts(pattern, state);
}
