/* What a tiling function is told of the chip. */
#ifndef TILEBENCH_ASCENDC_HOST_PLATFORM_H
#define TILEBENCH_ASCENDC_HOST_PLATFORM_H

#include "types.h"

namespace fe {
struct PlatFormInfos {
    tb_host_chip chip;
};
} // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND910_93,
    ASCEND910_95,
    ASCEND950 = ASCEND910_95,
    RESERVED_VERSION = 99999
};

class PlatformAscendC {
  public:
    explicit PlatformAscendC(fe::PlatFormInfos *platform) : chip_(platform->chip) {
    }

    SocVersion GetSocVersion() const {
        return SocVersion(chip_.soc_version);
    }
    uint32_t GetCoreNum() const {
        return chip_.cores;
    }
    uint32_t GetCoreNumAiv() const {
        return chip_.cores;
    }
    uint32_t GetCoreNumAic() const {
        return chip_.split ? (chip_.cores + 1) / 2 : chip_.cores;
    }
    uint32_t GetCoreNumVector() const {
        return 0;
    }
    /* Memories that vector kernels do not use have no size. */
    void GetCoreMemSize(const CoreMemType &memory, uint64_t &bytes) const {
        bytes = memory == CoreMemType::UB   ? chip_.ub_bytes
                : memory == CoreMemType::L2 ? chip_.l2_bytes
                                            : 0;
    }
    uint32_t GetLibApiWorkSpaceSize() const {
        return chip_.system_workspace_bytes;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        uint32_t ratio = cubes && cubes <= vectors ? vectors / cubes : 1;
        return (slices + ratio - 1) / ratio;
    }

  private:
    tb_host_chip chip_;
};

} // namespace platform_ascendc

#endif
