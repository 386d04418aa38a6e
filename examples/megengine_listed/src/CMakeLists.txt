add_library(megengine_export SHARED engine.c)
target_link_libraries(megengine_export PRIVATE atomic)

if(MGE_WITH_CUDA)
  # The kernel is compiled as C, so that the stand-in needs no nvcc.
  set_source_files_properties(kernel.cu PROPERTIES LANGUAGE C)
  target_sources(megengine_export PRIVATE kernel.cu)
  target_compile_definitions(megengine_export PRIVATE WITH_CUDA)
  target_link_libraries(megengine_export PRIVATE cuda_stub)
endif()
