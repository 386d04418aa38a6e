cmake_minimum_required(VERSION 3.18)
project(torch_npu CXX)

# The library reports how it was configured.
foreach(setting CMAKE_BUILD_TYPE TORCH_VERSION BUILD_TORCHAIR BUILD_TENSORPIPE ENABLE_LTO PGO_MODE
    GLIBCXX_USE_CXX11_ABI ABI_VERSION)
  if(DEFINED ${setting})
    string(APPEND settings "${setting}=${${setting}} ")
  endif()
endforeach()

add_library(torch_npu SHARED torch_npu/csrc/core/Device.cpp torch_npu/csrc/aten/RegisterNPU.cpp)
target_include_directories(torch_npu PRIVATE . third_party/acl/inc "${PYTORCH_INSTALL_DIR}/include")
target_compile_definitions(torch_npu PRIVATE "SETTINGS=\"${settings}\"")
target_compile_options(torch_npu PRIVATE -g -fopenmp)
target_link_directories(torch_npu PRIVATE third_party/acl/libs "${PYTORCH_INSTALL_DIR}/lib")
target_link_libraries(torch_npu PRIVATE ascendcl c10 -fopenmp)
set_target_properties(torch_npu PROPERTIES SKIP_BUILD_RPATH ON)

if(DEFINED BUILD_TENSORPIPE)
  add_library(tensorpipe SHARED third_party/Tensorpipe/tensorpipe/pipe.cpp)
  target_compile_options(tensorpipe PRIVATE -g)
endif()
if(DEFINED BUILD_TORCHAIR)
  configure_file(third_party/torchair/torchair/__init__.py "${TORCHAIR_INSTALL_PREFIX}/__init__.py" COPYONLY)
endif()
