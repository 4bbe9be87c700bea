/* The vector calls that work element by element. Operands of different types compile, so that the
 * runtime can name them at the kernel's line. */
#ifndef TILEBENCH_DEVICE_VECTOR_H
#define TILEBENCH_DEVICE_VECTOR_H

#include "operands.h"

namespace AscendC {

/* clang-format off */
/* A call in both its forms: with a count, and with a mask, repeats and strides. The last arguments
 * are for compute(). The first source is named `a`. */
#define TB_AC_BY_COUNT_OR_MASK(Name, Template, Operands, Strides, ...) \
    template <TB_AC_LIST Template> void Name(TB_AC_LIST Operands, int32_t count, TB_AC_HERE) { \
        tilebench::compute(at(TB_AC_##Name), count, __VA_ARGS__); \
    } \
    template <TB_AC_LIST Template> \
    void Name(TB_AC_LIST Operands, tilebench::Mask mask, int64_t repeats, const Strides &p, \
              TB_AC_HERE) { \
        tilebench::compute(at(TB_AC_##Name), mask.lanes<isSetMask, T>(repeats, a), p, __VA_ARGS__); \
    }

#define TB_AC_BINARY(Name, ...) \
    TB_AC_BY_COUNT_OR_MASK(Name, (typename T, bool isSetMask = true, typename A, typename B), \
        (const LocalTensor<T> &dst, const LocalTensor<A> &a, const LocalTensor<B> &b), \
        BinaryRepeatParams, dst, a, b)
TB_AC_BINARY_CALLS(TB_AC_BINARY)

#define TB_AC_WITH_SCALAR(Name, ...) \
    TB_AC_BY_COUNT_OR_MASK(Name, (typename T, bool isSetMask = true, typename A, typename S), \
        (const LocalTensor<T> &dst, const LocalTensor<A> &a, S scalar), \
        UnaryRepeatParams, dst, a, tilebench::as<A>(scalar))
TB_AC_SCALAR_CALLS(TB_AC_WITH_SCALAR)

#define TB_AC_UNARY(Name, ...) \
    TB_AC_BY_COUNT_OR_MASK(Name, (typename T, bool isSetMask = true, typename A), \
        (const LocalTensor<T> &dst, const LocalTensor<A> &a), UnaryRepeatParams, dst, a)
TB_AC_UNARY_CALLS(TB_AC_UNARY)

/* For these two, a second template argument may name the source's type. */
TB_AC_BY_COUNT_OR_MASK(MulAddDst, (typename T, typename U, bool isSetMask = true),
    (const LocalTensor<T> &dst, const LocalTensor<std::common_type_t<U>> &a,
     const LocalTensor<std::common_type_t<U>> &b),
    BinaryRepeatParams, dst, a, b)
TB_AC_BY_COUNT_OR_MASK(Axpy, (typename T, typename U, bool isSetMask = true),
    (const LocalTensor<T> &dst, const LocalTensor<std::common_type_t<U>> &a,
     std::common_type_t<U> scalar),
    UnaryRepeatParams, dst, a, tilebench::as<U>(scalar))

TB_AC_BY_COUNT_OR_MASK(Cast, (typename T, typename U, bool isSetMask = true),
    (const LocalTensor<T> &dst, const LocalTensor<U> &a, RoundMode mode),
    UnaryRepeatParams, dst, a, tilebench::Operand(), int(mode))

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

TB_AC_BY_COUNT_OR_MASK(Compare, (typename T, typename U, bool isSetMask = true, typename B),
    (const LocalTensor<U> &dst, const LocalTensor<T> &a, const LocalTensor<B> &b, CMPMODE mode),
    BinaryRepeatParams, dst, a, b, int(mode))
TB_AC_BY_COUNT_OR_MASK(CompareScalar, (typename T, typename U, bool isSetMask = true, typename S),
    (const LocalTensor<U> &dst, const LocalTensor<T> &a, S scalar, CMPMODE mode),
    UnaryRepeatParams, dst, a, tilebench::as<T>(scalar), int(mode))

/* The second source is a tensor or a scalar. */
TB_AC_BY_COUNT_OR_MASK(Select,
    (typename T, typename U, bool isSetMask = true, typename A, typename B),
    (const LocalTensor<T> &dst, const LocalTensor<U> &bits, const LocalTensor<A> &a, const B &b,
     SELMODE mode),
    BinaryRepeatParams, dst, a, tilebench::as<T>(b), int(mode), bits.local)
/* clang-format on */

inline void SetDeqScale(half scale, TB_AC_HERE) {
    tb_ac_set(at(TB_AC_SetDeqScale), TB_AC_F16, tilebench::scalar_of<half>(scale), 0);
}

/* A call that makes its elements from a scalar. The last argument is its mode. */
#define TB_AC_FROM_SCALAR(Name, mode)                                                              \
    template <typename T, bool isSetMask = true, typename S>                                       \
    void Name(const LocalTensor<T> &dst, S scalar, int32_t count, TB_AC_HERE) {                    \
        tilebench::compute(at(TB_AC_##Name), count, dst, tilebench::as<T>(scalar), {}, mode);      \
    }                                                                                              \
    template <typename T, bool isSetMask = true, typename S>                                       \
    void Name(const LocalTensor<T> &dst, S scalar, tilebench::Mask mask, int64_t repeats,          \
              uint16_t blockStride, uint8_t repeatStride, TB_AC_HERE) {                            \
        tilebench::compute(at(TB_AC_##Name), mask.lanes<isSetMask, T>(repeats),                    \
                           {dst, blockStride, repeatStride}, tilebench::as<T>(scalar), {}, mode);  \
    }
TB_AC_FROM_SCALAR(Duplicate, 0)
TB_AC_FROM_SCALAR(CreateVecIndex, tilebench::scalar_of<T>(1))

template <typename T, typename S, typename D>
void ArithProgression(const LocalTensor<T> &dst, S start, D step, int32_t count, TB_AC_HERE) {
    using namespace tilebench;
    compute(at(TB_AC_ArithProgression), count, dst, as<T>(start), {}, scalar_of<T>(step));
}

struct CopyRepeatParams {
    CopyRepeatParams() = default;
    constexpr CopyRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep)
        : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {
    }
    uint16_t dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;
};

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T> &dst, const LocalTensor<T> &src, tilebench::Mask mask,
          int64_t repeats, const CopyRepeatParams &p, TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Copy), mask.lanes<isSetMask, T>(repeats),
                       {dst, p.dstStride, p.dstRepeatSize}, {src, p.srcStride, p.srcRepeatSize});
}

/* These keep the bits in a register. */

template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T> &a, const LocalTensor<T> &b, CMPMODE mode, tilebench::Mask mask,
             const BinaryRepeatParams &p, TB_AC_HERE) {
    LocalTensor<uint8_t> bits(tb_ac_whole(TB_COMPARE_MASK));
    Compare<T, uint8_t, isSetMask>(bits, a, b, mode, mask, 1, p, at);
}
template <typename T, SELMODE mode = SELMODE::VSEL_CMPMASK_SPR>
void Select(const LocalTensor<T> &dst, const LocalTensor<T> &a, const LocalTensor<T> &b,
            int64_t repeats, const BinaryRepeatParams &p, TB_AC_HERE) {
    static_assert(mode == SELMODE::VSEL_CMPMASK_SPR,
                  "tilebench lacks Select with the address of its bits in SetCmpMask");
    LocalTensor<uint8_t> bits(tb_ac_whole(TB_COMPARE_MASK));
    Select<T, uint8_t, false>(dst, bits, a, b, mode, 0, repeats, p, at);
}
template <typename T> void GetCmpMask(const LocalTensor<T> &dst, TB_AC_HERE) {
    tilebench::run(tb_ac_spread, at(TB_AC_GetCmpMask),
                   {TB_AC_U8, 1, 16, {dst.local, 0, 1}, {tb_ac_whole(TB_COMPARE_MASK), 0, 1}});
}
template <typename T> void SetCmpMask(const LocalTensor<T> &src, TB_AC_HERE) {
    tilebench::run(tb_ac_spread, at(TB_AC_SetCmpMask),
                   {TB_AC_U8, 1, 16, {tb_ac_whole(TB_COMPARE_MASK), 0, 1}, {src.local, 0, 1}});
}

} // namespace AscendC

#endif
