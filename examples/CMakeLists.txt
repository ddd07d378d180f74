# The examples use the libraries as any other program would: through the public headers.
add_library(pixfuse_scene STATIC scene.c)
target_link_libraries(pixfuse_scene PUBLIC m)
target_include_directories(pixfuse_scene PUBLIC .)

add_executable(demo demo.c)
target_link_libraries(demo PRIVATE pixfuse pixfuse_scene)

add_executable(depth_error depth_error.c)
target_link_libraries(depth_error PRIVATE pixfuse pixfuse-io)

add_executable(clean_depth clean_depth.c)
target_link_libraries(clean_depth PRIVATE pixfuse pixfuse-io)

if(TARGET pixfuse-view)
    add_executable(moving_scene moving_scene.c)
    target_link_libraries(moving_scene PRIVATE pixfuse-view pixfuse-io pixfuse_scene)
endif()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    add_executable(track_depth track_depth.cpp)
    target_link_libraries(track_depth PRIVATE pixfuse pixfuse-io)
endif()

check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    add_executable(custom_kernel custom_kernel.cu)
    target_link_libraries(custom_kernel PRIVATE pixfuse)
    set_target_properties(custom_kernel PROPERTIES CUDA_STANDARD 17)
    if(PIXFUSE_WERROR)
        target_compile_options(custom_kernel PRIVATE --Werror=all-warnings)
    endif()
endif()
