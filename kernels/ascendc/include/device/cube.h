/* The Cube's basic calls. */
#ifndef TILEBENCH_DEVICE_CUBE_H
#define TILEBENCH_DEVICE_CUBE_H

#include "copies.h"
#include "cube_params.h"
#include "operands.h"

namespace tilebench {

/* What a kernel sets ahead of its calls. */
struct CubeSettings {
    struct {
        uint16_t height, width;
        uint8_t pads[4];
    } images[2];
    tb_ac_scalar pad_value;
    bool hf32, hf32_ties_go_away;
    uint16_t matrices, source_matrix_step, matrix_step;
    uint64_t scale;
    tb_ac_local scales;
};

inline CubeSettings &cube_settings() {
    static const CubeSettings first = {};
    return *static_cast<CubeSettings *>(tb_ac_block_local(&first, sizeof first));
}

template <typename T> tb_ac_either either(const AscendC::LocalTensor<T> &tensor) {
    return {tensor.local, {}, false};
}
template <typename T> tb_ac_either either(const AscendC::GlobalTensor<T> &tensor) {
    return {{}, tensor.global, true};
}

template <typename To, typename From>
tb_ac_sums sums_of(const AscendC::FixpipeParamsV220 &p, bool keeps_nz, tb_ac_local scales) {
    return {type_of<To>(),
            type_of<From>(),
            keeps_nz ? 1 : p.ndNum,
            p.mSize,
            p.nSize,
            p.srcStride,
            p.srcNdStride * 1024,
            keeps_nz,
            p.isChannelSplit,
            keeps_nz ? p.dstStride * INT64_C(32) : bytes_of<To>(p.dstStride),
            bytes_of<To>(p.dstNdStride),
            p.quantPre,
            p.deqScalar,
            scales,
            p.reluEn,
            p.unitFlag};
}

template <typename C, typename A, typename B>
void multiply(Site at, const LocalTensor<C> &c, const LocalTensor<A> &a, const LocalTensor<B> &b,
              tb_ac_local bias, const AscendC::MmadParams &p) {
    constexpr bool is_f32 = type_of<A>() == TB_AC_F32;
    if (p.enSsparse || p.enWinogradA || p.enWinogradB)
        tb_ac_lack(at(TB_AC_Mmad), "sparse and Winograd products");
    tb_ac_product product = {};
    product.c = Operand(c).tensor, product.a = Operand(a).tensor, product.b = Operand(b).tensor;
    product.bias = bias;
    product.m = p.m, product.n = p.n, product.k = p.k;
    product.start = p.cmatrixInitVal && !p.isBias ? product.TB_AC_FROM_ZERO
                    : bias.buffer                 ? product.TB_AC_FROM_BIAS
                                                  : product.TB_AC_FROM_SUMS;
    product.unit_flag = p.unitFlag;
    product.a_is_row = p.m == 1 && !p.disableGemv;
    product.pads_k_to_16 = is_f32 && p.kDirectionAlign;
    product.hf32 = is_f32 && cube_settings().hf32;
    product.hf32_ties_go_away = product.hf32 && cube_settings().hf32_ties_go_away;
    tb_ac_mmad(at(TB_AC_Mmad), &product);
}

} // namespace tilebench

namespace AscendC {

/* Copies that change the layout. */

template <typename T, bool smallC0 = false>
void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const Nd2NzParams &p,
              TB_AC_HERE) {
    static_assert(!smallC0, "tilebench lacks NZ with a small C0");
    using namespace tilebench;
    tb_ac_nz_copy copy = {type_of<T>(),
                          p.ndNum,
                          p.nValue,
                          bytes_of<T>(p.dValue),
                          bytes_of<T>(p.srcNdMatrixStride),
                          bytes_of<T>(p.srcDValue),
                          bytes_of<T>(p.dstNzMatrixStride),
                          p.dstNzNStride * 32,
                          p.dstNzC0Stride * 32};
    tb_ac_copy_to_nz(at(TB_AC_DataCopy), dst.local, src.global, &copy);
}

/* A band has 16 columns here, whatever the type, and takes one copy. */
template <typename T>
void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const Nz2NdParamsFull &p,
              TB_AC_HERE) {
    using namespace tilebench;
    for (int64_t matrix = 0; matrix < p.ndNum; matrix++)
        for (int64_t column = 0; column < p.dValue; column += BLOCK_CUBE) {
            tb_ac_copy band = {};
            band.type = type_of<T>();
            band.bursts = p.nValue;
            band.length = bytes_of<T>(BLOCK_CUBE);
            band.destination_gap = bytes_of<T>(p.dstDStride - BLOCK_CUBE);
            copy(at(TB_AC_DataCopy), dst[matrix * p.dstNdMatrixStride + column].global,
                 src[matrix * p.srcNdMatrixStride * CUBE_MAX_SIZE + column * p.srcNStride].local,
                 band);
        }
}

/* A bias that widens. */
template <typename T, typename U, tilebench::If<!std::is_same<T, U>::value> = 0>
void DataCopy(const LocalTensor<T> &dst, const LocalTensor<U> &src, const DataCopyParams &p,
              TB_AC_HERE) {
    tb_ac_copy copy = tilebench::bursts<U>(p, 32, 32, 32);
    tb_ac_copy_to_table(at(TB_AC_DataCopy), dst.local, tilebench::type_of<T>(), src.local, &copy);
}

/* Loads. */

template <typename T, template <typename> class Source>
void LoadData(const LocalTensor<T> &dst, const Source<T> &src, const LoadData2DParams &p,
              TB_AC_HERE) {
    tb_ac_fractals load = {tilebench::type_of<T>(),
                           p.startIndex,
                           p.repeatTimes,
                           p.addrMode ? -p.srcStride : p.srcStride,
                           1 + p.dstGap,
                           p.ifTranspose,
                           1};
    tb_ac_load(at(TB_AC_LoadData), dst.local, tilebench::either(src), &load);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T> &dst, const LocalTensor<T> &src,
                           const LoadData2dTransposeParams &p, TB_AC_HERE) {
    constexpr int64_t square = tilebench::type_of<T>() == TB_AC_I4 ? 4 : sizeof(T) == 2 ? 1 : 2;
    tb_ac_fractals load = {tilebench::type_of<T>(),
                           p.startIndex * square,
                           p.repeatTimes,
                           (p.addrMode ? -p.srcStride : p.srcStride) * square,
                           1 + p.dstGap,
                           square,
                           1 + p.dstFracGap};
    tb_ac_load(at(TB_AC_LoadDataWithTranspose), dst.local, tilebench::either(src), &load);
}

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t *pads, FmatrixMode which) {
    tilebench::cube_settings().images[int(which)] = {
        height, width, {pads[0], pads[1], pads[2], pads[3]}};
}
template <typename T> void SetLoadDataPaddingValue(T value) {
    tilebench::cube_settings().pad_value = tilebench::scalar_of<T>(value);
}
inline void SetLoadDataBoundary(uint32_t boundary, TB_AC_HERE) {
    if (boundary)
        tb_ac_lack(at(TB_AC_NO_CALL), "loads that wrap at a boundary");
}

template <typename T, const IsResetLoad3dConfig &config = IS_RESER_LOAD3D_DEFAULT_CONFIG,
          typename U = T>
void LoadData(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LoadData3DParamsV2<U> &p,
              TB_AC_HERE) {
    if (config.isSetFMatrix)
        SetFmatrix(p.l1H, p.l1W, p.padList, FmatrixMode(p.fMatrixCtrl));
    if (config.isSetPadding)
        SetLoadDataPaddingValue(p.padValue);
    const auto &set = tilebench::cube_settings().images[p.fMatrixCtrl];
    tb_ac_image image = {tilebench::type_of<T>(),
                         {set.height, set.pads[2], set.pads[3], p.filterH + 256 * p.filterSizeH,
                          p.strideH, p.dilationFilterH},
                         {set.width, set.pads[0], set.pads[1], p.filterW + 256 * p.filterSizeW,
                          p.strideW, p.dilationFilterW},
                         p.channelSize,
                         p.mStartPt,
                         p.mExtension,
                         p.kStartPt,
                         p.kExtension,
                         p.enTranspose,
                         tilebench::cube_settings().pad_value};
    tb_ac_load_image(at(TB_AC_LoadData), dst.local, src.local, &image);
}

template <typename T>
void LoadData(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LoadData3DParamsV2Pro &p,
              TB_AC_HERE) {
    static constexpr IsResetLoad3dConfig as_set = {false, false};
    const uint8_t unused[4] = {};
    uint64_t e = p.extConfig, f = p.filterConfig;
    LoadData<T, as_set>(dst, src,
                        LoadData3DParamsV2<T>(unused, 0, 0, p.channelSize, e, e >> 16, e >> 32,
                                              e >> 48, f, f >> 8, f >> 16, f >> 24, f >> 32,
                                              f >> 40, p.enTranspose, p.enSmallK, {}, p.filterSizeW,
                                              p.filterSizeH, p.fMatrixCtrl),
                        at);
}

template <typename T, typename U = T>
void InitConstValue(const LocalTensor<T> &dst, const InitConstValueParams<U> &p, TB_AC_HERE) {
    tb_ac_copy fill = {};
    fill.bursts = p.repeatTimes, fill.length = p.blockNum, fill.destination_gap = p.dstGap;
    fill.type = tilebench::type_of<U>();
    fill.pad_value = tilebench::scalar_of<U>(p.initValue);
    tb_ac_fill(at(TB_AC_InitConstValue), dst.local, &fill);
}
template <typename T, typename U = T>
void Fill(const LocalTensor<T> &dst, const InitConstValueParams<U> &p, TB_AC_HERE) {
    InitConstValue(dst, p, at);
}

/* Products. */

template <typename C, typename A, typename B>
void Mmad(const LocalTensor<C> &c, const LocalTensor<A> &a, const LocalTensor<B> &b,
          const MmadParams &p, TB_AC_HERE) {
    tilebench::multiply(
        at, c, a, b, p.cmatrixSource ? tb_ac_place(at(TB_AC_Mmad), TB_BIAS, 0, 0) : tb_ac_local{},
        p);
}
template <typename C, typename A, typename B, typename Bias>
void Mmad(const LocalTensor<C> &c, const LocalTensor<A> &a, const LocalTensor<B> &b,
          const LocalTensor<Bias> &bias, const MmadParams &p, TB_AC_HERE) {
    tilebench::multiply(at, c, a, b, bias.position == TPosition::CO1 ? tb_ac_local{} : bias.local,
                        p);
}

template <typename Mode> void SetHF32Mode(Mode mode) {
    tilebench::cube_settings().hf32 = bool(mode);
}
template <typename Mode> void SetHF32TransMode(Mode mode) {
    tilebench::cube_settings().hf32_ties_go_away = bool(mode);
}
/* These choose the order in which fractals are made, and not their places. */
inline void SetMMLayoutTransform(bool) {
}
inline void SetMMRowMajor() {
}
inline void SetMMColumnMajor() {
}

template <typename T, typename U>
void BroadCastVecToMM(const LocalTensor<T> &dst, const LocalTensor<U> &src, int32_t bursts,
                      uint8_t length, uint8_t srcGap, uint8_t dstGap, TB_AC_HERE) {
    static_assert(sizeof(T) == 4 && sizeof(U) == 4, "tilebench lacks sums in f16");
    tb_ac_copy copy = {};
    copy.bursts = bursts, copy.length = length;
    copy.source_gap = srcGap, copy.destination_gap = dstGap;
    copy.type = tilebench::type_of<U>();
    tb_ac_spread_to_sums(at(TB_AC_BroadCastVecToMM), dst.local, src.local, &copy);
}

/* Sums on their way out. */

inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t sourceStep, uint16_t step) {
    tilebench::CubeSettings &s = tilebench::cube_settings();
    s.matrices = matrices, s.source_matrix_step = sourceStep, s.matrix_step = step;
}
inline void SetFixpipePreQuantFlag(uint64_t scale) {
    tilebench::cube_settings().scale = scale;
}
template <typename T, bool isForRelu = false>
void SetFixPipeConfig(const LocalTensor<T> &scales, bool = false) {
    static_assert(!isForRelu, "tilebench lacks a ReLU with a slope for each column");
    tilebench::cube_settings().scales = scales.local;
}

template <typename To, typename From, const FixpipeConfig &config = CFG_ROW_MAJOR,
          template <typename> class Destination, typename Scale>
void Fixpipe(const Destination<To> &dst, const LocalTensor<From> &src,
             const LocalTensor<Scale> &scales, const FixpipeParamsV220 &p, TB_AC_HERE) {
    tb_ac_sums sums = tilebench::sums_of<To, From>(p, config.format == CO2Layout::NZ, scales.local);
    tb_ac_fixpipe(at(TB_AC_Fixpipe), tilebench::either(dst), src.local, &sums);
}
template <typename To, typename From, const FixpipeConfig &config = CFG_ROW_MAJOR,
          template <typename> class Destination>
void Fixpipe(const Destination<To> &dst, const LocalTensor<From> &src, const FixpipeParamsV220 &p,
             TB_AC_HERE) {
    Fixpipe<To, From, config>(dst, src, LocalTensor<uint64_t>(tilebench::cube_settings().scales), p,
                              at);
}

template <typename To, typename From, template <typename> class Destination, typename T>
void Fixpipe(const Destination<To> &dst, const LocalTensor<From> &src, const FixpipeParams<T> &p,
             TB_AC_HERE) {
    const auto &nd = p.nz2ndParams;
    uint16_t rows = p.burstLen * 32 / (BLOCK_CUBE * sizeof(From));
    FixpipeParamsV220 same(nd.nz2ndEn ? nd.originalNSize : p.cburstNum * BLOCK_CUBE, rows,
                           rows + p.srcStride,
                           p.dstStride + (nd.nz2ndEn ? 0 : p.burstLen * sizeof(To) / sizeof(From)),
                           p.reluEn, p.quantParams.quantPre, p.quantParams.deqScalar, nd.ndNum,
                           nd.srcNdStride, nd.dstNdStride, p.unitFlag);
    nd.nz2ndEn ? Fixpipe(dst, src, same, at) : Fixpipe<To, From, CFG_NZ>(dst, src, same, at);
}

template <typename To, typename From, template <typename> class Destination>
void DataCopy(const Destination<To> &dst, const LocalTensor<From> &src,
              const DataCopyCO12DstParams &p, TB_AC_HERE) {
    if (p.reluPre > 1)
        tb_ac_lack(at(TB_AC_DataCopy), "a ReLU with a slope");
    const tilebench::CubeSettings &s = tilebench::cube_settings();
    FixpipeParamsV220 same(p.nSize, p.mSize, p.srcStride, p.dstStride, p.reluPre, p.quantPre,
                           s.scale, s.matrices, s.source_matrix_step, s.matrix_step, p.unitFlag);
    same.isChannelSplit = p.channelSplit;
    tb_ac_sums sums = tilebench::sums_of<To, From>(same, !p.nz2ndEn, s.scales);
    tb_ac_fixpipe(at(TB_AC_DataCopy), tilebench::either(dst), src.local, &sums);
}

/* From CO1 to CO2, on a chip without a fixpipe. Lengths count fractals. */
template <typename To, typename From>
void DataCopy(const LocalTensor<To> &dst, const LocalTensor<From> &src, const DataCopyParams &p,
              const DataCopyEnhancedParams &how, TB_AC_HERE) {
    using namespace tilebench;
    if (src.position != TPosition::CO1)
        return DataCopy(dst, src, p, at);
    if (how.deqScale > DEQ || how.blockMode != BlockMode::BLOCK_MODE_MATRIX)
        tb_ac_lack(at(TB_AC_DataCopy), "this mode of a copy from CO1");
    QuantMode_t mode = how.deqScale ? DEQF16 : std::is_same<To, From>::value ? NoQuant : F322F16;
    tb_ac_sums sums = sums_of<To, From>(
        FixpipeParamsV220(BLOCK_CUBE, BLOCK_CUBE * p.blockLen, 0, BLOCK_CUBE, how.isRelu, mode,
                          how.deqValue, p.blockCount, p.blockLen + p.srcStride),
        false, {});
    sums.matrix_step = sums.rows * sums.step + p.dstStride * 32;
    tb_ac_fixpipe(at(TB_AC_DataCopy), either(dst), src.local, &sums);
}
template <typename T>
void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src, const DataCopyParams &p,
              const DataCopyEnhancedParams &, TB_AC_HERE) {
    DataCopy(dst, src, p, at);
}
template <typename T>
void DataCopy(const GlobalTensor<T> &dst, const LocalTensor<T> &src, const DataCopyParams &p,
              const DataCopyEnhancedParams &, TB_AC_HERE) {
    DataCopy(dst, src, p, at);
}

} // namespace AscendC

#endif
