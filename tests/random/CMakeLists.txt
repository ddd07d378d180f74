add_library(pixfuse_test_programs STATIC program.c generate.c instance.c judge.c)
target_link_libraries(pixfuse_test_programs PUBLIC pixfuse_test_oracle)
