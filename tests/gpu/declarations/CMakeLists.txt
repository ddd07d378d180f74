# Our declarations of CUDA, NVRTC and OpenCL against the real headers, where those are installed.
# The checks are static assertions, so each test is a compilation.
function(pxf_check_declarations api header)
    find_path(PIXFUSE_${api}_INCLUDE ${header} HINTS ${ARGN} PATH_SUFFIXES include)
    set(test declarations_${api})
    if(NOT PIXFUSE_${api}_INCLUDE)
        add_test(NAME ${test} COMMAND sh -c "echo ${header} was not found; exit 77")
        set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77)
        return()
    endif()

    # Each "NAME = value" of ours becomes an assertion about the real NAME.
    set(types ${PROJECT_SOURCE_DIR}/src/backend/${api}/types.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${types})
    file(READ ${types} text)
    string(REGEX MATCHALL "[A-Z][A-Z_]+ = [^,}\n]+" constants "${text}")
    list(TRANSFORM constants REPLACE "(.+) = (.+)" "SAME_VALUE(\\1, \\2)")
    list(JOIN constants "\n" constants)
    file(CONFIGURE OUTPUT ${api}_constants.h CONTENT "${constants}\n")

    add_test(NAME ${test} COMMAND ${CMAKE_C_COMPILER} -std=c11 -fsyntax-only
        -I${PROJECT_SOURCE_DIR}/src -I${CMAKE_CURRENT_BINARY_DIR} -I${PIXFUSE_${api}_INCLUDE}
        ${CMAKE_CURRENT_SOURCE_DIR}/${api}.c)
endfunction()

pxf_check_declarations(cuda nvrtc.h ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda)
pxf_check_declarations(opencl CL/cl.h)
