pxf_add_test(cpu_loops SOURCES loops.c)
