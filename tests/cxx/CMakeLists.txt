include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    message(WARNING "There is no C++ compiler, so the tests of the C++ header are not built")
    return()
endif()
enable_language(CXX)

add_executable(test_cxx test_cxx.cpp lifetimes.cpp operations.cpp)
target_link_libraries(test_cxx PRIVATE pixfuse-io pixfuse_test_support)
# The header only forwards calls, and optimising its templates would be most of the test's cost.
target_compile_options(test_cxx PRIVATE -O0)
pxf_add_test_run(cxx cxx)

add_test(NAME headers_alone COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers-alone
    ${PROJECT_SOURCE_DIR}/include ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
