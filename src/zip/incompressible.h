// Tells bytes that deflate cannot shrink, at a small fraction of the cost of trying.
#ifndef PKGRUN_ZIP_INCOMPRESSIBLE_H
#define PKGRUN_ZIP_INCOMPRESSIBLE_H

#include <stdbool.h>
#include <stddef.h>

// False for less than 64 KiB, where it would not pay. Ordinary data is recognised within its first 64 KiB.
bool looks_incompressible(const unsigned char *bytes, size_t size);

#endif
