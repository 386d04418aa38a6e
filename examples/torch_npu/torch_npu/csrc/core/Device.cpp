#include "Device.h"

#include <acl/acl.h>
#include <c10.h>
#include <omp.h>

int npu_device_count() {
    return ascendcl() + c10() + omp_get_num_threads();
}

const char *npu_settings() {
    return SETTINGS;
}
