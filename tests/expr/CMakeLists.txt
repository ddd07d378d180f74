pxf_add_test(expression SOURCES test_expression.c)
set_tests_properties(expression PROPERTIES TIMEOUT 120) # a slow refusal is a fault

pxf_add_test(expression_no_memory SOURCES test_no_memory.c LIBRARIES pixfuse_test_faults)
