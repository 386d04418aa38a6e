cmake_minimum_required(VERSION 3.20)
project(MegEngine C)

add_subdirectory(src)
add_subdirectory(imperative)
if(MGE_WITH_CUDA)
  add_subdirectory(dnn/cuda-stub)
endif()
