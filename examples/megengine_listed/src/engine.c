/* Too wide for one instruction, so reading it needs libatomic. */
static _Atomic struct { long counts[4]; } statistics;

const char *kernel_device(void);

const char *engine_device(void) {
    statistics = statistics;
#ifdef WITH_CUDA
    return kernel_device();
#else
    return "cpu";
#endif
}
