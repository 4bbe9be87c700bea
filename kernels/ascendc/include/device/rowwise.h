/* The high-level calls on rows. Of a tiling, ours need only the extents. */
#ifndef TILEBENCH_DEVICE_ROWWISE_H
#define TILEBENCH_DEVICE_ROWWISE_H

#include "../host/library_tilings.h"
#include "compound.h"
#include "copies.h"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

} // namespace AscendC

namespace tilebench {

template <typename T>
tb_ac_rows rows_of(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t rows,
                   int64_t columns, int64_t pitch) {
    return {type_of<T>(), rows, columns, {dst.local, pitch, 1}, {src.local, pitch, 1}};
}

/* Without a shape, that of the source applies, or else that of the tiling. */
template <typename T, typename Tiling>
tb_ac_rows softmax_rows(const LocalTensor<T> &dst, const LocalTensor<T> &src, const Tiling &tiling,
                        const AscendC::SoftMaxShapeInfo &shape) {
    if (shape.srcK)
        return rows_of(dst, src, shape.oriSrcM, shape.oriSrcK, shape.srcK);
    AscendC::ShapeInfo own = src.GetShapeInfo();
    uint32_t pitch = own.shapeDim ? own.shape[own.shapeDim - 1] : 0;
    if (!pitch || !own.originalShapeDim)
        return rows_of(dst, src, tiling.srcM, tiling.srcK, tiling.srcK);
    return rows_of(dst, src, GetShapeSize(own) / pitch, own.originalShape[own.originalShapeDim - 1],
                   pitch);
}

inline void fold_rows(tb_ac_site site, const tb_ac_rows *rows) {
    run(tb_ac_by_rows, site, {*rows}, rows->tmp);
}

template <typename T, typename Tiling>
tb_ac_rows norm_rows(const LocalTensor<T> &dst, const LocalTensor<T> &src, const Tiling &t) {
    return rows_of(dst, src, int64_t(t.bLength) * t.sLength, t.originalHLength, t.hLength);
}

} // namespace tilebench

namespace AscendC {

template <typename T, auto... options, typename Tiling, typename = decltype(Tiling::srcK)>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &sum, const LocalTensor<T> &max,
             const LocalTensor<T> &src, const tilebench::Scratch &tmp, const Tiling &tiling,
             const SoftMaxShapeInfo &shape = {}, TB_AC_HERE) {
    tilebench::run(tb_ac_softmax, at(TB_AC_SoftMax),
                   tilebench::softmax_rows(dst, src, tiling, shape), sum.local, max.local,
                   tmp.local);
}
template <typename T, auto... options, typename Tiling, typename = decltype(Tiling::srcK)>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &sum, const LocalTensor<T> &max,
             const LocalTensor<T> &src, const Tiling &tiling, const SoftMaxShapeInfo &shape = {},
             TB_AC_HERE) {
    SoftMax(dst, sum, max, src, tilebench::Scratch(), tiling, shape, at);
}
template <typename T, auto... options, typename Tiling, typename = decltype(Tiling::srcK)>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const Tiling &tiling,
             const SoftMaxShapeInfo &shape = {}, TB_AC_HERE) {
    SoftMax(dst, LocalTensor<T>(), LocalTensor<T>(), src, tiling, shape, at);
}
template <typename T, auto... options, typename Tiling, typename = decltype(Tiling::srcK)>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &tmp,
             const Tiling &tiling, const SoftMaxShapeInfo &shape = {}, TB_AC_HERE) {
    SoftMax(dst, LocalTensor<T>(), LocalTensor<T>(), src, tmp, tiling, shape, at);
}

/* clang-format off */
TB_AC_MATRIX_REDUCE(ReduceProd, tilebench::fold_rows)
TB_AC_MATRIX_REDUCE(ReduceAny, tilebench::fold_rows)
TB_AC_MATRIX_REDUCE(ReduceAll, tilebench::fold_rows)

/* A call with and without a tmp tensor between two lists of parameters. */
#define TB_AC_WITH_OR_WITHOUT_TMP(Name, Template, Before, After, ...) \
    template <TB_AC_LIST Template> void Name(TB_AC_LIST Before, TB_AC_LIST After, TB_AC_HERE) { \
        const tilebench::Scratch tmp; \
        __VA_ARGS__; \
    } \
    template <TB_AC_LIST Template> \
    void Name(TB_AC_LIST Before, const tilebench::Scratch &tmp, TB_AC_LIST After, TB_AC_HERE) { \
        __VA_ARGS__; \
    }
#define TB_AC_BY_ROWS(Name, ...) tilebench::run(tb_ac_by_rows, at(TB_AC_##Name), {__VA_ARGS__}, tmp.local)
#define TB_AC_TILED(field) \
    (typename T, auto... options, typename Tiling, typename = decltype(Tiling::field))

TB_AC_WITH_OR_WITHOUT_TMP(SimpleSoftMax, TB_AC_TILED(srcK),
    (const LocalTensor<T> &dst, const LocalTensor<T> &sum, const LocalTensor<T> &max,
     const LocalTensor<T> &src),
    (const Tiling &tiling, const SoftMaxShapeInfo &shape = {}),
    TB_AC_BY_ROWS(SimpleSoftMax, tilebench::softmax_rows(dst, src, tiling, shape),
                  {sum.local, max.local}))

TB_AC_WITH_OR_WITHOUT_TMP(SoftmaxGrad, TB_AC_TILED(srcK),
    (const LocalTensor<T> &dst, const LocalTensor<T> &gradient, const LocalTensor<T> &src),
    (const Tiling &tiling, bool isFront = false, const SoftMaxShapeInfo &shape = {}),
    TB_AC_BY_ROWS(SoftmaxGrad, tilebench::softmax_rows(dst, src, tiling, shape), {gradient.local},
                  {}, 0, {isFront}))

TB_AC_WITH_OR_WITHOUT_TMP(SoftmaxGradFront, TB_AC_TILED(srcK),
    (const LocalTensor<T> &dst, const LocalTensor<T> &gradient, const LocalTensor<T> &src),
    (const Tiling &tiling, const SoftMaxShapeInfo &shape = {}),
    TB_AC_BY_ROWS(SoftmaxGradFront, tilebench::softmax_rows(dst, src, tiling, shape),
                  {gradient.local}, {}, 0, {true}))

TB_AC_WITH_OR_WITHOUT_TMP(LayerNorm, TB_AC_TILED(hLength),
    (const LocalTensor<T> &dst, const LocalTensor<T> &mean, const LocalTensor<T> &variance,
     const LocalTensor<T> &src, const LocalTensor<T> &gamma, const LocalTensor<T> &beta),
    (std::common_type_t<T> epsilon, const Tiling &tiling),
    TB_AC_BY_ROWS(LayerNorm, tilebench::norm_rows(dst, src, tiling), {gamma.local, beta.local},
                  {mean.local, variance.local}, tilebench::scalar_of<T>(epsilon)))

TB_AC_WITH_OR_WITHOUT_TMP(RmsNorm, TB_AC_TILED(hLength),
    (const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &gamma),
    (std::common_type_t<T> epsilon, const Tiling &tiling),
    TB_AC_BY_ROWS(RmsNorm, tilebench::norm_rows(dst, src, tiling), {gamma.local}, {},
                  tilebench::scalar_of<T>(epsilon)))

struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
};
struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

TB_AC_WITH_OR_WITHOUT_TMP(CumSum, (typename T, const CumSumConfig &config = defaultCumSumConfig),
    (const LocalTensor<T> &dst, const LocalTensor<T> &lastRow, const LocalTensor<T> &src),
    (const CumSumInfo &info),
    tb_ac_rows along = tilebench::rows_of(dst, src, info.outter, info.inner, info.inner);
    tb_ac_rows down = {along.type, info.inner, info.outter, {dst.local, 1, info.inner},
                       {src.local, 1, info.inner}};
    TB_AC_BY_ROWS(CumSum, config.isLastAxis ? along : down);
    if (config.outputLastRow)
        tilebench::run(tb_ac_spread, at(TB_AC_CumSum),
                       tilebench::rows_of(lastRow, dst[(info.outter - 1) * info.inner], 1,
                                          info.inner, 0)))

struct TopKInfo {
    int32_t outter = 1, inner = 0, n = 0;
};

/* In the normal mode, each row of a result is padded to whole blocks. */
TB_AC_WITH_OR_WITHOUT_TMP(TopK,
    (typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
     TopKMode mode = TopKMode::TOPK_NORMAL, typename Tiling),
    (const LocalTensor<T> &values, const LocalTensor<int32_t> &indices, const LocalTensor<T> &src,
     const LocalTensor<int32_t> &given, const LocalTensor<bool> &),
    (int32_t k, const Tiling &, const TopKInfo &info, bool isLargest = true),
    static_assert(!isHasfinish, "tilebench lacks TopK with isHasfinish");
    constexpr bool pads = mode == TopKMode::TOPK_NORMAL;
    int64_t block = pads ? 32 / sizeof(T) : 1, width = (k + block - 1) / block * block;
    TB_AC_BY_ROWS(TopK, {tilebench::type_of<T>(), info.outter, info.n, {values.local, width, 1},
                         {src.local, info.inner, 1}},
                  {isInitIndex ? given.local : tb_ac_local()}, {indices.local}, isLargest,
                  {width, pads ? (k + 7) / 8 * 8 : k, pads ? 0 : info.inner}))

/* Without a count, it takes all of the source. */
TB_AC_WITH_OR_WITHOUT_TMP(AscendQuant, (typename T, bool isReuseSource = false),
    (const LocalTensor<int8_t> &dst, const LocalTensor<T> &src),
    (float scale, float offset, int64_t count = -1),
    TB_AC_BY_ROWS(AscendQuant, {tilebench::type_of<T>(), 1, count < 0 ? src.GetSize() : count,
                                {dst.local, 0, 1}, {src.local, 0, 1}}, {}, {}, 0,
                  {tilebench::same_bits<int64_t>(scale), tilebench::same_bits<int64_t>(offset)}))

struct DequantParams {
    uint32_t m = 0, n = 0, calCount = 0;
};

/* The destination's rows are padded to whole blocks. */
TB_AC_WITH_OR_WITHOUT_TMP(AscendDequant, (typename T, typename S),
    (const LocalTensor<T> &dst, const LocalTensor<int32_t> &src, const LocalTensor<S> &scales),
    (const DequantParams &p),
    static_assert(!std::is_integral<S>::value, "tilebench lacks AscendDequant with packed scales");
    int64_t block = 32 / sizeof(T), pitch = (p.n + block - 1) / block * block;
    TB_AC_BY_ROWS(AscendDequant, {TB_AC_I32, p.m, p.calCount, {dst.local, pitch, 1},
                                  {src.local, p.n, 1}},
                  {scales.local}, {}, 0, {tilebench::type_of<T>(), tilebench::type_of<S>()}))

struct PadParams {
    PadParams() = default;
    constexpr PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value) {
    }
    uint16_t leftPad = 0, rightPad = 0;
    int32_t padValue = 0;
};

/* Rows of whole blocks keep their width. */
TB_AC_WITH_OR_WITHOUT_TMP(Pad, TB_AC_TILED(srcOriWidth),
    (const LocalTensor<T> &dst, const LocalTensor<T> &src, const PadParams &p), (const Tiling &t),
    tb_ac_rows rows = tilebench::rows_of(dst, src, t.srcHeight, t.srcOriWidth, t.srcWidth);
    rows.to.row_step += t.srcWidth * sizeof(T) % 32 ? p.leftPad + p.rightPad : 0;
    TB_AC_BY_ROWS(Pad, rows, {}, {}, tilebench::scalar_of<T>(p.padValue), {p.leftPad, p.rightPad}))
/* clang-format on */

} // namespace AscendC

#endif
