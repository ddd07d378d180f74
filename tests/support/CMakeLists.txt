file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pixfuse_test_support STATIC ${sources})
target_include_directories(pixfuse_test_support PUBLIC ${PROJECT_SOURCE_DIR}/include .. PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(pixfuse_test_support PUBLIC PkgConfig::CMOCKA m)
