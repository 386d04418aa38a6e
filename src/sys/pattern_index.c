#include "sys/pattern_index.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

// The last bytes that were read, which are a key once there are four.
static bool is_full(uint32_t window) {
    return window >> 24 != 0;
}

static void add_keys(Buffer *keys, const char *text, size_t pattern) {
    uint32_t window = 0;
    for (const char *at = text; *at;) {
        if (*at == '[') {
            at = strchrnul(at, '/');
            window = 0;
        } else if (*at == '*' || *at == '?' || *at == '\\') {
            // The slash of `**/` need not be in the path.
            at += at[1] == '/' || (*at == '\\' && at[1]) ? 2 : 1;
            window = 0;
        } else {
            window = window << 8 | (unsigned char)*at;
            if (is_full(window) && strcmp(at, "/") != 0)
                buffer_append(keys, &(PatternKey){window, pattern}, sizeof(PatternKey));
            at++;
        }
    }
}

static int compare_keys(const void *left, const void *right) {
    const PatternKey *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static void choose_rarest(PatternIndex *index, PatternKey *all, size_t count, size_t *sharers) {
    qsort(all, count, sizeof *all, compare_keys);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].key == all[first].key)
            end++;
        for (size_t i = first; i < end; i++) {
            size_t pattern = all[i].pattern;
            if (sharers[pattern] == 0 || end - first < sharers[pattern]) {
                sharers[pattern] = end - first;
                index->keys[pattern].key = all[i].key;
            }
        }
    }
}

bool pattern_index_build(PatternIndex *index, const char *const *patterns, size_t count, Error *error) {
    Buffer all = {0};
    for (size_t i = 0; i < count; i++)
        add_keys(&all, patterns[i], i);
    size_t *sharers = calloc(count + 1, sizeof *sharers);
    index->keys = calloc(count + 1, sizeof *index->keys);
    bool ok = !all.failed && sharers && index->keys;
    if (ok) {
        index->count = count;
        for (size_t i = 0; i < count; i++)
            index->keys[i].pattern = i;
        if (all.size > 0)
            choose_rarest(index, (PatternKey *)(void *)all.data, all.size / sizeof(PatternKey), sharers);
        qsort(index->keys, count, sizeof *index->keys, compare_keys);
        for (size_t i = 0; i < count; i++)
            index->ends_a_key[index->keys[i].key & UINT8_MAX] = true;
    }
    free(sharers);
    buffer_free(&all);
    return ok || fail(error, "out of memory");
}

static size_t first_with(const PatternIndex *index, uint32_t key) {
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->keys[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void pattern_index_search(const PatternIndex *index, const char *path,
                          void (*visit)(size_t pattern, void *context), void *context) {
    size_t keyless = first_with(index, 1);
    for (size_t i = 0; i < keyless; i++)
        visit(index->keys[i].pattern, context);
    uint32_t window = 0;
    for (const char *at = path; *at && keyless < index->count; at++) {
        window = window << 8 | (unsigned char)*at;
        if (!is_full(window) || !index->ends_a_key[window & UINT8_MAX])
            continue;
        for (size_t i = first_with(index, window); i < index->count && index->keys[i].key == window; i++)
            visit(index->keys[i].pattern, context);
    }
}

void pattern_index_free(PatternIndex *index) {
    free(index->keys);
    *index = (PatternIndex){0};
}
