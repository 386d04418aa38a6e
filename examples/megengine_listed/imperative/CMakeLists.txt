# The build tree gets a whole Python project, with the extension in its place.
file(COPY python DESTINATION .)

add_library(_imperative_rt MODULE module.c)
target_include_directories(_imperative_rt PRIVATE "${PYTHON_INCLUDE_DIR}")
target_link_libraries(_imperative_rt PRIVATE megengine_export)
set_target_properties(_imperative_rt PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY python/megengine/core)
