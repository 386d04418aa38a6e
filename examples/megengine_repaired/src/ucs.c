#include "megbrain.h"

int ucs_version(void) {
    return 18;
}
