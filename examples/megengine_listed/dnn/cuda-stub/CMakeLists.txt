add_library(cuda_stub SHARED stub.c)
