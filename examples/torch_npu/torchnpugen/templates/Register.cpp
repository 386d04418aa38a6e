#include "NPUNativeFunctions.h"

const char *npu_operators() {
    return "$names";
}
