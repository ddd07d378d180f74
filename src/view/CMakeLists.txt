# libpixfuse-view. It reaches the core through the public API alone.
set(PIXFUSE_VIEW AUTO CACHE STRING "Build the viewer: AUTO, ON or OFF")
set(needs glfw3>=3.3 epoxy egl)
if(PIXFUSE_VIEW AND PKG_CONFIG_FOUND)
    pkg_check_modules(GRAPHICS QUIET IMPORTED_TARGET GLOBAL ${needs})
    pkg_check_modules(FONT QUIET stb) # only a header, stb_easy_font.h
endif()
if(NOT (PIXFUSE_VIEW AND GRAPHICS_FOUND AND FONT_FOUND))
    if(PIXFUSE_VIEW AND NOT PIXFUSE_VIEW STREQUAL AUTO)
        message(FATAL_ERROR "PIXFUSE_VIEW is on, but pkg-config does not find ${needs} and stb")
    endif()
    message(STATUS "The viewer is left out; it needs ${needs} and stb")
    return()
endif()

# Each shader becomes a string, named after its file.
set(strings "/* Generated from src/view/shaders. */\n")
file(GLOB shaders CONFIGURE_DEPENDS shaders/*)
foreach(file ${shaders})
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${file} text)
    string(REGEX REPLACE "([\\\"?])" "\\\\\\1" text "${text}")
    string(REPLACE "\n" "\\n\"\n    \"" text "${text}")
    string(APPEND strings "static const char ${name}[] =\n    \"${text}\";\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
file(CONFIGURE OUTPUT view_shaders.h CONTENT "@strings@" @ONLY)

file(GLOB view_sources CONFIGURE_DEPENDS *.c)
add_library(pixfuse-view SHARED ${view_sources})
target_include_directories(pixfuse-view PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(pixfuse-view SYSTEM PRIVATE ${FONT_INCLUDE_DIRS})
target_link_libraries(pixfuse-view
    PUBLIC pixfuse PRIVATE pixfuse-io PkgConfig::GRAPHICS Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(pixfuse-view PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

# The process that has the windows of pxf_visualize. It loads the library at run time, so that the
# library can depend on it, and whatever links the one gets the other built.
add_executable(pixfuse-visualizer visualizer/main.c)
target_include_directories(pixfuse-visualizer PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(pixfuse-visualizer PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(pixfuse-visualizer PRIVATE
    PXF_VIEW_LIBRARY="$<TARGET_SONAME_FILE_NAME:pixfuse-view>")
set_target_properties(pixfuse-visualizer PROPERTIES
    INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
# An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH and holds under a sanitizer's dlopen.
target_link_options(pixfuse-visualizer PRIVATE LINKER:--disable-new-dtags)
add_dependencies(pixfuse-view pixfuse-visualizer)
