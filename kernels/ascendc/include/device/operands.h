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
    tb_ac_set(at(TB_AC_ResetMask), TB_AC_U8, 0, 0);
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

/* Which elements a call works on. A number is a count. */
struct Lanes : tb_ac_lanes {
    Lanes(int32_t count) : Lanes(TB_AC_BY_COUNT, 0, count) {
    }
    Lanes(tb_ac_form how, int64_t times, uint64_t low = 0, uint64_t high = 0)
        : tb_ac_lanes{how, times, {low, high}} {
    }
};

/* A mask argument: a length, or an array of bits. */
class Mask {
  public:
    template <typename N, If<std::is_convertible<N, uint64_t>::value> = 0>
    Mask(N length) : length_(static_cast<uint64_t>(length)) {
    }
    Mask(const uint64_t *bits) : bits_(bits) {
    }

    /* A call with elements of 32 bits or more has one word of mask. */
    template <bool isSetMask, typename T, typename A = T>
    Lanes lanes(int64_t repeats, const LocalTensor<A> & = {}) const {
        if (!isSetMask)
            return {TB_AC_BY_SET_MASK, repeats};
        if (!bits_)
            return {TB_AC_BY_LENGTH, repeats, length_};
        return {TB_AC_BY_BITS, repeats, bits_[0], sizeof(T) < 4 && sizeof(A) < 4 ? bits_[1] : 0};
    }

  private:
    uint64_t length_ = 0;
    const uint64_t *bits_ = nullptr;
};

/* A tensor with its strides, a scalar, or nothing. */
struct Operand {
    Operand() = default;
    template <typename T>
    Operand(const LocalTensor<T> &from, int32_t block = 1, int32_t repeat = 8)
        : tensor{from.local, type_of<T>(), block, repeat} {
    }
    Operand strided(int32_t block, int32_t repeat) const {
        Operand same = *this;
        same.tensor.block_stride = block;
        same.tensor.repeat_stride = repeat;
        return same;
    }
    tb_ac_operand tensor = {{}, TB_AC_NO_TYPE, 1, 8};
    tb_ac_scalar scalar = 0;
};

/* A tensor as it is, or a scalar as a T. */
template <typename T, typename S> Operand as(const S &source) {
    Operand operand;
    if constexpr (std::is_convertible<S, Operand>::value)
        operand = source;
    else
        operand.scalar = scalar_of<T>(source);
    return operand;
}

/* Inlined, a call's description is written once, in place. */
#define TB_AC_INLINE inline __attribute__((always_inline))

TB_AC_INLINE void compute(tb_ac_site site, Lanes lanes, Operand to, Operand a, Operand b = {},
                          int64_t mode = 0, tb_ac_local extra = {}) {
    tb_ac_vector v = {to.tensor, a.tensor, b.tensor, lanes, a.scalar | b.scalar, mode, extra};
    tb_ac_vector_call(site, &v);
}
TB_AC_INLINE void compute(tb_ac_site site, Lanes lanes, const AscendC::UnaryRepeatParams &p,
                          Operand to, Operand a, Operand b = {}, int64_t mode = 0) {
    compute(site, lanes, to.strided(p.dstBlkStride, p.dstRepStride),
            a.strided(p.srcBlkStride, p.srcRepStride), b, mode);
}
TB_AC_INLINE void compute(tb_ac_site site, Lanes lanes, const AscendC::BinaryRepeatParams &p,
                          Operand to, Operand a, Operand b, int64_t mode = 0,
                          tb_ac_local extra = {}) {
    compute(site, lanes, to.strided(p.dstBlkStride, p.dstRepStride),
            a.strided(p.src0BlkStride, p.src0RepStride),
            b.strided(p.src1BlkStride, p.src1RepStride), mode, extra);
}

/* Lets a description be a temporary. */
template <typename Description, typename... Parameters, typename... Arguments>
void run(void (*function)(tb_ac_site, const Description *, Parameters...), tb_ac_site site,
         const Description &description, Arguments... arguments) {
    function(site, &description, arguments...);
}

} // namespace tilebench

/* Takes the brackets off a macro's argument. */
#define TB_AC_LIST(...) __VA_ARGS__

#endif
