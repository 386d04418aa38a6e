// A real kernel, so that the EP extension has a fat binary to keep intact.
__global__ static void twice(int *value) {
    *value *= 2;
}

// Twice the value, or CUDA's error code negated.
extern "C" int ep_twice(int value) {
    int *shared;
    cudaError_t error = cudaMallocManaged(&shared, sizeof *shared);
    if (error != cudaSuccess)
        return -error;
    *shared = value;
    twice<<<1, 1>>>(shared);
    error = cudaDeviceSynchronize();
    value = error == cudaSuccess ? *shared : -error;
    cudaFree(shared);
    return value;
}
