/* The template arguments of a Matmul object: operands' types, configs and constant tilings. */
#ifndef TILEBENCH_DEVICE_MATMUL_CONFIG_H
#define TILEBENCH_DEVICE_MATMUL_CONFIG_H

#include "matmul_runtime.h"
#include "types.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255
};

/* Most of these only trim the vendor's code, and change nothing here. */
struct MatmulConfig {
    bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
    uint32_t basicM = 0, basicN = 0, basicK = 0;
    bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
    uint32_t stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0;
    bool enUnitFlag = true, isPerTensor = false, hasAntiQuantOffset = false;
    bool doIBShareNorm = false, doSpecialMDL = false, enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false;
    bool intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false;
    bool isPartialOutput = false, enableMixDualMaster = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false, isCO1Shared = false;
};

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                       bool = false, BatchMode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool = true, IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType = ScheduleType::INNER_PRODUCT, bool = true,
                                       bool enableMixDualMaster = false) {
    MatmulConfig c = {true, false, false, 0, 0, 0, intrinsicsLimit, batchLoop};
    c.iterateOrder = order;
    c.enableMixDualMaster = enableMixDualMaster;
    return c;
}
constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                    uint32_t doMTE2Preload = 0, bool = false, bool = false,
                                    bool = false, bool = false, bool = true, bool = true,
                                    bool = false, bool enableMixDualMaster = false, bool = false) {
    MatmulConfig c = {false, false, true, 0, 0, 0, intrinsicsLimit, batchLoop};
    c.doMTE2Preload = doMTE2Preload;
    c.enableMixDualMaster = enableMixDualMaster;
    return c;
}
template <typename... Rest> constexpr MatmulConfig GetSpecialMDLConfig(Rest... rest) {
    MatmulConfig c = GetMDLConfig(rest...);
    c.doMultiDataLoad = false;
    c.doSpecialMDL = true;
    return c;
}
constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k,
                                      bool intrinsicsLimit = false, bool batchLoop = false,
                                      BatchMode = BatchMode::BATCH_LESS_THAN_L1) {
    return {false, true, false, m, n, k, intrinsicsLimit, batchLoop};
}
constexpr MatmulConfig GetSpecialBasicConfig(uint32_t m, uint32_t n, uint32_t k, uint32_t singleM,
                                             uint32_t singleN, uint32_t singleK, uint32_t stepM,
                                             uint32_t stepN, bool intrinsicsLimit = false,
                                             bool batchLoop = false,
                                             BatchMode = BatchMode::BATCH_LESS_THAN_L1) {
    return {false, false, false, m,       n,       k,       intrinsicsLimit, batchLoop,
            false, true,  0,     singleM, singleN, singleK, stepM,           stepN};
}
constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool = false, BatchMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool = false, bool = true) {
    MatmulConfig c = {false, false, false, 0, 0, 0, intrinsicsLimit, batchLoop};
    c.doIBShareNorm = true;
    return c;
}

constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();
constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);
constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();

/* The arguments of GetMMConfig, each of which sets its part of a config. */
struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
    constexpr void tb_set(MatmulConfig &c) const {
        c.singleCoreM = singleCoreM, c.singleCoreN = singleCoreN, c.singleCoreK = singleCoreK;
        c.basicM = basicM, c.basicN = basicN, c.basicK = basicK;
    }
};
struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;
    constexpr void tb_set(MatmulConfig &c) const {
        c.isPerTensor = isPerTensor, c.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};
struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    constexpr void tb_set(MatmulConfig &c) const {
        c.isNBatch = isNBatch, c.batchMode = batchMode, c.isBiasBatch = isBiasBatch;
    }
};
struct MatmulBiasParams {
    bool enableSetBias = true;
    constexpr void tb_set(MatmulConfig &c) const {
        c.enableSetBias = enableSetBias;
    }
};
struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse, isPartialOutput, isA2B2Shared, isEnableChannelSplit;
    bool enableKdimReorderLoad;
    constexpr void tb_set(MatmulConfig &c) const {
        c.intrinsicsCheck = intrinsicsCheck, c.doMTE2Preload = doMTE2Preload;
        c.iterateOrder = iterateOrder, c.isPartialOutput = isPartialOutput;
        c.isEnableChannelSplit = isEnableChannelSplit;
    }
};

template <MatmulConfigMode mode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params &...params) {
    MatmulConfig c = mode == MatmulConfigMode::CONFIG_NORM      ? CFG_NORM
                     : mode == MatmulConfigMode::CONFIG_MDL     ? CFG_MDL
                     : mode == MatmulConfigMode::CONFIG_IBSHARE ? CFG_IBSHARE_NORM
                                                                : GetSpecialMDLConfig();
    (params.tb_set(c), ...);
    return c;
}

struct MatmulApiStaticTiling {
#define TB_TILING_FIELD(name) int32_t name = -1;
    TB_CUBE_TILING_FIELDS(TB_TILING_FIELD)
#undef TB_TILING_FIELD
    MatmulConfig cfg = CFG_NORM;
};

namespace tilebench {

constexpr MatmulApiStaticTiling constants_of(const MatmulApiStaticTiling &tiling) {
    return tiling;
}
constexpr MatmulApiStaticTiling constants_of(const MatmulConfig &c) {
    MatmulApiStaticTiling t;
    t.cfg = c;
    if (c.basicM && c.basicN && c.basicK)
        t.baseM = int32_t(c.basicM), t.baseN = int32_t(c.basicN), t.baseK = int32_t(c.basicK);
    if (c.singleCoreM && c.singleCoreN && c.singleCoreK) {
        t.singleCoreM = int32_t(c.singleCoreM), t.singleCoreN = int32_t(c.singleCoreN);
        t.singleCoreK = int32_t(c.singleCoreK);
    }
    return t;
}

} // namespace tilebench

namespace AscendC {

using ::CubeFormat;
using ::LayoutMode;

template <TPosition POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION;
    static constexpr CubeFormat format = FORMAT;
    static constexpr bool isTrans = ISTRANS, ibShare = IBSHARE;
    static constexpr LayoutMode layout = LAYOUT;
};

/* Two of each block where they fit, and as many steps along K as L1 holds twice, up to four. */
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig &config,
                                                   int32_t l1Bytes = 512 * 1024 - 256) {
    constexpr int32_t L0_BYTES = 64 * 1024;
    MatmulApiStaticTiling t = tilebench::constants_of(config);
    if (t.baseM < 0)
        return t;
    int32_t a = t.baseM * t.baseK * int32_t(sizeof(typename A::T));
    int32_t b = t.baseN * t.baseK * int32_t(sizeof(typename B::T)), steps = 4;
    while (steps > 1 && 2 * steps * (a + b) + 4 * t.baseN > l1Bytes)
        steps /= 2;
    t.stepM = t.stepN = t.dbL0C = 1;
    t.stepKa = t.stepKb = steps;
    t.depthA1 = t.depthB1 = 2 * steps;
    t.dbL0A = 1 + (2 * a <= L0_BYTES);
    t.dbL0B = 1 + (2 * b <= L0_BYTES);
    t.isBias = config.enableSetBias;
    t.iterateOrder = config.iterateOrder == IterateOrder::ORDER_N;
    return t;
}

template <auto CopyOut = nullptr, auto CopyA = nullptr, auto CopyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr bool tb_calls_back =
        CopyOut != nullptr || CopyA != nullptr || CopyB != nullptr;
};

} // namespace AscendC

#endif
