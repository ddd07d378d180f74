pxf_add_test(direct_calls SOURCES test_calls.c)
pxf_add_test(direct_filters SOURCES test_filters.c)
pxf_add_test(direct_geometry SOURCES test_geometry.c)

# A form is the same code on every device, and on the others this compiles some 80 kernels.
pxf_add_test(direct_forms SOURCES test_forms.c ENVIRONMENT PIXFUSE_TEST_DEVICES=cpu)
pxf_add_test_run(direct_forms_everywhere direct_forms LABELS big)
