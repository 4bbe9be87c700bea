/* The host's half of the high-level calls. */
#ifndef TILEBENCH_ASCENDC_TILING_API_H
#define TILEBENCH_ASCENDC_TILING_API_H

#include "../device/calls.h"
#include "../host/library_tilings.h"
#include "../host/matmul_tiling.h"
#include "../host/op_def.h"
#include "platform/platform_ascendc.h"

namespace optiling {
#define TB_TILING_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define TB_TILING(name, fields) TB_HOST_TILING_DATA(name, true) fields END_TILING_DATA_DEF
TB_LIBRARY_TILINGS(TB_TILING, TB_TILING_FIELD)
#undef TB_TILING
#undef TB_TILING_FIELD
} // namespace optiling

namespace AscendC {

/* A program may also have the kernel's, which AscendC::TOTAL_VEC_LOCAL_SIZE then names. */
namespace tb_host_side {
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
}
using namespace tb_host_side;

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
TB_SCRATCH(Tan) TB_SCRATCH(Tanh) TB_SCRATCH(Trunc) TB_SCRATCH(Log2) TB_SCRATCH(Log10)
TB_SCRATCH(Lgamma) TB_SCRATCH(Digamma) TB_SCRATCH(Fmod) TB_SCRATCH(Hypot) TB_SCRATCH(Xor)
TB_SCRATCH(GeGLU) TB_SCRATCH(ReGlu) TB_SCRATCH(LayerNorm)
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

inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC &, const ge::Shape &shape,
                                  uint32_t type_size, bool, uint32_t &most, uint32_t &least) {
    tb_scratch(shape, type_size, most, least);
}

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape &shape, uint32_t type_size, uint32_t &most,
                                   uint32_t &least, bool) {
    tb_scratch(shape, type_size, most, least);
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape &shape, uint32_t type_size, uint32_t &most,
                                    uint32_t &least, bool = false) {
    return tb_scratch(shape, type_size, most, least), true;
}

inline void GetMeanMaxMinTmpSize(uint32_t count, uint32_t type_size, uint32_t, bool, uint32_t &most,
                                 uint32_t &least) {
    GetSumMaxMinTmpSize(count, type_size, false, most, least);
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape &shape, uint32_t type_size, bool, bool,
                                   uint32_t &most, uint32_t &least) {
    tb_scratch(shape, type_size, most, least);
}

inline constexpr auto &GetPadMaxMinTmpSize = GetGeluMaxMinTmpSize;
inline constexpr auto &GetAscendQuantMaxMinTmpSize = GetGeluMaxMinTmpSize;
inline constexpr auto &GetAscendDequantMaxMinTmpSize = GetGeluMaxMinTmpSize;

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC &, int32_t inner, int32_t,
                                 bool, bool, TopKMode, bool, uint32_t type_size, uint32_t &most,
                                 uint32_t &least) {
    return GetSumMaxMinTmpSize(inner, type_size, false, most, least), true;
}

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC &, uint32_t count,
                               uint32_t) {
    return 8 * count;
}

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC &, uint32_t, uint32_t) {
    return 0;
}

enum class ReducePattern { AR, RA };

#define TB_REDUCE_SCRATCH(Name)                                                                    \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape &shape, ge::DataType dtype,               \
                                         ReducePattern, bool, bool, uint32_t &most,                \
                                         uint32_t &least) {                                        \
        tb_scratch(shape, ge::GetSizeByDataType(dtype), most, least);                              \
    }
TB_REDUCE_SCRATCH(ReduceSum)
TB_REDUCE_SCRATCH(ReduceMax)
TB_REDUCE_SCRATCH(ReduceMin)
TB_REDUCE_SCRATCH(ReduceMean)
TB_REDUCE_SCRATCH(ReduceProd)
TB_REDUCE_SCRATCH(ReduceAny)
TB_REDUCE_SCRATCH(ReduceAll)
#undef TB_REDUCE_SCRATCH

#define TB_ONE_SIZE(Name, which)                                                                   \
    inline uint32_t Get##Name##TmpSize(const ge::Shape &shape, uint32_t type_size, bool = false,   \
                                       bool = false) {                                             \
        uint32_t most, least;                                                                      \
        return tb_scratch(shape, type_size, most, least), which;                                   \
    }
TB_ONE_SIZE(SoftMaxMax, most)
TB_ONE_SIZE(SoftMaxMin, least)
TB_ONE_SIZE(SoftMaxGradMax, most)
TB_ONE_SIZE(SoftMaxGradMin, least)
TB_ONE_SIZE(GeluMax, most)
TB_ONE_SIZE(GeluMin, least)
#undef TB_ONE_SIZE

inline void SoftMaxTilingFunc(const ge::Shape &shape, uint32_t, uint32_t,
                              optiling::SoftMaxTiling &tiling) {
    tiling.set_srcK(shape.GetDim(shape.GetDimNum() - 1));
    tiling.set_srcSize(shape.GetShapeSize());
    tiling.set_srcM(tiling.get_srcK() ? tiling.get_srcSize() / tiling.get_srcK() : 0);
}

inline void SoftMaxGradTilingFunc(const ge::Shape &shape, uint32_t, uint32_t,
                                  optiling::SoftMaxTiling &tiling, bool = false) {
    SoftMaxTilingFunc(shape, 0, 0, tiling);
}

template <class Tiling> void tb_set_norm(Tiling &tiling, const ge::Shape &shape, int64_t real) {
    tiling.set_bLength(shape.GetDim(0));
    tiling.set_sLength(shape.GetDim(1));
    tiling.set_hLength(shape.GetDim(2));
    tiling.set_originalHLength(real);
}

/* The shape is B, S and H, and then the real H if rows are padded. */
inline void GetLayerNormNDTilingInfo(const ge::Shape &shape, uint32_t, uint32_t, bool,
                                     optiling::LayerNormTiling &tiling) {
    tb_set_norm(tiling, shape, shape.GetDim(shape.GetDimNum() - 1));
}
inline constexpr auto &GetLayerNormNDTillingInfo = GetLayerNormNDTilingInfo;

inline bool GetRmsNormTilingInfo(const ge::Shape &shape, const ge::Shape &real, uint32_t, uint32_t,
                                 optiling::RmsNormTiling &tiling, bool = false) {
    return tb_set_norm(tiling, shape, real.GetDim(2)), true;
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC &, int32_t inner, int32_t,
                           int32_t k, uint32_t, bool, TopKMode, bool,
                           optiling::TopkTiling &tiling) {
    tiling.set_tmpLocalSize(inner);
    return k <= inner;
}

inline void PadTilingFunc(const ge::Shape &shape, const ge::Shape &real, uint32_t, uint32_t,
                          optiling::PadTiling &tiling) {
    tiling.set_srcHeight(shape.GetDim(0));
    tiling.set_srcWidth(shape.GetDim(1));
    tiling.set_srcOriWidth(real.GetDim(1));
}

inline void UnPadTilingFunc(const ge::Shape &shape, uint32_t, uint32_t,
                            optiling::UnPadTiling &tiling) {
    tiling.set_srcHeight(shape.GetDim(0));
    tiling.set_srcWidth(shape.GetDim(1));
}

} // namespace AscendC

#endif
