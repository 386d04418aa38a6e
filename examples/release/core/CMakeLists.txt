cmake_minimum_required(VERSION 3.18)
project(core C)

option(SAXPY_OPENMP "Use every core" OFF)

add_library(core SHARED core.c)
if(SAXPY_OPENMP)
  find_package(OpenMP REQUIRED)
  target_link_libraries(core PRIVATE OpenMP::OpenMP_C)
endif()
install(TARGETS core DESTINATION saxpy)
