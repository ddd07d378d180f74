# The Python package. It is laid out in python/ of the build folder, for use by PYTHONPATH, and the
# install component "python" is the wheel.
option(PIXFUSE_PYTHON "Build the Python package, if Python's headers are found" ON)
if(PIXFUSE_PYTHON)
    find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(NOT PIXFUSE_PYTHON OR NOT Python_FOUND)
    if(SKBUILD)
        message(FATAL_ERROR "The package needs the headers of Python 3.11 or later (python3-dev)")
    endif()
    message(STATUS "The Python package is left out; it needs the headers of Python 3.11 or later")
    return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/pixfuse)
file(GLOB extension_sources CONFIGURE_DEPENDS src/*.c)
add_library(pixfuse-python MODULE ${extension_sources})
set_target_properties(pixfuse-python PROPERTIES
    PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(pixfuse-python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_include_directories(pixfuse-python PRIVATE ${PROJECT_SOURCE_DIR}/src) # for portable/
target_link_libraries(pixfuse-python PRIVATE pixfuse-io pixfuse ${CMAKE_DL_LIBS} m)

# A call on a small image passes through a dozen of these files, and is a twentieth quicker for this.
include(CheckIPOSupported)
check_ipo_supported(RESULT links_whole LANGUAGES C)
set_target_properties(pixfuse-python PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ${links_whole})

set(viewer libpixfuse-view.so)
if(TARGET pixfuse-view)
    set(viewer $<TARGET_SONAME_FILE_NAME:pixfuse-view>)
endif()
target_compile_definitions(pixfuse-python PRIVATE
    Py_LIMITED_API=0x030b0000 PXF_VIEW_LIBRARY="${viewer}")

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    pixfuse/*.py pixfuse/transforms/*.py pixfuse/*.pyi pixfuse/py.typed)
foreach(module ${modules})
    add_custom_command(OUTPUT ${module} DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${module}
        COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${module})
    target_sources(pixfuse-python PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${module})
endforeach()
if(TARGET bench)
    add_dependencies(bench pixfuse-python)
endif()

# EGL must be the system's, which libepoxy opens by name, but auditwheel bundles a copy of all that
# is linked. Named as a filter instead, it is still loaded with the viewer, and is left out.
if(SKBUILD AND TARGET pixfuse-view)
    get_target_property(graphics PkgConfig::GRAPHICS INTERFACE_LINK_LIBRARIES)
    list(FILTER graphics EXCLUDE REGEX "EGL(\\.so)?$")
    set_property(TARGET PkgConfig::GRAPHICS PROPERTY INTERFACE_LINK_LIBRARIES ${graphics})
    target_link_options(pixfuse-view PRIVATE LINKER:--filter=libEGL.so.1)
endif()

if(SKBUILD)
    add_custom_target(wheel)
    foreach(target pixfuse pixfuse-io pixfuse-view pixfuse-visualizer pixfuse_cli pixfuse-python)
        if(TARGET ${target})
            # A wheel has no symbolic links, so a library has one name, with no version.
            set_property(TARGET ${target} PROPERTY VERSION)
            set_property(TARGET ${target} PROPERTY SOVERSION)
            set_property(TARGET ${target} PROPERTY INSTALL_RPATH $ORIGIN)
            install(TARGETS ${target} DESTINATION pixfuse COMPONENT python)
            add_dependencies(wheel ${target})
        endif()
    endforeach()
endif()
