# The libraries as other projects see them. Each has a shared and a static form, made of the same
# objects, under the same names for add_subdirectory and for find_package. Installed files find
# one another by relative paths, so the prefix can be chosen late and the tree can be moved.

if(PIXFUSE_INSTALL)
    include(GNUInstallDirs)
    include(CMakePackageConfigHelpers)
endif()
add_custom_target(pixfuse_installable)

function(pixfuse_relative_path out from to)
    file(RELATIVE_PATH path ${from} ${to})
    string(REGEX REPLACE "/$" "" path "${path}")
    set(${out} ${path} PARENT_SCOPE)
endfunction()

# Makes pixfuse::NAME and pixfuse::NAME_static, and a pkg-config file, for a shared library.
# USES is the library of ours that it builds on, and LINKS what else the archive needs.
function(pixfuse_library shared name description)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" "OBJECTS;USES" "LINKS")
    set(static ${shared}_static)
    add_library(${static} STATIC $<TARGET_OBJECTS:${arg_OBJECTS}>)
    add_dependencies(${static} ${shared})
    add_dependencies(pixfuse_installable ${static})
    if(arg_USES)
        target_link_libraries(${static} INTERFACE ${arg_USES}_static)
    endif()
    target_link_libraries(${static} INTERFACE ${arg_LINKS})
    target_include_directories(${static} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    set_target_properties(${static} PROPERTIES
        OUTPUT_NAME ${shared} EXPORT_NAME ${name}_static LINKER_LANGUAGE C)
    # Before 1.0, any minor version may change the binary interface.
    set_target_properties(${shared} PROPERTIES EXPORT_NAME ${name}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    add_library(pixfuse::${name} ALIAS ${shared})
    add_library(pixfuse::${name}_static ALIAS ${static})
    if(NOT PIXFUSE_INSTALL)
        return()
    endif()

    set_property(TARGET ${shared} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
    install(TARGETS ${shared} ${static} EXPORT pixfuse
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    pixfuse_relative_path(to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    list(JOIN arg_LINKS " " links)
    configure_file(cmake/pixfuse.pc.in ${shared}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${shared}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

pixfuse_library(pixfuse pixfuse "Fused image arithmetic, statistics, filters, resizing and drawing"
    OBJECTS pixfuse_objects LINKS -pthread -ldl -lm)

set(codec_links "")
foreach(format PNG JPEG TIFF EXR WEBP GIF)
    if(PIXFUSE_${format} AND codec_${format}_FOUND)
        list(APPEND codec_links ${codec_${format}_LDFLAGS})
    endif()
endforeach()
if(PIXFUSE_EXR AND codec_EXR_FOUND)
    list(APPEND codec_links -lstdc++)
endif()
pixfuse_library(pixfuse-io io "Image files for pixfuse"
    OBJECTS pixfuse-io USES pixfuse LINKS ${codec_links})

if(TARGET pixfuse-view)
    pixfuse_library(pixfuse-view view "The viewer of pixfuse"
        OBJECTS pixfuse-view USES pixfuse-io LINKS ${GRAPHICS_LDFLAGS})
endif()

if(NOT PIXFUSE_INSTALL)
    return()
endif()

install(DIRECTORY include/pixfuse TYPE INCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/pixfuse)
install(EXPORT pixfuse NAMESPACE pixfuse:: FILE pixfuseConfig.cmake DESTINATION ${package})
write_basic_package_version_file(pixfuseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pixfuseConfigVersion.cmake DESTINATION ${package})

function(pixfuse_program target)
    add_dependencies(pixfuse_installable ${target})
    pixfuse_relative_path(to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
    install(TARGETS ${target})
endfunction()

if(TARGET pixfuse-view)
    pixfuse_program(pixfuse-visualizer)
    pixfuse_relative_path(to_programs ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
    target_compile_definitions(pixfuse-view PRIVATE PXF_LIBRARIES_TO_PROGRAMS="${to_programs}")
endif()

if(TARGET pixfuse_cli)
    pixfuse_program(pixfuse_cli)
    if(NOT CMAKE_CROSSCOMPILING)
        install(FILES ${PROJECT_BINARY_DIR}/pixfuse.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
        install(FILES ${PROJECT_BINARY_DIR}/pixfuse.bash RENAME pixfuse
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    endif()
endif()
