__device__ unsigned stir(unsigned value) {
    return (value ^ value >> 7) * 2654435761u;
}
