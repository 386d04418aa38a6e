cmake_minimum_required(VERSION 3.18)
project(saxpy C)

set(SAXPY_CORE "" CACHE PATH "Where core/ is installed")

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
Python_add_library(_saxpy MODULE WITH_SOABI saxpy.c)
target_link_libraries(_saxpy PRIVATE "${SAXPY_CORE}/saxpy/libcore.so")
install(TARGETS _saxpy DESTINATION saxpy)
