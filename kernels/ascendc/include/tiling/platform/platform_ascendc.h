#ifndef TILEBENCH_ASCENDC_PLATFORM_ASCENDC_H
#define TILEBENCH_ASCENDC_PLATFORM_ASCENDC_H

#include "../../host/platform.h"

/* For a program that `tilebench cxx` builds, which has no tiling context. */
#ifdef TILEBENCH_CHIP
namespace platform_ascendc {

struct PlatformAscendCManager {
    static PlatformAscendC *GetInstance(const char * = nullptr) {
        static fe::PlatFormInfos infos = {{TILEBENCH_CHIP}};
        static PlatformAscendC platform(&infos);
        return &platform;
    }
};

} // namespace platform_ascendc
#endif

#endif
