# Kernels include nothing, so the source that they share is carried in the library as text.
file(GLOB kernel_files CONFIGURE_DEPENDS kernel/device/*.h portable/*.h)
list(FILTER kernel_files EXCLUDE REGEX "prelude.h$")
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.c)
add_custom_command(OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} "-DINPUTS=${kernel_files}" -DOUTPUT=${embedded}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${kernel_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
target_sources(pixfuse_objects PRIVATE ${embedded})
