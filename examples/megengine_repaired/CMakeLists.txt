cmake_minimum_required(VERSION 3.18)
project(MegEngine C)
add_compile_options(-fstack-protector-all)

if(MGE_BUILD_IMPERATIVE_RT)
  set(project imperative/python)
  set(package core)
  set(module _imperative_rt)
  execute_process(COMMAND "${PYTHON_EXECUTABLE}" -c "import sysconfig; print(sysconfig.get_path('include'), end='')"
    OUTPUT_VARIABLE PYTHON_INCLUDE_DIR)
elseif(MGE_WITH_PYTHON_MODULE)
  set(project python_module)
  set(package _internal)
  set(module _mgb)
endif()

# The build tree gets a whole Python project, in one of two layouts, with the extension in its place.
configure_file(python/setup.py ${project}/setup.py COPYONLY)
file(GENERATE OUTPUT ${project}/megengine/__init__.py CONTENT "from .${package}.${module} import describe\n")
file(GENERATE OUTPUT ${project}/megengine/${package}/__init__.py CONTENT "")
foreach(list requires requires-style requires-test)
  file(GENERATE OUTPUT ${project}/${list}.txt CONTENT "")
endforeach()
foreach(notice LICENSE ACKNOWLEDGMENTS)
  file(GENERATE OUTPUT ${notice} CONTENT "A stand-in.\n")
endforeach()

add_library(${module} MODULE src/module.c)
target_include_directories(${module} PRIVATE "${PYTHON_INCLUDE_DIR}")
target_compile_definitions(${module} PRIVATE "NAME=\"${module}\"" INIT=PyInit_${module})
target_link_libraries(${module} PRIVATE cuda ucs)
set_target_properties(${module} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${project}/megengine/${package})

# The stub has the driver's soname, libcuda.so.1, but no file has that name.
add_library(cuda SHARED src/cuda_stub.c)
target_link_options(cuda PRIVATE -Wl,-soname,libcuda.so.1)
set_target_properties(cuda PROPERTIES NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY dnn/cuda-stub)

# The one file that the wheel takes from a CUDA toolkit.
add_library(nvrtc-builtins SHARED src/cuda_stub.c)
set_target_properties(nvrtc-builtins PROPERTIES SOVERSION 10 LIBRARY_OUTPUT_DIRECTORY stand-in/lib64)

# UCX loads its transports from ucx/ beside itself. Nothing links to them, and their plain names are symlinks.
set(ucx third_party/MegRay/third_party/ucx/lib)
add_library(ucs SHARED src/ucs.c)
add_library(uct_cma SHARED src/uct_cma.c)
target_link_libraries(uct_cma PRIVATE ucs)
set_target_properties(ucs PROPERTIES SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${ucx})
set_target_properties(uct_cma PROPERTIES SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${ucx}/ucx)

install(FILES src/megbrain.h TYPE INCLUDE)
