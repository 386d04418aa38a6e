get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(nvshmem::nvshmem STATIC IMPORTED)
set_target_properties(nvshmem::nvshmem PROPERTIES
  IMPORTED_LOCATION "${root}/lib/libnvshmem.a"
  INTERFACE_INCLUDE_DIRECTORIES "${root}/include")
