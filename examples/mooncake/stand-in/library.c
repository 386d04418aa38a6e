#include "name.h"

const char *JOIN(NAME, _name)(void) {
    return QUOTE(NAME);
}
