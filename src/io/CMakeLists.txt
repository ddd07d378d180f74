# libpixfuse-io. It reaches the core through the public API alone.
add_library(pixfuse-io SHARED
    adapt.c exif.c file.c formats.c fours.c ifd.c layers.c load.c netpbm.c npy.c output.c parts.c
    pick.c pictures.c replace.c samples.c save.c sink.c source.c threads.c)
target_include_directories(pixfuse-io PRIVATE ..)
target_link_libraries(pixfuse-io PUBLIC pixfuse PRIVATE Threads::Threads)
# Every library that is named costs time at each start. C++ would export its templates.
target_link_options(pixfuse-io PRIVATE
    LINKER:--as-needed LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

# PIXFUSE_PNG and its like are AUTO, which follows what is installed at each run of CMake, or
# ON, which insists, or OFF.
function(pixfuse_format name)
    cmake_parse_arguments(PARSE_ARGV 1 format "HEADER_ONLY" "" "NEEDS;SOURCES")
    set(PIXFUSE_${name} AUTO CACHE STRING "Support ${name} files: AUTO, ON or OFF")
    if(PIXFUSE_${name} AND PKG_CONFIG_FOUND)
        pkg_check_modules(codec_${name} QUIET IMPORTED_TARGET ${format_NEEDS})
    endif()
    if(PIXFUSE_${name} AND codec_${name}_FOUND)
        target_sources(pixfuse-io PRIVATE ${format_SOURCES})
        if(format_HEADER_ONLY)
            target_include_directories(pixfuse-io SYSTEM PRIVATE ${codec_${name}_INCLUDE_DIRS})
            target_link_libraries(pixfuse-io PRIVATE m)
        else()
            target_link_libraries(pixfuse-io PRIVATE PkgConfig::codec_${name})
        endif()
    elseif(PIXFUSE_${name} AND NOT PIXFUSE_${name} STREQUAL AUTO)
        message(FATAL_ERROR "PIXFUSE_${name} is on, but pkg-config does not find ${format_NEEDS}")
    else()
        message(STATUS "${name} files are left out; they need ${format_NEEDS}")
        target_compile_definitions(pixfuse-io PRIVATE PXF_${name}_CODEC=NULL)
    endif()
endfunction()

pixfuse_format(PNG NEEDS libpng>=1.6 libdeflate zlib
    SOURCES png/chunks.c png/deflate.c png/read.c png/session.c png/write.c)
pixfuse_format(JPEG NEEDS libjpeg SOURCES jpeg/read.c jpeg/segments.c jpeg/session.c jpeg/write.c)
pixfuse_format(TIFF NEEDS libtiff-4>=4.5
    SOURCES tiff/blocks.c tiff/open.c tiff/page.c tiff/read.c tiff/scale.c tiff/session.c
    tiff/tags.c tiff/write.c)
pixfuse_format(WEBP NEEDS libwebp libwebpdemux SOURCES webp.c)
pixfuse_format(GIF NEEDS libgif>=5.2 SOURCES gif.c)
pixfuse_format(BMP NEEDS stb HEADER_ONLY SOURCES stb/bmp.c stb/decode.c)
pixfuse_format(HDR NEEDS stb HEADER_ONLY SOURCES stb/decode.c stb/hdr.c)
pixfuse_format(EXR NEEDS OpenEXR>=3.1.3 libdeflate
    SOURCES exr/bands.cpp exr/check.cpp exr/chunk.cpp exr/codec.cpp exr/levels.cpp exr/open.cpp
    exr/read.cpp exr/versions.cpp exr/write.cpp)
if(PIXFUSE_EXR AND codec_EXR_FOUND)
    enable_language(CXX)
endif()
