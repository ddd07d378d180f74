if(NOT TARGET track_depth)
    return()
endif()
enable_language(CXX)
pxf_add_test(tracker SOURCES test_tracker.cpp LIBRARIES pixfuse_test_faults pixfuse-io)
target_compile_options(test_tracker PRIVATE -O1) # enough for its plain loops, and builds sooner
