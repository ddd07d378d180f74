pxf_add_test(exact SOURCES test_exact.c)
pxf_add_test(transcendental SOURCES test_transcendental.c)
pxf_add_test(every_f32 SOURCES test_every_f32.c LABELS big host)
pxf_add_test(functions SOURCES test_functions.c)
