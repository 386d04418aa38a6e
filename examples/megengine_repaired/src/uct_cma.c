#include "megbrain.h"

int uct_cma_version(void) {
    return ucs_version();
}
