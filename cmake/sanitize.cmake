# Instruments everything, for scripts/sanitize. It needs Clang.
set(PIXFUSE_SANITIZE "" CACHE STRING
    "address (with undefined behaviour, and the fuzzers), thread, or nothing")

if(PIXFUSE_SANITIZE STREQUAL address)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options(-fsanitize=fuzzer-no-link)
    # The vector loops are most of the build. Calls and traps make them smaller, and what these
    # checks of pointers would find, the address sanitizer finds too.
    set(sanitized_loop_options -fsanitize-address-outline-instrumentation -fsanitize-trap=undefined
        -fno-sanitize=fuzzer-no-link,null,nonnull-attribute,object-size,pointer-overflow
        -fno-sanitize-address-use-after-scope)
elseif(PIXFUSE_SANITIZE STREQUAL thread)
    set(sanitizers -fsanitize=thread)
    set(test_launcher ${PROJECT_SOURCE_DIR}/scripts/until-mapped)
elseif(PIXFUSE_SANITIZE)
    message(FATAL_ERROR "PIXFUSE_SANITIZE is ${PIXFUSE_SANITIZE}; it must be address or thread")
else()
    return()
endif()

add_compile_definitions(PXF_SANITIZED)
add_compile_options(${sanitizers} -fno-omit-frame-pointer -gline-tables-only)
# These two need a C++ run-time library, which the C programs that read EXR do not have.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=vptr,function>)
# With 32 bits of address randomisation, a movable program can land on the sanitizer's own heap.
add_link_options(${sanitizers} $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
