cmake_minimum_required(VERSION 3.18)
project(saxpy C)

option(SAXPY_OPENMP "Use every core" OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
Python_add_library(_saxpy MODULE WITH_SOABI saxpy.c)
if(SAXPY_OPENMP)
  find_package(OpenMP REQUIRED)
  target_link_libraries(_saxpy PRIVATE OpenMP::OpenMP_C)
endif()
install(TARGETS _saxpy DESTINATION saxpy)
