# Another project, which finds an installed pixfuse, or builds the one in PIXFUSE_SOURCE.
cmake_minimum_required(VERSION 3.18)
project(user LANGUAGES ${LANGUAGES})
enable_testing()

if(PIXFUSE_SOURCE)
    add_subdirectory(${PIXFUSE_SOURCE} pixfuse)
else()
    find_package(pixfuse 0.1 REQUIRED)
endif()

# Each source is compiled once, with all that pixfuse asks of its users, and then linked twice.
add_library(usage INTERFACE)
foreach(kind INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET usage PROPERTY INTERFACE_${kind}
        $<TARGET_PROPERTY:pixfuse::io,INTERFACE_${kind}>)
endforeach()

add_library(c_code OBJECT user.c)
target_link_libraries(c_code PRIVATE usage)
set(programs c)
if(CXX IN_LIST LANGUAGES)
    add_library(cxx_code OBJECT user.cpp)
    target_link_libraries(cxx_code PRIVATE usage)
    target_compile_features(cxx_code PRIVATE cxx_std_17)
    list(APPEND programs cxx)
endif()

foreach(program ${programs})
    add_executable(${program}_shared)
    target_link_libraries(${program}_shared PRIVATE ${program}_code pixfuse::io)
    add_executable(${program}_static)
    target_link_libraries(${program}_static PRIVATE ${program}_code pixfuse::io_static)
endforeach()
