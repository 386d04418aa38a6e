// Adds a * x to y, on every core when built with OpenMP. It stands for a library that takes long to build.
#include <stddef.h>

void core_saxpy(double a, const double *x, double *y, size_t count) {
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        y[i] += a * x[i];
}
