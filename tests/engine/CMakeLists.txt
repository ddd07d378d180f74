add_library(pixfuse_test_scene STATIC scene.c)
target_link_libraries(pixfuse_test_scene PUBLIC pixfuse_test_programs)

set(cases basics numbers draw borders depth colour batches layouts results meta geometry)
set(long_cases resize filters filter_chains)
foreach(name ${cases} ${long_cases} channels products mixed tiles plans simplify threads workspace binding table errors limits interrupts)
    pxf_add_test(${name} SOURCES test_${name}.c LIBRARIES pixfuse_test_scene)
endforeach()
set_tests_properties(limits plans PROPERTIES TIMEOUT 900) # a slow refusal or plan is a fault

# The library's calls to these go to the test, which counts them and makes them fail.
add_library(pixfuse_test_faults OBJECT faults.c)
target_link_libraries(pixfuse_test_faults PRIVATE pixfuse_test_support pixfuse_objects)
foreach(symbol malloc calloc realloc aligned_alloc posix_memalign strdup free mmap pthread_create)
    target_link_options(pixfuse_test_faults INTERFACE LINKER:--wrap=${symbol})
endforeach()
foreach(name allocation no_memory)
    pxf_add_test(${name} SOURCES test_${name}.c LIBRARIES pixfuse_test_faults pixfuse_test_scene
        pixfuse_test_gpu)
endforeach()

pxf_add_test(huge SOURCES test_huge.c LIBRARIES pixfuse_test_scene LABELS big)
foreach(name ${cases})
    pxf_add_sharded_run(${name}_thorough ${name} 3 PIXFUSE_TEST_THOROUGH=1)
endforeach()
foreach(name ${long_cases})
    pxf_add_sharded_run(${name}_thorough ${name} 11 PIXFUSE_TEST_THOROUGH=1)
endforeach()
pxf_add_test_run(tiles_long tiles LABELS big
    ENVIRONMENT PIXFUSE_TEST_CHAINS=200 PIXFUSE_TEST_FILTER=random_chains_*)
