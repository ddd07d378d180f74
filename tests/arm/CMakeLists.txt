# `make test-arm` builds the target arm_tests with a cross compiler, and runs the tests that have the
# label "arm" under QEMU. The build for this machine gives it the results to compare with.
if(PIXFUSE_SANITIZE)
    return()
endif()

add_library(pixfuse_test_recording STATIC recording.c)
target_link_libraries(pixfuse_test_recording PUBLIC pixfuse_test_programs)

if(NOT CMAKE_CROSSCOMPILING)
    add_library(pixfuse_test_recorder OBJECT record.c)
    target_link_libraries(pixfuse_test_recorder PUBLIC pixfuse_test_recording)
    target_link_options(pixfuse_test_recorder INTERFACE LINKER:--wrap=pxf_program_judge)
    add_custom_target(recorders)
    foreach(name filter_chains filters random sweeps)
        add_executable(record_${name} $<TARGET_OBJECTS:test_${name}>)
        target_link_libraries(record_${name} PRIVATE pixfuse_test_recorder pixfuse_test_scene
            pixfuse_objects)
        add_dependencies(recorders record_${name})
    endforeach()
    return()
elseif(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    return()
endif()

add_custom_target(arm_tests)

# Runs the program test_TARGET, of any folder and in C or C++, as the test arm_TARGET:
#   pxf_add_arm_test(TARGET [VAR=value ...])
function(pxf_add_arm_test target)
    pxf_add_test_run(arm_${target} ${target} LABELS arm ENVIRONMENT PIXFUSE_TEST_DEVICES=cpu ${ARGN})
    add_dependencies(arm_tests test_${target})
endfunction()

add_executable(test_replay test_replay.c)
add_executable(test_float_mode test_float_mode.c)
foreach(name replay float_mode)
    target_link_libraries(test_${name} PRIVATE pixfuse_test_recording pixfuse_objects)
endforeach()
add_dependencies(arm_tests test_replay pixfuse)

set(PIXFUSE_HOST_BUILD ${PROJECT_SOURCE_DIR}/build CACHE PATH "The build that records results")
add_test(NAME arm_same_bits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same-bits ${PIXFUSE_HOST_BUILD}
    ${test_launcher} $<TARGET_FILE:test_replay>)
add_test(NAME arm_neon COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check_neon.py ${CMAKE_OBJDUMP}
    "$<FILTER:$<TARGET_OBJECTS:pixfuse_objects>,INCLUDE,arm/neon>")
set_tests_properties(arm_same_bits arm_neon PROPERTIES LABELS arm)
set_tests_properties(arm_same_bits PROPERTIES COST 100) # the longest starts first

# The oracle's long double is slow when it is emulated, so the tests that lean on it most are left to
# the comparison above. QEMU cannot fork a program that has threads, as cpu_threads does.
foreach(name basics batches binding borders channels colour cpu_loops cpu_selection cxx depth
        direct_filters direct_forms direct_geometry draw errors exact float_mode functions geometry
        meta mixed numbers plans resize results simplify table threads workspace)
    pxf_add_arm_test(${name})
endforeach()
pxf_add_arm_test(products)
pxf_add_arm_test(tracker PIXFUSE_TEST_FILTER=*_recovered)
pxf_add_arm_test(mixed_chains PIXFUSE_TEST_CPU_COUNT=40)
