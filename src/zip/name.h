// The rules for the name of a member.
#ifndef PKGRUN_ZIP_NAME_H
#define PKGRUN_ZIP_NAME_H

#include <stdbool.h>
#include <stddef.h>

bool name_has_control(const char *name, size_t length);
// Why a name is unsafe or ambiguous as a path below some directory, in words that follow the name; or NULL.
const char *name_fault(const char *name, size_t length);
// Looks for a name that is there twice, or that is also a directory of another. Gives the fault and sets
// `name`, or gives NULL. It reorders the names.
const char *name_find_clash(const char **names, size_t count, const char **name);

#endif
