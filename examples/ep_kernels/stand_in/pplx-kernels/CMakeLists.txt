cmake_minimum_required(VERSION 3.15)
project(pplx_kernels C)

find_package(NVSHMEM REQUIRED)
add_library(pplx_kernels MODULE kernels.c)
target_link_libraries(pplx_kernels PRIVATE nvshmem::nvshmem)
