#ifndef TILEBENCH_ASCENDC_PLATFORM_ASCENDC_H
#define TILEBENCH_ASCENDC_PLATFORM_ASCENDC_H

#include "../../host/platform.h"

/* For a program that `tilebench cxx` builds, which has no tiling context. */
#ifdef TILEBENCH_CORES
namespace platform_ascendc {

struct PlatformAscendCManager {
    static PlatformAscendC *GetInstance(const char * = nullptr) {
        static PlatformAscendC platform = [] {
            fe::PlatFormInfos infos = {};
            infos.chip.name = TILEBENCH_TARGET;
            infos.chip.cores = TILEBENCH_CORES;
            infos.chip.ub_bytes = TILEBENCH_UB_BYTES;
            infos.chip.l2_bytes = TILEBENCH_L2_BYTES;
            return PlatformAscendC(&infos);
        }();
        return &platform;
    }
};

} // namespace platform_ascendc
#endif

#endif
