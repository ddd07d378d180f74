pxf_add_test(rules SOURCES test_rules.c)
pxf_add_test(network SOURCES test_network.c)
