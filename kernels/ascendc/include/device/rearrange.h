/* The calls that move elements about: broadcasts, gathers, transposes and sorts. */
#ifndef TILEBENCH_DEVICE_REARRANGE_H
#define TILEBENCH_DEVICE_REARRANGE_H

#include "operands.h"

namespace AscendC {

struct BrcbRepeatParams {
    BrcbRepeatParams() = default;
    constexpr BrcbRepeatParams(uint16_t dstBlk, uint16_t dstRep)
        : dstBlkStride(dstBlk), dstRepStride(dstRep) {
    }
    uint16_t dstBlkStride = 1, dstRepStride = 8;
};
using GatherRepeatParams = BrcbRepeatParams;

template <typename T>
void Brcb(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t repeats,
          const BrcbRepeatParams &p, TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Brcb), {TB_AC_BY_SET_MASK, repeats},
                       {dst, p.dstBlkStride ? p.dstBlkStride : 1, p.dstRepStride}, src);
}

#define TB_AC_BROADCAST(Name)                                                                      \
    template <typename T, int32_t rank, int32_t axis, bool isReuseSource = false>                  \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t *dstShape,      \
              const uint32_t *srcShape, const LocalTensor<uint8_t> & = {}, TB_AC_HERE) {           \
        static_assert(rank == 1 || rank == 2, "tilebench lacks " #Name " above two dimensions");   \
        int64_t rows = rank == 2 ? dstShape[0] : 1, columns = dstShape[rank - 1];                  \
        int64_t width = srcShape[rank - 1];                                                        \
        tb_ac_matrix from = {src.local, rank == 2 && srcShape[0] > 1 ? width : 0, width > 1};      \
        tilebench::run(tb_ac_spread, at(TB_AC_##Name),                                             \
                       {tilebench::type_of<T>(), rows, columns, {dst.local, columns, 1}, from});   \
    }
TB_AC_BROADCAST(Broadcast)
TB_AC_BROADCAST(BroadCast)

struct UnPadParams {
    UnPadParams() = default;
    constexpr UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {
    }
    uint16_t leftPad = 0, rightPad = 0;
};

template <typename T, typename Tiling>
void UnPad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const UnPadParams &p,
           const Tiling &tiling, TB_AC_HERE) {
    int64_t width = tiling.srcWidth, kept = width - p.rightPad;
    tb_ac_matrix to = {dst.local, kept, 1}, from = {src.local, width, 1};
    tilebench::run(tb_ac_spread, at(TB_AC_UnPad),
                   {tilebench::type_of<T>(), tiling.srcHeight, kept, to, from});
}
template <typename T, typename Tiling>
void UnPad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const UnPadParams &p,
           const LocalTensor<uint8_t> &, const Tiling &tiling, TB_AC_HERE) {
    UnPad(dst, src, p, tiling, at);
}

template <typename T>
void Gather(const LocalTensor<T> &dst, const LocalTensor<T> &src,
            const LocalTensor<uint32_t> &offsets, uint32_t base, int32_t count, TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Gather), count, dst, src, offsets, base);
}
template <typename T>
void Gather(const LocalTensor<T> &dst, const LocalTensor<T> &src,
            const LocalTensor<uint32_t> &offsets, uint32_t base, tilebench::Mask mask,
            int64_t repeats, uint16_t dstRep, TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Gather), mask.lanes<true, T>(repeats), {dst, 1, dstRep}, src,
                       offsets, base);
}
template <typename T>
void Gatherb(const LocalTensor<T> &dst, const LocalTensor<T> &src,
             const LocalTensor<uint32_t> &offsets, int64_t repeats, const GatherRepeatParams &p,
             TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Gatherb), {TB_AC_BY_SET_MASK, repeats},
                       {dst, p.dstBlkStride, p.dstRepStride}, src, offsets);
}

struct GatherMaskParams {
    GatherMaskParams() = default;
    constexpr GatherMaskParams(uint8_t src0Blk, uint16_t repeats, uint16_t src0Rep, uint8_t src1Rep)
        : src0BlockStride(src0Blk), repeatTimes(repeats), src0RepeatStride(src0Rep),
          src1RepeatStride(src1Rep) {
    }
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

enum class GatherMaskMode { VERSION_V1, VERSION_V2 };

template <typename T, typename U, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<U> &pattern,
                bool counted, uint32_t mask, const GatherMaskParams &p, uint64_t &kept,
                TB_AC_HERE) {
    tilebench::compute(
        at(TB_AC_GatherMask), {counted ? TB_AC_BY_COUNT : TB_AC_BY_LENGTH, p.repeatTimes, mask},
        dst, {src, p.src0BlockStride, p.src0RepeatStride}, {pattern, 1, p.src1RepeatStride});
    kept = tb_ac_self()->kept;
}
template <typename T, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T> &dst, const LocalTensor<T> &src, uint8_t pattern, bool counted,
                uint32_t mask, const GatherMaskParams &p, uint64_t &kept, TB_AC_HERE) {
    tilebench::compute(at(TB_AC_GatherMask),
                       {counted ? TB_AC_BY_COUNT : TB_AC_BY_LENGTH, p.repeatTimes, mask}, dst,
                       {src, p.src0BlockStride, p.src0RepeatStride}, {}, pattern);
    kept = tb_ac_self()->kept;
}

template <typename T>
void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src, TB_AC_HERE) {
    tb_ac_local to[16], from[16];
    for (int row = 0; row < 16; row++) {
        to[row] = dst[16 * row].local;
        from[row] = src[16 * row].local;
    }
    tb_ac_transpose(at(TB_AC_Transpose), to, from, tilebench::type_of<T>(), 1, 0, 0);
}

enum class TransposeType {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

/* Between layouts, the chip makes it of TransDataTo5HD, which lends its types. */
template <typename T>
void Transpose(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<uint8_t> &,
               const TransposeParamsExt &p, TB_AC_HERE) {
    if (p.transposeType <= TransposeType::TRANSPOSE_ND2ND_B16)
        return Transpose(dst, src, at);
    int64_t area = int64_t(p.hSize) * p.wSize, size = area * p.cSize;
    int64_t rows = p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC ? area : p.cSize;
    for (int64_t n = 0; size && n < p.nSize; n++)
        tilebench::run(tb_ac_spread, at(TB_AC_TransDataTo5HD),
                       {tilebench::type_of<T>(),
                        rows,
                        size / rows,
                        {dst[n * size].local, size / rows, 1},
                        {src[n * size].local, 1, rows}});
}

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
    TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRep,
                                   uint16_t srcRep)
        : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeats), dstRepStride(dstRep),
          srcRepStride(srcRep) {
    }
    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

template <typename T>
void TransDataTo5HD(const LocalTensor<T> *dst, const LocalTensor<T> *src,
                    const TransDataTo5HDParams &p, TB_AC_HERE) {
    tb_ac_local to[16], from[16];
    for (int row = 0; row < 16; row++) {
        to[row] = dst[row].local;
        from[row] = src[row].local;
    }
    tb_ac_transpose(at(TB_AC_TransDataTo5HD), to, from, tilebench::type_of<T>(), p.repeatTimes,
                    p.dstRepStride, p.srcRepStride);
}
template <typename T>
void TransDataTo5HD(const uint64_t *dst, const uint64_t *src, const TransDataTo5HDParams &p,
                    TB_AC_HERE) {
    LocalTensor<T> to[16], from[16];
    for (int row = 0; row < 16; row++) {
        to[row].local = tb_ac_local_at(tilebench::same_bits<void *>(dst[row]));
        from[row].local = tb_ac_local_at(tilebench::same_bits<void *>(src[row]));
    }
    TransDataTo5HD(to, from, p, at);
}

template <typename T>
void Sort32(const LocalTensor<T> &dst, const LocalTensor<T> &scores,
            const LocalTensor<uint32_t> &indices, int32_t repeats, TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Sort32), 32 * repeats, dst, scores, indices, 32);
}
template <typename T, bool isFullSort>
void Sort(const LocalTensor<T> &dst, const LocalTensor<T> &scores,
          const LocalTensor<uint32_t> &indices, const LocalTensor<T> &, int32_t repeats,
          TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Sort), 32 * repeats, dst, scores, indices,
                       isFullSort ? 32 * repeats : 32);
}
/* Scores are sorted where they lie, as on the 910B. */
template <typename T>
void Concat(LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &, int32_t) {
    dst = src;
}
template <typename T>
void Extract(const LocalTensor<T> &scores, const LocalTensor<uint32_t> &indices,
             const LocalTensor<T> &sorted, int32_t repeats, TB_AC_HERE) {
    using namespace tilebench;
    int64_t count = INT64_C(32) * repeats;
    run(tb_ac_spread, at(TB_AC_Extract),
        {type_of<T>(), 1, count, {scores.local, 0, 1}, {sorted.local, 0, 8 / sizeof(T)}});
    tb_ac_local second_words = sorted.template ReinterpretCast<uint32_t>()[1].local;
    run(tb_ac_spread, at(TB_AC_Extract),
        {TB_AC_U32, 1, count, {indices.local, 0, 1}, {second_words, 0, 2}});
}
template <typename T> constexpr uint32_t GetSortLen(uint32_t count) {
    return count * 8 / sizeof(T);
}
template <typename T> constexpr uint32_t GetSortOffset(uint32_t count) {
    return GetSortLen<T>(count);
}

template <typename T> struct MrgSortSrcList {
    MrgSortSrcList() = default;
    MrgSortSrcList(const LocalTensor<T> &a, const LocalTensor<T> &b, const LocalTensor<T> &c,
                   const LocalTensor<T> &d)
        : src1(a), src2(b), src3(c), src4(d) {
    }
    LocalTensor<T> src1, src2, src3, src4;
};

struct MrgSort4Info {
    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t *lengths, bool suspends, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspends), validBit(valid), repeatTimes(repeats) {
    }
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0, repeatTimes = 1;
};

inline void GetMrgSortResult(uint16_t &a, uint16_t &b, uint16_t &c, uint16_t &d) {
    const uint16_t *counts = tb_ac_self()->merged;
    a = counts[0], b = counts[1], c = counts[2], d = counts[3];
}
template <typename T>
void MrgSort(const LocalTensor<T> &dst, const MrgSortSrcList<T> &src, const MrgSort4Info &p,
             TB_AC_HERE) {
    const uint16_t *n = p.elementLengths;
    tilebench::run(tb_ac_merge_sorted, at(TB_AC_MrgSort),
                   {tilebench::type_of<T>(),
                    dst.local,
                    {src.src1.local, src.src2.local, src.src3.local, src.src4.local},
                    {n[0], n[1], n[2], n[3]},
                    __builtin_popcount(p.validBit & 15),
                    p.repeatTimes,
                    p.ifExhaustedSuspension});
}
template <typename T, bool suspends = false>
void MrgSort(const LocalTensor<T> &dst, const MrgSortSrcList<T> &src, const uint16_t *lengths,
             uint32_t *merged, uint16_t valid, int32_t repeats, TB_AC_HERE) {
    MrgSort(dst, src, MrgSort4Info(lengths, suspends, valid, repeats), at);
    for (int i = 0; suspends && i < 4; i++)
        merged[i] = tb_ac_self()->merged[i];
}

} // namespace AscendC

#endif
