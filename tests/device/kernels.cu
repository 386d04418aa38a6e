// A kernel that uses constant memory, a global variable and, in relocatable builds, a function from another
// file.
#ifdef __CUDACC_RDC__
__device__ unsigned stir(unsigned value);
#else
#include "stir.cu"
#endif

enum { COUNT = 1000 };

__constant__ unsigned factors[4] = {3, 5, 7, 11};
__device__ unsigned results[COUNT + 1];

// The last result is the architecture of the code that the driver chose.
__global__ void compute(unsigned seed) {
#ifdef __CUDA_ARCH__
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    results[index] = stir(seed + index * factors[index % 4]);
    results[COUNT] = __CUDA_ARCH__ / 10;
#endif
}

// Returns CUDA's error code.
extern "C" int run(unsigned seed, unsigned *values) {
    compute<<<COUNT / 100, 100>>>(seed);
    cudaError_t error = cudaGetLastError();
    return error ? error : cudaMemcpyFromSymbol(values, results, sizeof results);
}
