# Sends the C++ of the targets that follow through `tilebench cxx`.
get_filename_component(TILEBENCH_TOOLKIT "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(TILEBENCH_CXX "${TILEBENCH_TOOLKIT}/bin/tilebench" cxx)
foreach(chip IN ITEMS "$ENV{TILEBENCH_TARGET}" "${SOC_VERSION}" "${ASCEND_PRODUCT_TYPE}")
    if(chip)
        list(APPEND TILEBENCH_CXX "--target=${chip}")
        break()
    endif()
endforeach()
set(CMAKE_CXX_COMPILER_LAUNCHER ${TILEBENCH_CXX} --compiler)
link_directories("${TILEBENCH_TOOLKIT}/lib64")
include(GNUInstallDirs)

if(NOT TARGET host_intf_pub)
    add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
    target_link_libraries(host_intf_pub INTERFACE "${TILEBENCH_TOOLKIT}/lib64/libascendcl.so"
                          "-Wl,-rpath,${TILEBENCH_TOOLKIT}/lib64")
endif()
