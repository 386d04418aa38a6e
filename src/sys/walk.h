// Finding files below a directory, and removing a tree.
#ifndef PKGRUN_SYS_WALK_H
#define PKGRUN_SYS_WALK_H

#include "sys/file.h"
#include "sys/pattern.h"

typedef struct {
    char *name;  // the path below the root
    mode_t mode; // of a symlink's target; of the link itself if it dangles or is kept
    FileStamp stamp;
} Found;

typedef struct {
    Found *items;
    size_t count;
    size_t capacity;
} FoundList;

typedef struct {
    bool keep_directories;
    bool keep_links; // a symlink that matches is listed as itself, and not followed
    bool names_only; // saves a stat for each file, and leaves its mode and stamp unset
} WalkOptions;

// Lists what `pattern` matches below `root`, sorted. A matching directory stands for the files below it,
// unless `keep_directories`. A missing root has no matches. Symlinks are followed, but not in circles, and
// `.git` and `.pkgrun` are passed over unless the pattern spells them out. Temporary files always are.
bool walk_find(const char *root, const Pattern *pattern, WalkOptions options, FoundList *found, Error *error);
void found_free(FoundList *found);

// Removes a file or a whole directory, even a read-only one, without following symlinks. A missing path is no
// error.
bool walk_remove(const char *path, Error *error);

#endif
