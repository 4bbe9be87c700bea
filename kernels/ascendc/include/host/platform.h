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
        return strstr(chip_.name, "310p")   ? SocVersion::ASCEND310P
               : strstr(chip_.name, "310b") ? SocVersion::ASCEND310B
               : strstr(chip_.name, "910a") ? SocVersion::ASCEND910
               : strstr(chip_.name, "950")  ? SocVersion::ASCEND950
                                            : SocVersion::ASCEND910B;
    }
    uint32_t GetCoreNum() const {
        return chip_.cores;
    }
    uint32_t GetCoreNumAiv() const {
        return chip_.cores;
    }
    uint32_t GetCoreNumAic() const {
        return is_split() ? (chip_.cores + 1) / 2 : chip_.cores;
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
        return (is_split() ? 16 : 2) << 20;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        uint32_t ratio = cubes && cubes <= vectors ? vectors / cubes : 1;
        return (slices + ratio - 1) / ratio;
    }

  private:
    /* Two vector cores lie beside each Cube core. */
    bool is_split() const {
        return GetSocVersion() == SocVersion::ASCEND910B ||
               GetSocVersion() == SocVersion::ASCEND950;
    }

    tb_host_chip chip_;
};

} // namespace platform_ascendc

#endif
