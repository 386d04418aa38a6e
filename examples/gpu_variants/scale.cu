__global__ static void multiply(float *values, int count, float factor) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        values[index] *= factor;
}

// Multiplies the values in place. Returns NULL, or what went wrong.
extern "C" const char *scale(float *values, int count, float factor) {
    size_t size = count * sizeof *values;
    float *copy = nullptr;
    cudaError_t error = cudaMalloc(&copy, size);
    if (!error)
        error = cudaMemcpy(copy, values, size, cudaMemcpyHostToDevice);
    if (!error) {
        multiply<<<count / 256 + 1, 256>>>(copy, count, factor);
        error = cudaGetLastError();
    }
    if (!error)
        error = cudaMemcpy(values, copy, size, cudaMemcpyDeviceToHost);
    cudaFree(copy);
    return error ? cudaGetErrorString(error) : nullptr;
}
