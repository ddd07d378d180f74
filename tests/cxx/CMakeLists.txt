include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    message(WARNING "There is no C++ compiler, so the tests of the C++ header are not built")
    return()
endif()
enable_language(CXX)

add_executable(test_cxx test_cxx.cpp lifetimes.cpp operations.cpp typed.cpp)
target_link_libraries(test_cxx PRIVATE pixfuse-io pixfuse_test_support)
# The header only forwards calls, and optimising its templates would be most of the test's cost.
target_compile_options(test_cxx PRIVATE -O0)
pxf_add_test_run(cxx cxx)

add_test(NAME headers_alone COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers-alone
    ${PROJECT_SOURCE_DIR}/include ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})

add_test(NAME cxx_mistakes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mistakes
    ${PROJECT_SOURCE_DIR}/include ${CMAKE_CXX_COMPILER})

check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    add_executable(test_typed_kernel test_typed_kernel.cu)
    target_link_libraries(test_typed_kernel PRIVATE pixfuse)
    set_target_properties(test_typed_kernel PROPERTIES CUDA_STANDARD 17)
    if(PIXFUSE_WERROR)
        target_compile_options(test_typed_kernel PRIVATE --Werror=all-warnings)
    endif()
    pxf_add_test_run(typed_kernel typed_kernel)
else()
    add_test(NAME typed_kernel COMMAND sh -c "echo there is no CUDA compiler; exit 77")
endif()
set_tests_properties(typed_kernel PROPERTIES SKIP_RETURN_CODE 77)
