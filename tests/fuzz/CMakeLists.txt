# Every build compiles the targets, so that the linters see them. Only the address sanitizer's links
# them, and there each is a test of RUNS inputs.
function(pxf_add_fuzzer name)
    cmake_parse_arguments(FUZZ "" "RUNS" "LIBRARIES" ${ARGN})
    set(target fuzz_${name})
    if(PIXFUSE_SANITIZE STREQUAL address)
        add_executable(${target} ${name}.c)
        target_link_options(${target} PRIVATE -fsanitize=fuzzer)
        add_test(NAME ${target} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/seeded-run
            $<TARGET_FILE:${target}> ${FUZZ_RUNS})
    else()
        add_library(${target} OBJECT ${name}.c)
    endif()
    target_link_libraries(${target} PRIVATE pixfuse_fuzz_support ${FUZZ_LIBRARIES})
endfunction()

add_library(pixfuse_fuzz_support STATIC devices.c fuzz.c outcome.c reader.c)
target_link_libraries(pixfuse_fuzz_support PUBLIC pixfuse_test_gpu)

pxf_add_fuzzer(api RUNS 3000 LIBRARIES pixfuse_objects)
pxf_add_fuzzer(cache RUNS 10000 LIBRARIES pixfuse_objects)
pxf_add_fuzzer(expression RUNS 10000 LIBRARIES pixfuse_objects)
pxf_add_fuzzer(netpbm RUNS 10000 LIBRARIES pixfuse-io)
pxf_add_fuzzer(npy RUNS 10000 LIBRARIES pixfuse-io)
pxf_add_fuzzer(pictures RUNS 3000 LIBRARIES pixfuse_test_handmade)
