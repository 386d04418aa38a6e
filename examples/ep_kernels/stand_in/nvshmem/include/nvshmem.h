// The one call of NVSHMEM's that the stand-in kernels use.
int nvshmem_n_pes(void);
