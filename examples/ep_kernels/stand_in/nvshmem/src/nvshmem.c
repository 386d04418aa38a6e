// Stands in for NVSHMEM, with a single processing element.
int nvshmem_n_pes(void) {
    return 1;
}
