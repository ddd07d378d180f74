# The loops are compiled once for each instruction set. Only those files may assume one.
target_sources(pixfuse_objects PRIVATE
    axis_folds.c bands.c chunk_size.c compile.c compile_axis_folds.c compile_folds.c device.c drawing.c explain.c folds.c fuse.c
    histogram.c gathers.c indirect.c transposed.c interleaved.c writes.c lane_reductions.c launch.c machine.c memory.c plan.c pool.c reduction.c fused_reductions.c partials.c registers.c
    resample.c sampled_selection.c selection.c sparse.c tabulate.c tasks.c tile_plan.c tile_reads.c
    tile_rows.c tiles.c whole_pixels.c wide.c)

# Nothing reads errno or the exception flags, and minding them would keep loops scalar.
set(loop_options -fno-math-errno -fno-trapping-math -fno-strict-aliasing ${sanitized_loop_options})
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
    list(APPEND loop_options -O3)
endif()
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
    list(APPEND loop_options -Wno-pass-failed) # a few routines on i64 have no vector form
else()
    # GCC 13 would weave a routine's selects into branches, and then leave `log` and `pow` scalar.
    list(APPEND loop_options -fno-thread-jumps)
endif()

function(add_cpu_level source)
    target_sources(pixfuse_objects PRIVATE ${source})
    set_source_files_properties(${source} TARGET_DIRECTORY pixfuse_objects
        PROPERTIES COMPILE_OPTIONS "${loop_options};${ARGN}")
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    add_cpu_level(arm/neon.c)
else()
    add_cpu_level(baseline.c)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt)
    add_cpu_level(x86/avx2.c ${avx2})
    add_cpu_level(x86/avx512.c ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
        -mprefer-vector-width=512)
    target_sources(pixfuse_objects PRIVATE x86/processor.c)
else()
    target_sources(pixfuse_objects PRIVATE processor.c)
endif()

# The default device's threads live as long as the process, so their code must too.
target_link_options(pixfuse_objects INTERFACE LINKER:-z,nodelete)
