if(PKG_CONFIG_FOUND)
    pkg_check_modules(JANSSON IMPORTED_TARGET jansson>=2.13)
endif()
if(NOT JANSSON_FOUND)
    message(WARNING "Jansson was not found, so the pixfuse command is not built")
    return()
endif()

# The fixed part of diff's report becomes the bytes of a C array.
file(READ page.html page HEX)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT page_head.inc CONTENT "${page}0\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)

# The command uses the libraries as any program would. It borrows only their spelling suggestions.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(pixfuse_cli ${cli_sources} ../expr/nearest.c)
set_target_properties(pixfuse_cli PROPERTIES OUTPUT_NAME pixfuse)
target_include_directories(pixfuse_cli PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pixfuse_cli PRIVATE pixfuse-io pixfuse PkgConfig::JANSSON Threads::Threads m)

# The viewer is loaded by `show` alone, and never linked.
if(TARGET pixfuse-view)
    add_dependencies(pixfuse_cli pixfuse-view)
    target_link_libraries(pixfuse_cli PRIVATE ${CMAKE_DL_LIBS})
    target_compile_definitions(pixfuse_cli PRIVATE
        PXF_VIEW_LIBRARY="$<TARGET_SONAME_FILE_NAME:pixfuse-view>")
endif()

if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET pixfuse_cli POST_BUILD
        COMMAND pixfuse_cli help --print man > pixfuse.1
        COMMAND pixfuse_cli help --print bash > pixfuse.bash
        BYPRODUCTS ${PROJECT_BINARY_DIR}/pixfuse.1 ${PROJECT_BINARY_DIR}/pixfuse.bash
        WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
