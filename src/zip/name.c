// Judges a name by its bytes, by its parts, and beside the others.
#include "zip/name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool name_has_control(const char *name, size_t length) {
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name[i] < ' ' || name[i] == '\177')
            return true;
    return false;
}

static bool is_absolute(const char *name, size_t length) {
    bool has_drive = length >= 3 && isalpha((unsigned char)name[0]) && name[1] == ':' && name[2] == '/';
    return has_drive || (length > 0 && name[0] == '/');
}

static const char *part_fault(const char *name, size_t length) {
    const char *fault = NULL;
    for (size_t start = 0, size; start <= length; start += size + 1) {
        const char *part = name + start, *slash = memchr(part, '/', length - start);
        size = slash ? (size_t)(slash - part) : length - start;
        if (size == 2 && part[0] == '.' && part[1] == '.')
            return "has \"..\" in its name";
        if (size == 0 || (size == 1 && part[0] == '.'))
            fault = "has an empty or \".\" part in its name";
    }
    return fault;
}

const char *name_fault(const char *name, size_t length) {
    if (memchr(name, '\\', length))
        return "has a backslash in its name; names are separated by /";
    if (name_has_control(name, length))
        return "has a control character in its name";
    return is_absolute(name, length) ? "has an absolute name" : part_fault(name, length);
}

static int rank(char byte) {
    return byte == '/' ? 1 : (unsigned char)byte;
}

// "/" comes first, so that what is in a directory comes right after the directory's own name.
static int as_paths(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    while (*a && *a == *b)
        a++, b++;
    return rank(*a) - rank(*b);
}

const char *name_find_clash(const char **names, size_t count, const char **name) {
    qsort((void *)names, count, sizeof *names, as_paths);
    for (size_t i = 1; i < count; i++) {
        size_t length = strlen(*name = names[i - 1]);
        if (strncmp(*name, names[i], length) != 0)
            continue;
        if (names[i][length] == '\0')
            return "appears twice";
        if (names[i][length] == '/')
            return "is both a file and a directory";
    }
    return NULL;
}
