/* The classes that make a TCubeTiling. They gather what they are told, and libtilebench decides. */
#ifndef TILEBENCH_ASCENDC_HOST_MATMUL_TILING_H
#define TILEBENCH_ASCENDC_HOST_MATMUL_TILING_H

#include "../tiling/platform/platform_ascendc.h"
#include "log.h"
#include "matmul_request.h"
#include "tiling_data.h"

#ifndef TILEBENCH_CHIP /* an operator's host library finds it in the process that loads it */
#pragma weak tb_host_tile_matmul
#endif

namespace AscendC::tiling {
struct TCubeTiling;
}

namespace optiling {
#define TB_TILING_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
TB_HOST_TILING_DATA(TCubeTiling, true) TB_CUBE_TILING_FIELDS(TB_TILING_FIELD) END_TILING_DATA_DEF
#undef TB_TILING_FIELD
} // namespace optiling

namespace matmul_tiling {

/* clang-format off */
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM,
    TSCM, MAX
};
enum class DataType : int32_t {
#define TB_HOST_ROW(name, number, bytes, type) DT_##name = (number),
    TB_HOST_DTYPES(TB_HOST_ROW)
#undef TB_HOST_ROW
    DT_UNDEFINED = 28, DT_BFLOAT16 = 33, DT_MAX
};
/* clang-format on */
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32 };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    int32_t mmConfigType = 1;
    bool enableL1CacheUB = false;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    MatrixTraverse traverse = MatrixTraverse::NOSET;
    bool enVecND2NZ = false;
};

class MatmulApiTilingBase {
  public:
    MatmulApiTilingBase() : MatmulApiTilingBase(tb_host::chip_at_hand) {
    }
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC &platform)
        : MatmulApiTilingBase(platform.tb_chip()) {
    }
    explicit MatmulApiTilingBase(const PlatformInfo &info) : MatmulApiTilingBase() {
        SetBufferSpace(int32_t(info.l1Size), int32_t(info.l0CSize), int32_t(info.ubSize));
    }

    int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool isTrans = false) {
        return describe(TB_AC_A, position, format, type, isTrans);
    }
    int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool isTrans = false) {
        return describe(TB_AC_B, position, format, type, isTrans);
    }
    int32_t SetCType(TPosition position, CubeFormat format, DataType type) {
        return describe(TB_AC_C, position, format, type, false);
    }
    int32_t SetBiasType(TPosition position, CubeFormat format, DataType type) {
        return describe(TB_AC_BIAS, position, format, type, false);
    }

    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb = 0) {
        return set(asked_.whole, {m, n, ka}) | set(asked_.whole_kb, kb);
    }
    int32_t SetShape(int32_t m, int32_t n, int32_t k) {
        return set(asked_.shape, {m, n, k});
    }
    int32_t EnableBias(bool isBias = false) {
        return set(asked_.has_bias, isBias);
    }
    int32_t SetBias(bool isBias = false) {
        return EnableBias(isBias);
    }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
        return (m > 0 && m % 16) || (n > 0 && n % 16) ? -1 : set(asked_.base, {m, n, k});
    }
    int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1,
                          int32_t minM = -1, int32_t minN = -1, int32_t minK = -1) {
        return set(asked_.most_base, {maxM, maxN, maxK}) |
               set(asked_.least_base, {minM, minN, minK});
    }
    int32_t SetTraverse(MatrixTraverse traverse) {
        return traverse > MatrixTraverse::FIRSTN ? -1 : set(asked_.order, int(traverse));
    }
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bias = -1) {
        return set(asked_.l1_bytes, l1) | set(asked_.l0c_bytes, l0c) | set(asked_.ub_bytes, ub) |
               set(asked_.bias_bytes, bias);
    }

    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return lay_out(offsetof(tb_ac_tiling, ALayoutInfoB), {b, s, n, g, d});
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return lay_out(offsetof(tb_ac_tiling, BLayoutInfoB), {b, s, n, g, d});
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return lay_out(offsetof(tb_ac_tiling, CLayoutInfoB), {b, s, n, g, d});
    }
    int32_t SetBatchNum(int32_t batches) {
        return set(made_.BatchNum, batches);
    }
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
        return SetALayout(batchA, m, 1, 1, k) | SetBLayout(batchB, n, 1, 1, k) |
               SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
    }

    /* These do not change our tiling. */
    int32_t SetDequantType(DequantType) {
        return 0;
    }
    int32_t SetMadType(MatrixMadType) {
        return 0;
    }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) {
        return 0;
    }
    void SetMatmulConfigParams(int32_t = 1, bool = false,
                               ScheduleType = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse = MatrixTraverse::NOSET, bool = false) {
    }
    void SetMatmulConfigParams(const MatmulConfigParams &) {
    }

    int64_t GetTiling(optiling::TCubeTiling &tiling) {
        return make(&tiling);
    }
    int64_t GetTiling(AscendC::tiling::TCubeTiling &tiling) {
        return make(&tiling);
    }
    int32_t GetBaseM() const {
        return made_.baseM;
    }
    int32_t GetBaseN() const {
        return made_.baseN;
    }
    int32_t GetBaseK() const {
        return made_.baseK;
    }

  protected:
    template <class T> static int32_t set(T &field, const T &value) {
        field = value;
        return 0;
    }

    tb_host_matmul asked_ = {};
    tb_ac_tiling made_ = {};

  private:
    explicit MatmulApiTilingBase(const tb_host_chip &chip) {
        asked_.chip = chip;
        asked_.cores = 1;
    }
    int32_t describe(int operand, TPosition at, CubeFormat format, DataType type, bool isTrans) {
        return set(asked_.operands[operand],
                   {true, isTrans, format == CubeFormat::NZ,
                    at >= TPosition::VECIN && at <= TPosition::VECCALC, int(type)});
    }
    int32_t lay_out(size_t offset, const int32_t (&extents)[5]) {
        memcpy(reinterpret_cast<char *>(&made_) + offset, extents, sizeof extents);
        return 0;
    }
    int64_t make(void *tiling) {
        char why_not[TB_HOST_COMPLAINT];
        if (!tb_host_tile_matmul(&asked_, &made_, why_not)) {
            TB_HOST_ERROR("", "%s", why_not);
            return -1;
        }
        memcpy(tiling, &made_, sizeof made_);
        if (tb_host::latest_matmul)
            *tb_host::latest_matmul = made_;
        return 0;
    }
};

struct MatmulApiTiling : MatmulApiTilingBase {
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
  public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t cores) {
        return cores < 1 ? -1 : set(asked_.cores, cores);
    }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
        return set(asked_.single, {m, n, k});
    }
    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1,
                           int32_t minM = -1, int32_t minN = -1, int32_t minK = -1) {
        return set(asked_.most_single, {maxM, maxN, maxK}) |
               set(asked_.least_single, {minM, minN, minK});
    }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) {
        return set(asked_.align, {m, n, k});
    }
    void EnableMultiCoreSplitK(bool maySplit) {
        asked_.may_split_k = maySplit;
    }
    void SetSplitK(bool maySplit) {
        asked_.may_split_k = maySplit;
    }

    int32_t GetSingleShape(int32_t &m, int32_t &n, int32_t &k) const {
        m = made_.singleCoreM, n = made_.singleCoreN, k = made_.singleCoreK;
        return made_.usedCoreNum ? 0 : -1;
    }
    int32_t GetCoreNum(int32_t &cores, int32_t &alongM, int32_t &alongN) const {
        if (!made_.usedCoreNum)
            return -1;
        cores = made_.usedCoreNum;
        alongM = ((asked_.shape.m > 0 ? asked_.shape.m : made_.M) - 1) / made_.singleCoreM + 1;
        alongN = ((asked_.shape.n > 0 ? asked_.shape.n : made_.N) - 1) / made_.singleCoreN + 1;
        return 0;
    }
};

struct BatchMatmulTiling : MatmulApiTilingBase {
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

} // namespace matmul_tiling

#endif
