pxf_add_test(expression SOURCES test_expression.c)
