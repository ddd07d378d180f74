cmake_minimum_required(VERSION 3.18)
project(pixfuse VERSION 0.1.0 LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
if(NOT CMAKE_BUILD_TYPE AND top_level)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(PIXFUSE_WERROR "Treat compiler warnings as errors" OFF)
option(PIXFUSE_TESTS "Build the tests, if cmocka is found" ${top_level})
option(PIXFUSE_INSTALL "Install the libraries, the headers and the command" ${top_level})

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(top_level)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
    add_compile_options(-fno-fast-math) # whatever the parent's flags are
endif()

# Contracting a * b + c would change pixels from one processor to the next.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off>")
if(PIXFUSE_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()
add_compile_definitions(_GNU_SOURCE)
set(test_launcher ${CMAKE_CROSSCOMPILING_EMULATOR})
include(cmake/sanitize.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig)

add_subdirectory(src)
if(NOT SKBUILD) # a wheel has a layout of its own
    include(cmake/install.cmake)
endif()
if(top_level)
    add_subdirectory(examples)
    add_subdirectory(bench)
    add_subdirectory(python)
endif()

if(PIXFUSE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
