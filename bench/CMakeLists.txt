# The parts of the benchmark that are in C. The target "bench" builds all that it runs.
add_library(pixfuse-bench MODULE native/chain.c native/launch.c)
target_link_libraries(pixfuse-bench PRIVATE pixfuse)
# This one links to no build of the library, since it runs whichever the sweep is given.
add_library(pixfuse-bench-sweep MODULE native/sweep.c native/plain.c)
target_include_directories(pixfuse-bench-sweep PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(native/plain.c PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
add_dependencies(pixfuse-bench pixfuse-bench-sweep)
add_custom_target(bench DEPENDS pixfuse-bench)

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::nppist)
    add_library(pixfuse-bench-npp MODULE native/npp.c native/npp_filters.c native/npp_jobs.c)
    target_link_libraries(pixfuse-bench-npp PRIVATE pixfuse CUDA::cudart CUDA::nppc CUDA::nppial
        CUDA::nppicc CUDA::nppidei CUDA::nppif CUDA::nppig CUDA::nppim CUDA::nppist CUDA::nppitc m)
    add_dependencies(bench pixfuse-bench-npp)
endif()

if(TARGET pixfuse-io)
    add_executable(pixfuse-bench-decode native/decode.c)
    target_link_libraries(pixfuse-bench-decode PRIVATE pixfuse-io pixfuse Threads::Threads)
    add_dependencies(bench pixfuse-bench-decode)
endif()
foreach(program pixfuse_cli track_depth)
    if(TARGET ${program})
        add_dependencies(bench ${program})
    endif()
endforeach()

if(TARGET pixfuse-view)
    add_executable(pixfuse-bench-update native/update.c)
    target_link_libraries(pixfuse-bench-update PRIVATE pixfuse-view m)
    add_dependencies(bench pixfuse-bench-update)
endif()
