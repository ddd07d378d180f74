add_library(pixfuse_test_handmade STATIC handmade.c)
target_link_libraries(pixfuse_test_handmade PUBLIC pixfuse_test_support pixfuse-io)

pxf_add_test(io_round_trip SOURCES test_round_trip.c LIBRARIES pixfuse-io)
pxf_add_test(io_damage SOURCES test_damage.c LIBRARIES pixfuse_test_handmade)
pxf_add_test(io_interrupts SOURCES test_interrupts.c LIBRARIES pixfuse_test_handmade)
pxf_add_test(io_no_memory SOURCES test_no_memory.c LIBRARIES pixfuse_test_handmade)
# Codecs like to print their complaints.
set_tests_properties(io_damage PROPERTIES
    FAIL_REGULAR_EXPRESSION "libpng|Warning|Corrupt JPEG|TIFF[A-Za-z]*: ")
