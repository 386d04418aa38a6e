int cuInit(unsigned flags);

const char *kernel_device(void) {
    return cuInit(0) == 0 ? "gpu" : "no driver";
}
