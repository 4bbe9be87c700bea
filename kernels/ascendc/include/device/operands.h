/* Masks and strides, and how a vector call is put into the runtime's terms. */
#ifndef TILEBENCH_DEVICE_OPERANDS_H
#define TILEBENCH_DEVICE_OPERANDS_H

#include "tensors.h"

namespace AscendC {

struct UnaryRepeatParams {
    UnaryRepeatParams() = default;
    constexpr UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep) {
    }
    uint32_t blockNumber = 8;
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
};

struct BinaryRepeatParams {
    BinaryRepeatParams() = default;
    constexpr BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep,
                                 uint8_t src0Rep, uint8_t src1Rep)
        : dstBlkStride(dstBlk), src0BlkStride(src0Blk), src1BlkStride(src1Blk),
          dstRepStride(dstRep), src0RepStride(src0Rep), src1RepStride(src1Rep) {
    }
    uint32_t blockNumber = 8;
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
};

enum class MaskMode { NORMAL, COUNTER };

template <typename T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low, TB_AC_HERE) {
    tb_ac_set(at(TB_AC_SetVectorMask), TB_AC_U8, low, high);
}
template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length, TB_AC_HERE) {
    auto first = [](int32_t n) { return n <= 0 ? 0 : n >= 64 ? FULL_MASK : FULL_MASK >> (64 - n); };
    if (mode == MaskMode::COUNTER)
        SetVectorMask<T>(0, length, at);
    else
        SetVectorMask<T>(first(length - 64), first(length), at);
}
inline void ResetMask(TB_AC_HERE) {
    tb_ac_set(at(TB_AC_ResetMask), TB_AC_U8, FULL_MASK, FULL_MASK);
}
inline void SetMaskCount(TB_AC_HERE) {
    tb_ac_set(at(TB_AC_SetMaskCount), TB_AC_U8, 0, 0);
}
inline void SetMaskNorm(TB_AC_HERE) {
    tb_ac_set(at(TB_AC_SetMaskNorm), TB_AC_U8, 0, 0);
}

} // namespace AscendC

namespace tilebench {

using AscendC::LocalTensor;

/* A mask argument: a length, or an array of bits. */
class Mask {
  public:
    template <typename N, If<std::is_convertible<N, uint64_t>::value> = 0>
    Mask(N length) : length_(static_cast<uint64_t>(length)) {
    }
    Mask(const uint64_t *bits) : bits_(bits) {
    }

    /* Elements of 32 bits and more have one word of mask. */
    template <bool isSetMask, typename... Types> tb_ac_lanes lanes(int64_t repeats) const {
        if (!isSetMask)
            return {TB_AC_BY_SET_MASK, repeats, {0, 0}};
        if (!bits_)
            return {TB_AC_BY_LENGTH, repeats, {length_, 0}};
        return {TB_AC_BY_BITS, repeats, {bits_[0], ((sizeof(Types) < 4) && ...) ? bits_[1] : 0}};
    }

  private:
    uint64_t length_ = 0;
    const uint64_t *bits_ = nullptr;
};

inline tb_ac_lanes first(int32_t count) {
    return {TB_AC_BY_COUNT, 0, {static_cast<uint64_t>(count), 0}};
}

template <typename T>
tb_ac_operand operand(const LocalTensor<T> &tensor, int32_t block = 1, int32_t repeat = 8) {
    return {tensor.local, type_of<T>(), block, repeat};
}
constexpr tb_ac_operand NONE = {{0, 0, 0, 0}, TB_AC_NO_TYPE, 1, 8};

template <typename T, typename A>
tb_ac_vector unary(const LocalTensor<T> &dst, const LocalTensor<A> &src, tb_ac_lanes lanes,
                   const AscendC::UnaryRepeatParams &p = {}, tb_ac_scalar scalar = 0,
                   int mode = 0) {
    return {operand(dst, p.dstBlkStride, p.dstRepStride),
            operand(src, p.srcBlkStride, p.srcRepStride),
            NONE,
            lanes,
            scalar,
            mode};
}

template <typename T, typename A, typename B>
tb_ac_vector binary(const LocalTensor<T> &dst, const LocalTensor<A> &a, const LocalTensor<B> &b,
                    tb_ac_lanes lanes, const AscendC::BinaryRepeatParams &p = {}, int mode = 0) {
    return {operand(dst, p.dstBlkStride, p.dstRepStride),
            operand(a, p.src0BlkStride, p.src0RepStride),
            operand(b, p.src1BlkStride, p.src1RepStride),
            lanes,
            0,
            mode};
}

/* Lets a description be a temporary. */
template <typename Result, typename Description, typename... Parameters, typename... Arguments>
Result run(Result (*function)(tb_ac_site, const Description *, Parameters...), tb_ac_site site,
           const Description &description, Arguments... arguments) {
    return function(site, &description, arguments...);
}

template <typename S> using IfScalar = If<std::is_convertible<S, double>::value>;

} // namespace tilebench

#endif
