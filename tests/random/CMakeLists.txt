add_library(pixfuse_test_programs STATIC program.c generate.c arguments.c geometry.c filters.c
    warps.c vectors.c operands.c keywords.c instance.c judge.c cases.c)
target_link_libraries(pixfuse_test_programs PUBLIC pixfuse_test_oracle)

pxf_add_test(random SOURCES test_random.c LIBRARIES pixfuse_test_programs)
pxf_add_test(mixed_chains SOURCES test_mixed_chains.c LIBRARIES pixfuse_test_oracle)
pxf_add_test(sweeps SOURCES test_sweeps.c LIBRARIES pixfuse_test_programs)

pxf_add_sharded_run(random_long random 11
    PIXFUSE_TEST_CPU_COUNT=20000 PIXFUSE_TEST_OPENCL_COUNT=300 PIXFUSE_TEST_CUDA_COUNT=300)
pxf_add_sharded_run(mixed_chains_long mixed_chains 5
    PIXFUSE_TEST_CPU_COUNT=10000 PIXFUSE_TEST_OPENCL_COUNT=200 PIXFUSE_TEST_CUDA_COUNT=200)
pxf_add_sharded_run(sweeps_thorough sweeps 11 PIXFUSE_TEST_THOROUGH=1)
