// Stands in for the kernels, which Python loads as a plain library.
#include <nvshmem.h>

int world_size(void) {
    return nvshmem_n_pes();
}
