/* What a tiling function is told of the chip. */
#ifndef TILEBENCH_ASCENDC_HOST_PLATFORM_H
#define TILEBENCH_ASCENDC_HOST_PLATFORM_H

#include "types.h"

namespace tb_host {

/* For a tiling class that is given no platform. */
#ifdef TILEBENCH_CHIP
inline tb_host_chip chip_at_hand = {TILEBENCH_CHIP};
#else
inline tb_host_chip chip_at_hand;
#endif
inline tb_ac_tiling *latest_matmul; /* gets each answer of GetTiling */

} // namespace tb_host

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

struct PlatFormInfos {
    uint32_t GetCoreNum() const {
        return chip.cores;
    }
    uint32_t GetCoreNumByType(const std::string &type) const {
        return chip.split && type == "AiCore" ? (chip.cores + 1) / 2 : chip.cores;
    }
    void GetLocalMemSize(const LocalMemType &memory, uint64_t &bytes) const {
        const int64_t sizes[int(LocalMemType::RESERVED) + 1] = {chip.l0a_bytes,
                                                                chip.l0b_bytes,
                                                                chip.l0c_bytes,
                                                                chip.l1_bytes,
                                                                chip.l2_bytes,
                                                                chip.ub_bytes,
                                                                0,
                                                                0,
                                                                chip.bias_bytes};
        bytes = sizes[int(memory)];
    }

    tb_host_chip chip;
};

} // namespace fe

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3113 = 3113,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_RESV = 0xFFFF
};

namespace platform_ascendc {

using CoreMemType = fe::LocalMemType;

enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND910_93,
    ASCEND910_95,
    ASCEND950 = ASCEND910_95,
    ASCEND910_55,
    KIRINX90,
    KIRIN9030,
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
    NpuArch GetCurNpuArch() const {
        constexpr int archs[] = {1001, 2201, 2002, 3002, 2201, 3510}; /* by SocVersion */
        return NpuArch(archs[chip_.soc_version]);
    }
    void GetCoreMemSize(const CoreMemType &memory, uint64_t &bytes) const {
        fe::PlatFormInfos{chip_}.GetLocalMemSize(memory, bytes);
    }
    uint32_t GetLibApiWorkSpaceSize() const {
        return chip_.system_workspace_bytes;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        uint32_t ratio = cubes && cubes <= vectors ? vectors / cubes : 1;
        return (slices + ratio - 1) / ratio;
    }
    const tb_host_chip &tb_chip() const {
        return chip_;
    }

  private:
    tb_host_chip chip_;
};

} // namespace platform_ascendc

#endif
