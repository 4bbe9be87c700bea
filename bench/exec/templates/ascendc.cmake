# The functions by which a kernel-launch project builds its kernels.
get_filename_component(TILEBENCH_HERE "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${TILEBENCH_HERE}/../../../lib/cmake/launcher.cmake")

function(ascendc_library name type)
    set(headers "${CMAKE_BINARY_DIR}/include/${name}")
    set(folders "$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>")
    set(macros "$<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>")
    add_custom_target(${name}_launch_headers
        COMMAND ${TILEBENCH_CXX} "--launch-headers=${headers}" ${ARGN}
                "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
                "$<$<BOOL:${macros}>:-D$<JOIN:${macros},;-D>>"
                "$<TARGET_PROPERTY:${name},COMPILE_OPTIONS>"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS VERBATIM)

    add_library(${name} ${type} ${ARGN})
    add_dependencies(${name} ${name}_launch_headers)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
        ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
    target_compile_options(${name} PRIVATE -w)
    target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${headers}>")
    target_link_libraries(${name} PUBLIC host_intf_pub)
    install(TARGETS ${name} DESTINATION "${CMAKE_INSTALL_LIBDIR}")
    install(DIRECTORY "${headers}" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endfunction()

function(ascendc_include_directories)
    target_include_directories(${ARGV})
endfunction()

function(ascendc_compile_definitions)
    target_compile_definitions(${ARGV})
endfunction()

function(ascendc_compile_options)
    target_compile_options(${ARGV})
endfunction()
