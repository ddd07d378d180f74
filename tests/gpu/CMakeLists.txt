# A test that needs something which CI installs: skipped with the reason, but a failure under CI.
function(pxf_add_missing_test name reason)
    add_test(NAME ${name} COMMAND sh -c "echo '${reason}'; [ \"$CI\" = true ] || exit 77; exit 1")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_library(pixfuse_test_gpu STATIC cache_folder.c filter_jobs.c job.c stand_ins.c)
target_include_directories(pixfuse_test_gpu PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(pixfuse_test_gpu PUBLIC pixfuse_test_support)

pxf_add_test(transfer SOURCES test_transfer.c)
# Its sixteen processes find our cache empty, but share PoCL's, which spares as many slow compiles.
pxf_add_test(drivers SOURCES test_drivers.c LIBRARIES pixfuse_test_gpu
    ENVIRONMENT POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache/pocl-drivers)
foreach(name cache opencl cuda filter_plans)
    pxf_add_test(${name} SOURCES test_${name}.c LIBRARIES pixfuse_test_gpu)
endforeach()
# The same tests, with the kernels that a GPU has for images too small to fill it.
foreach(threads 60 100000)
    pxf_add_test_run(small_kernels_${threads} random ENVIRONMENT PIXFUSE_TEST_BUSY_THREADS=${threads}
        PIXFUSE_TEST_SEED=${threads} PIXFUSE_TEST_CPU_COUNT=0 PIXFUSE_TEST_OPENCL_COUNT=6
        PIXFUSE_TEST_FILTER=programs_*)
endforeach()
pxf_add_test_run(cuda_big cuda LABELS big) # quick, but only a GPU runs it

pxf_add_test(cuda_promises SOURCES test_cuda_promises.c lazy_cuda.c LIBRARIES pixfuse_test_gpu)
target_link_options(test_cuda_promises PRIVATE
    LINKER:--wrap=pxf_cuda_load,--wrap=pxf_nvrtc_open,--wrap=pxf_nvrtc_compile)

set(pretend_nvrtc ${CMAKE_CURRENT_BINARY_DIR}/nvrtc-12)
# The search goes on to any real NVRTC on the machine, which leaks each time that it is unloaded.
pxf_add_test(nvrtc_choice SOURCES test_nvrtc_choice.c
    ENVIRONMENT PIXFUSE_NVRTC_PATH=${pretend_nvrtc}.4:${pretend_nvrtc}.8 LSAN_OPTIONS=detect_leaks=0)
function(pxf_add_pretend_nvrtc minor architectures)
    set(target pretend_nvrtc_${minor})
    add_library(${target} MODULE pretend_nvrtc.c)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PRIVATE MINOR=${minor} ARCHITECTURES=${architectures})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME nvrtc SUFFIX .so.12
        LIBRARY_OUTPUT_DIRECTORY ${pretend_nvrtc}.${minor})
    add_dependencies(test_nvrtc_choice ${target})
endfunction()
pxf_add_pretend_nvrtc(4 60,61,62,70,72,75,80,86,87,89,90)
pxf_add_pretend_nvrtc(8 60,61,62,70,72,75,80,86,87,89,90,100,101,120)

pxf_add_test(nvrtc SOURCES test_nvrtc.c LIBRARIES pixfuse_test_gpu pixfuse_test_programs)
pxf_add_test_run(nvrtc_long nvrtc LABELS big host ENVIRONMENT PIXFUSE_TEST_NVRTC_COUNT=1000)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    pxf_add_test(device_header SOURCES test_device_header.cpp LIBRARIES pixfuse_test_gpu)
else()
    pxf_add_missing_test(device_header "there is no C++ compiler")
endif()

if(TARGET custom_kernel)
    add_test(NAME custom_kernel COMMAND custom_kernel)
    set_tests_properties(custom_kernel PROPERTIES SKIP_RETURN_CODE 77
        ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache)
endif()

find_program(PIXFUSE_OCLGRIND oclgrind)
if(PIXFUSE_OCLGRIND)
    add_library(pixfuse_test_oclgrind OBJECT oclgrind_faults.c)
    target_link_libraries(pixfuse_test_oclgrind PRIVATE pixfuse_test_support pixfuse_objects)
    # The objects of the program test_ORIGINAL, linked again.
    function(pxf_add_simulated_program name original)
        add_executable(test_${name} $<TARGET_OBJECTS:test_${original}>)
        target_link_libraries(test_${name} PRIVATE pixfuse_test_oclgrind pixfuse_test_scene
            pixfuse_objects)
        target_link_options(test_${name} PRIVATE
            LINKER:--wrap=pxf_opencl_upload,--wrap=pxf_opencl_copy)
    endfunction()
    pxf_add_simulated_program(simulated random)
    pxf_add_simulated_program(simulated_layouts layouts)
    pxf_add_simulated_program(simulated_numbers numbers)
    pxf_add_simulated_program(simulated_filters filters)
    pxf_add_simulated_program(simulated_filter_chains filter_chains)
    pxf_add_simulated_program(simulated_geometry geometry)
    pxf_add_simulated_program(simulated_mixed_chains mixed_chains)

    #   pxf_add_oclgrind_test(NAME PROGRAM FILTER LABELS VAR=value ...)
    function(pxf_add_oclgrind_test name program filter labels)
        add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind
            $<TARGET_FILE:test_${program}>)
        set_tests_properties(${name} PROPERTIES LABELS "${labels}"
            ENVIRONMENT "PIXFUSE_TEST_FILTER=${filter};${ARGN}")
    endfunction()
    # One pipeline of filters can take Oclgrind a minute. These seeds have none of those.
    pxf_add_oclgrind_test(oclgrind simulated programs_* "" PIXFUSE_TEST_SEED=9
        PIXFUSE_TEST_OPENCL_COUNT=8)
    pxf_add_oclgrind_test(oclgrind_long simulated programs_* "big;host"
        PIXFUSE_TEST_OPENCL_COUNT=200)
    pxf_add_oclgrind_test(oclgrind_layouts simulated_layouts a_misaligned_* "")
    pxf_add_oclgrind_test(oclgrind_quantiles simulated_numbers lists_of_quantiles "")
    pxf_add_oclgrind_test(oclgrind_tiles simulated_filter_chains each_filter_* "")
    pxf_add_oclgrind_test(oclgrind_crops simulated_filter_chains crops_* "")
    pxf_add_oclgrind_test(oclgrind_borders simulated_filters images_smaller_* "")
    pxf_add_oclgrind_test(oclgrind_geometry simulated_geometry stray_* "")
    pxf_add_oclgrind_test(oclgrind_mixed simulated_mixed_chains chains_* ""
        PIXFUSE_TEST_OPENCL_COUNT=4)
    pxf_add_oclgrind_test(oclgrind_mixed_long simulated_mixed_chains chains_* "big;host"
        PIXFUSE_TEST_OPENCL_COUNT=100)
    pxf_add_oclgrind_test(oclgrind_filters simulated_filters * "big;host")
    pxf_add_oclgrind_test(oclgrind_filter_chains simulated_filter_chains * "big;host")

    # Unless it is trusted, Oclgrind stands for any device whose arithmetic is loose.
    add_test(NAME loose_device_is_refused COMMAND ${PIXFUSE_OCLGRIND} $<TARGET_FILE:test_opencl>)
    set_tests_properties(loose_device_is_refused PROPERTIES ENVIRONMENT PIXFUSE_TEST_DEVICES=opencl
        PASS_REGULAR_EXPRESSION "cannot be used: .* not correctly rounded")
else()
    pxf_add_missing_test(oclgrind "Oclgrind was not found")
endif()

add_subdirectory(declarations)
