pxf_add_test(rules SOURCES test_rules.c)
