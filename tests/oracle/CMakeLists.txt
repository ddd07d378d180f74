file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pixfuse_test_oracle STATIC ${sources})
target_link_libraries(pixfuse_test_oracle PUBLIC pixfuse_test_support)
