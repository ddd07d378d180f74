if(NOT TARGET pixfuse-view)
    message(STATUS "The viewer is left out, and so are its tests")
    return()
endif()

# These link the shared core, which is the one that the viewer calls.
function(pxf_add_view_test name)
    cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
    add_executable(test_view_${name} test_${name}.c pixels.c ${TEST_SOURCES})
    target_link_libraries(test_view_${name} PRIVATE pixfuse_test_support pixfuse-view pixfuse-io
        ${TEST_LIBRARIES} ${CMAKE_DL_LIBS})
    pxf_add_test_run(view_${name} view_${name} LABELS ${TEST_LABELS})
endfunction()

# With no display: EGL is enough.
pxf_add_view_test(devices)
pxf_add_view_test(pictures)
pxf_add_view_test(surfaces)

# The program that test_visualize.py debugs. It never calls the viewer, but keeps it linked.
add_executable(view_debuggee debuggee.c)
target_compile_options(view_debuggee PRIVATE -g)
target_link_libraries(view_debuggee PRIVATE pixfuse-view pixfuse-io)
target_link_options(view_debuggee PRIVATE LINKER:--no-as-needed)

# With real windows. Each program starts an Xvfb of its own.
pkg_check_modules(XLIB QUIET IMPORTED_TARGET x11)
if(NOT XLIB_FOUND)
    message(WARNING "Xlib was not found, so the tests of windows are not built")
    return()
endif()
foreach(name windows context memory)
    pxf_add_view_test(${name} SOURCES desktop.c LABELS display
        LIBRARIES PkgConfig::XLIB PkgConfig::GRAPHICS)
endforeach()

if(TARGET test_cxx)
    enable_language(CXX)
    add_executable(test_view_cxx ../cxx/test_window.cpp pixels.c desktop.c)
    target_link_libraries(test_view_cxx PRIVATE pixfuse_test_support pixfuse-view PkgConfig::XLIB
        PkgConfig::GRAPHICS)
    target_compile_options(test_view_cxx PRIVATE -O0)
    pxf_add_test_run(view_cxx view_cxx LABELS display)
endif()
