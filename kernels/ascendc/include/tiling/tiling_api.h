/* The host's half of the high-level calls. */
#ifndef TILEBENCH_ASCENDC_TILING_API_H
#define TILEBENCH_ASCENDC_TILING_API_H

#include "../device/calls.h"
#include "../host/library_tilings.h"
#include "../host/op_def.h"

namespace optiling {
#define TB_TILING_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define TB_TILING(name, fields) TB_HOST_TILING_DATA(name, true) fields END_TILING_DATA_DEF
TB_LIBRARY_TILINGS(TB_TILING, TB_TILING_FIELD)
#undef TB_TILING
#undef TB_TILING_FIELD
} // namespace optiling

namespace AscendC {

constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;

/* The least is what a checked launch asks for. The most is a stand-in: a copy of the operand. */
inline void tb_scratch(const ge::Shape &shape, uint32_t type_size, uint32_t &most,
                       uint32_t &least) {
    least = tb_ac_scratch_to_map(INT32_MAX);
    most = shape.GetShapeSize() * type_size > least ? shape.GetShapeSize() * type_size : least;
}

#define TB_SCRATCH(Name)                                                                           \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape &shape, uint32_t type_size, bool,         \
                                         uint32_t &most, uint32_t &least) {                        \
        tb_scratch(shape, type_size, most, least);                                                 \
    }
/* clang-format off */
TB_SCRATCH(Acos) TB_SCRATCH(Acosh) TB_SCRATCH(Asin) TB_SCRATCH(Asinh) TB_SCRATCH(Atan)
TB_SCRATCH(Atanh) TB_SCRATCH(Ceil) TB_SCRATCH(Clamp) TB_SCRATCH(Cos) TB_SCRATCH(Cosh)
TB_SCRATCH(Erf) TB_SCRATCH(Erfc) TB_SCRATCH(Exp) TB_SCRATCH(Floor) TB_SCRATCH(Frac)
TB_SCRATCH(Log) TB_SCRATCH(Sigmoid) TB_SCRATCH(Sign) TB_SCRATCH(Sin) TB_SCRATCH(Sinh)
TB_SCRATCH(Tan) TB_SCRATCH(Tanh) TB_SCRATCH(Trunc)
#undef TB_SCRATCH
    /* clang-format on */

    inline void GetGeluMaxMinTmpSize(const ge::Shape &shape, uint32_t type_size, uint32_t &most,
                                     uint32_t &least) {
    tb_scratch(shape, type_size, most, least);
}

inline void GetPowerMaxMinTmpSize(const ge::Shape &base, const ge::Shape &, bool,
                                  uint32_t type_size, bool, uint32_t &most, uint32_t &least) {
    tb_scratch(base, type_size, most, least);
}

inline void GetSumMaxMinTmpSize(uint32_t count, uint32_t type_size, bool, uint32_t &most,
                                uint32_t &least) {
    most = least = tb_ac_scratch_to_sum(count, type_size);
}

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC &, const ge::Shape &,
                                      const ge::Shape &result, uint32_t type_size, bool,
                                      uint32_t &most, uint32_t &least) {
    tb_scratch(result, type_size, most, least);
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC &, const ge::Shape &shape,
                                  uint32_t type_size, uint32_t &most, uint32_t &least) {
    tb_scratch(shape, type_size, most, least);
}

inline uint32_t GetSoftMaxMaxTmpSize(const ge::Shape &shape, uint32_t type_size, bool) {
    uint32_t most, least;
    return tb_scratch(shape, type_size, most, least), most;
}

inline uint32_t GetSoftMaxMinTmpSize(const ge::Shape &shape, uint32_t type_size, bool) {
    uint32_t most, least;
    return tb_scratch(shape, type_size, most, least), least;
}

inline void SoftMaxTilingFunc(const ge::Shape &shape, uint32_t, uint32_t,
                              optiling::SoftMaxTiling &tiling) {
    tiling.set_srcK(shape.GetDim(shape.GetDimNum() - 1));
    tiling.set_srcSize(shape.GetShapeSize());
    tiling.set_srcM(tiling.get_srcK() ? tiling.get_srcSize() / tiling.get_srcK() : 0);
}

inline void UnPadTilingFunc(const ge::Shape &shape, uint32_t, uint32_t,
                            optiling::UnPadTiling &tiling) {
    tiling.set_srcHeight(shape.GetDim(0));
    tiling.set_srcWidth(shape.GetDim(1));
}

} // namespace AscendC

#endif
