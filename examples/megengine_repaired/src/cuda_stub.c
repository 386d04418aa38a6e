#include "megbrain.h"

/* The real stub loads the driver on first use, so that the package imports on a machine without one. */
int cuInit(unsigned flags) {
    return (int)flags;
}
