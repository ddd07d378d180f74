# The core is compiled once. Tests link these objects, so that they can reach inside.
file(GLOB core_sources CONFIGURE_DEPENDS
    base/*.c image/*.c ir/*.c graph/*.c ops/*.c expr/*.c schedule/*.c run/*.c direct/*.c kernel/*.c
    backend/*.c backend/gpu/*.c backend/cuda/*.c backend/opencl/*.c)
add_library(pixfuse_objects OBJECT ${core_sources})
target_include_directories(pixfuse_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(pixfuse_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

include(kernel/embed.cmake)
add_subdirectory(backend/cpu)

add_library(pixfuse SHARED)
target_link_libraries(pixfuse PRIVATE pixfuse_objects)
target_include_directories(pixfuse PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

add_subdirectory(io)
add_subdirectory(view)
add_subdirectory(cli)
