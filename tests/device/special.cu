// A kernel that is compiled only for another GPU, and never started. Pruning leaves its container empty.
__global__ void special(int *value) {
    *value = 1;
}
