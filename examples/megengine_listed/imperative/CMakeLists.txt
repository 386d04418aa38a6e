add_library(_imperative_rt MODULE module.c)
target_include_directories(_imperative_rt PRIVATE "${PYTHON_INCLUDE_DIR}")
target_link_libraries(_imperative_rt PRIVATE megengine_export)
set_target_properties(_imperative_rt PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY python/megengine/core)

# Linking gives the build tree a whole Python project, with the extension in its place.
add_custom_command(TARGET _imperative_rt POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/python" python)
foreach(notice LICENSE ACKNOWLEDGMENTS)
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/${notice}" CONTENT "A stand-in.\n")
endforeach()
