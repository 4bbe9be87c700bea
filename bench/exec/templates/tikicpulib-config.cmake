# CPU debug mode: tikicpulib::CHIP.
get_filename_component(TILEBENCH_HERE "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${TILEBENCH_HERE}/../launcher.cmake")
foreach(chip IN ITEMS ${SOC_VERSION} ${ASCEND_PRODUCT_TYPE} ascend910 ascend310p ascend910B1
                      Ascend910A Ascend310P1 Ascend310P3 Ascend310B1 Ascend910B1)
    if(NOT TARGET tikicpulib::${chip})
        add_library(tikicpulib::${chip} INTERFACE IMPORTED GLOBAL)
        target_link_libraries(tikicpulib::${chip} INTERFACE host_intf_pub)
        target_compile_definitions(tikicpulib::${chip} INTERFACE ASCENDC_CPU_DEBUG=1 __CCE_KT_TEST__=1)
    endif()
endforeach()
