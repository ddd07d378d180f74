# Each folder here that has a CMakeLists.txt is added. Test programs go to build/tests.
if(PKG_CONFIG_FOUND)
    pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
endif()
if(NOT CMOCKA_FOUND)
    message(STATUS "cmocka was not found, so the tests are not built")
    return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(PIXFUSE_SANITIZE)
    add_compile_options(-fno-sanitize=fuzzer-no-link) # only the library steers the fuzzers
endif()

# Runs the program test_TARGET, under another name or with other arguments:
#   pxf_add_test_run(NAME TARGET [ARGS ...] [LABELS ...] [ENVIRONMENT VAR=value ...])
# It runs in the checkout, with kernel caches of its own. The label "big" marks a test that needs
# gigabytes or minutes, which the default run leaves out; "host" marks one of those that gains
# nothing from a GPU.
function(pxf_add_test_run name target)
    cmake_parse_arguments(TEST "" "" "ARGS;LABELS;ENVIRONMENT" ${ARGN})
    list(APPEND TEST_ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache)
    # PoCL would otherwise compile each kernel a second time, for its block size.
    list(APPEND TEST_ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
    add_test(NAME ${name} COMMAND ${test_launcher} $<TARGET_FILE:test_${target}> ${TEST_ARGS}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS "${TEST_LABELS}"
        ENVIRONMENT "${TEST_ENVIRONMENT}")
endfunction()

# A big run of test_TARGET, shared among several processes:
#   pxf_add_sharded_run(NAME TARGET SHARDS VAR=value ...)
function(pxf_add_sharded_run name target shards)
    foreach(shard RANGE 1 ${shards})
        pxf_add_test_run(${name}_${shard} ${target} LABELS big
            ENVIRONMENT PIXFUSE_TEST_SHARD=${shard} PIXFUSE_TEST_SHARDS=${shards} ${ARGN})
    endforeach()
endfunction()

# Builds the cmocka program test_NAME, and runs it as above:
#   pxf_add_test(NAME SOURCES ... [LIBRARIES ...] [ARGS ...] [LABELS ...] [ENVIRONMENT ...])
function(pxf_add_test name)
    cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES;ARGS;LABELS;ENVIRONMENT" ${ARGN})
    add_executable(test_${name} ${TEST_SOURCES})
    target_link_libraries(test_${name} PRIVATE ${TEST_LIBRARIES} pixfuse_test_support
        pixfuse_objects)
    pxf_add_test_run(${name} ${name} ARGS ${TEST_ARGS} LABELS ${TEST_LABELS}
        ENVIRONMENT ${TEST_ENVIRONMENT})
endfunction()

file(GLOB test_folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file ${test_folders})
    get_filename_component(folder ${file} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
