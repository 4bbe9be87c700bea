/* The vector calls that work element by element. Operands of different types compile, so that the
 * runtime can name them at the kernel's line. */
#ifndef TILEBENCH_DEVICE_VECTOR_H
#define TILEBENCH_DEVICE_VECTOR_H

#include "operands.h"

namespace AscendC {

#define TB_AC_BINARY(Name, types, cycles)                                                          \
    template <typename T, bool isSetMask = true, typename A, typename B>                           \
    void Name(const LocalTensor<T> &dst, const LocalTensor<A> &a, const LocalTensor<B> &b,         \
              int32_t count, TB_AC_HERE) {                                                         \
        using namespace tilebench;                                                                 \
        run(tb_ac_map, at(TB_AC_##Name), binary(dst, a, b, first(count)));                         \
    }                                                                                              \
    template <typename T, bool isSetMask = true, typename A, typename B>                           \
    void Name(const LocalTensor<T> &dst, const LocalTensor<A> &a, const LocalTensor<B> &b,         \
              tilebench::Mask mask, int64_t repeats, const BinaryRepeatParams &p, TB_AC_HERE) {    \
        using namespace tilebench;                                                                 \
        run(tb_ac_map, at(TB_AC_##Name), binary(dst, a, b, mask.lanes<isSetMask, T>(repeats), p)); \
    }
TB_AC_BINARY_CALLS(TB_AC_BINARY)
#undef TB_AC_BINARY

#define TB_AC_WITH_SCALAR(Name, types, cycles)                                                     \
    template <typename T, bool isSetMask = true, typename A, typename S>                           \
    void Name(const LocalTensor<T> &dst, const LocalTensor<A> &src, S scalar, int32_t count,       \
              TB_AC_HERE) {                                                                        \
        using namespace tilebench;                                                                 \
        run(tb_ac_map, at(TB_AC_##Name), unary(dst, src, first(count), {}, scalar_of<A>(scalar))); \
    }                                                                                              \
    template <typename T, bool isSetMask = true, typename A, typename S>                           \
    void Name(const LocalTensor<T> &dst, const LocalTensor<A> &src, S scalar,                      \
              tilebench::Mask mask, int64_t repeats, const UnaryRepeatParams &p, TB_AC_HERE) {     \
        using namespace tilebench;                                                                 \
        run(tb_ac_map, at(TB_AC_##Name),                                                           \
            unary(dst, src, mask.lanes<isSetMask, T>(repeats), p, scalar_of<A>(scalar)));          \
    }
TB_AC_SCALAR_CALLS(TB_AC_WITH_SCALAR)
#undef TB_AC_WITH_SCALAR

#define TB_AC_UNARY(Name, types, cycles)                                                           \
    template <typename T, bool isSetMask = true, typename A>                                       \
    void Name(const LocalTensor<T> &dst, const LocalTensor<A> &src, int32_t count, TB_AC_HERE) {   \
        using namespace tilebench;                                                                 \
        run(tb_ac_map, at(TB_AC_##Name), unary(dst, src, first(count)));                           \
    }                                                                                              \
    template <typename T, bool isSetMask = true, typename A>                                       \
    void Name(const LocalTensor<T> &dst, const LocalTensor<A> &src, tilebench::Mask mask,          \
              int64_t repeats, const UnaryRepeatParams &p, TB_AC_HERE) {                           \
        using namespace tilebench;                                                                 \
        run(tb_ac_map, at(TB_AC_##Name), unary(dst, src, mask.lanes<isSetMask, T>(repeats), p));   \
    }
TB_AC_UNARY_CALLS(TB_AC_UNARY)
#undef TB_AC_UNARY

/* For these two, a second template argument may name the source's type. */
template <typename T, typename U, bool isSetMask = true>
void MulAddDst(const LocalTensor<T> &dst, const LocalTensor<std::common_type_t<U>> &a,
               const LocalTensor<std::common_type_t<U>> &b, int32_t count, TB_AC_HERE) {
    MulAddDst<T, isSetMask>(dst, a, b, count, at);
}
template <typename T, typename U, bool isSetMask = true>
void MulAddDst(const LocalTensor<T> &dst, const LocalTensor<std::common_type_t<U>> &a,
               const LocalTensor<std::common_type_t<U>> &b, tilebench::Mask mask, int64_t repeats,
               const BinaryRepeatParams &p, TB_AC_HERE) {
    MulAddDst<T, isSetMask>(dst, a, b, mask, repeats, p, at);
}
template <typename T, typename U, bool isSetMask = true>
void Axpy(const LocalTensor<T> &dst, const LocalTensor<std::common_type_t<U>> &src,
          std::common_type_t<U> scalar, int32_t count, TB_AC_HERE) {
    Axpy<T, isSetMask>(dst, src, scalar, count, at);
}
template <typename T, typename U, bool isSetMask = true>
void Axpy(const LocalTensor<T> &dst, const LocalTensor<std::common_type_t<U>> &src,
          std::common_type_t<U> scalar, tilebench::Mask mask, int64_t repeats,
          const UnaryRepeatParams &p, TB_AC_HERE) {
    Axpy<T, isSetMask>(dst, src, scalar, mask, repeats, p, at);
}

template <typename T, typename U>
void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode mode, int32_t count,
          TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_map, at(TB_AC_Cast), unary(dst, src, first(count), {}, 0, int(mode)));
}
template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src, RoundMode mode,
          tilebench::Mask mask, int64_t repeats, const UnaryRepeatParams &p, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_map, at(TB_AC_Cast),
        unary(dst, src, mask.lanes<isSetMask, T, U>(repeats), p, 0, int(mode)));
}
inline void SetDeqScale(half scale, TB_AC_HERE) {
    tb_ac_set(at(TB_AC_SetDeqScale), TB_AC_F16, tilebench::scalar_of<half>(scale), 0);
}

template <typename T, bool isSetMask = true, typename S>
void Duplicate(const LocalTensor<T> &dst, S scalar, int32_t count, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_map, at(TB_AC_Duplicate),
        {operand(dst), NONE, NONE, first(count), scalar_of<T>(scalar), 0});
}
template <typename T, bool isSetMask = true, typename S>
void Duplicate(const LocalTensor<T> &dst, S scalar, tilebench::Mask mask, int64_t repeats,
               uint16_t blockStride, uint8_t repeatStride, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_map, at(TB_AC_Duplicate),
        {operand(dst, blockStride, repeatStride), NONE, NONE, mask.lanes<isSetMask, T>(repeats),
         scalar_of<T>(scalar), 0});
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
    using namespace tilebench;
    run(tb_ac_map, at(TB_AC_Copy),
        {operand(dst, p.dstStride, p.dstRepeatSize), operand(src, p.srcStride, p.srcRepeatSize),
         NONE, mask.lanes<isSetMask, T>(repeats), 0, 0});
}

template <typename T, typename S>
void CreateVecIndex(const LocalTensor<T> &dst, S start, int32_t count, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_sequence, at(TB_AC_CreateVecIndex), {operand(dst), NONE, NONE, first(count), 0, 0},
        T(start), 1);
}
template <typename T, typename S>
void CreateVecIndex(const LocalTensor<T> &dst, S start, tilebench::Mask mask, int64_t repeats,
                    uint16_t blockStride, uint8_t repeatStride, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_sequence, at(TB_AC_CreateVecIndex),
        {operand(dst, blockStride, repeatStride), NONE, NONE, mask.lanes<true, T>(repeats), 0, 0},
        T(start), 1);
}
template <typename T, typename S, typename D>
void ArithProgression(const LocalTensor<T> &dst, S start, D step, int32_t count, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_sequence, at(TB_AC_ArithProgression), {operand(dst), NONE, NONE, first(count), 0, 0},
        T(start), T(step));
}

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

template <typename T, typename U, typename B>
void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &a, const LocalTensor<B> &b,
             CMPMODE mode, int32_t count, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_compare, at(TB_AC_Compare), binary(dst, a, b, first(count), {}, int(mode)));
}
template <typename T, typename U, bool isSetMask = true, typename B>
void Compare(const LocalTensor<U> &dst, const LocalTensor<T> &a, const LocalTensor<B> &b,
             CMPMODE mode, tilebench::Mask mask, int64_t repeats, const BinaryRepeatParams &p,
             TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_compare, at(TB_AC_Compare),
        binary(dst, a, b, mask.lanes<isSetMask, T>(repeats), p, int(mode)));
}
template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T> &a, const LocalTensor<T> &b, CMPMODE mode, tilebench::Mask mask,
             const BinaryRepeatParams &p, TB_AC_HERE) {
    Compare<T, uint8_t, isSetMask>(LocalTensor<uint8_t>(tb_ac_compare_register()), a, b, mode, mask,
                                   1, p, at);
}

template <typename T, typename U, bool isSetMask = true, typename S>
void CompareScalar(const LocalTensor<U> &dst, const LocalTensor<T> &src, S scalar, CMPMODE mode,
                   int32_t count, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_compare, at(TB_AC_CompareScalar),
        unary(dst, src, first(count), {}, scalar_of<T>(scalar), int(mode)));
}
template <typename T, typename U, bool isSetMask = true, typename S>
void CompareScalar(const LocalTensor<U> &dst, const LocalTensor<T> &src, S scalar, CMPMODE mode,
                   tilebench::Mask mask, int64_t repeats, const UnaryRepeatParams &p, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_compare, at(TB_AC_CompareScalar),
        unary(dst, src, mask.lanes<isSetMask, T>(repeats), p, scalar_of<T>(scalar), int(mode)));
}

template <typename T> void GetCmpMask(const LocalTensor<T> &dst, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_spread, at(TB_AC_GetCmpMask),
        {TB_AC_U8, 1, 16, {dst.local, 0, 1}, {tb_ac_compare_register(), 0, 1}, {}, {}});
}
template <typename T> void SetCmpMask(const LocalTensor<T> &src, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_spread, at(TB_AC_SetCmpMask),
        {TB_AC_U8, 1, 16, {tb_ac_compare_register(), 0, 1}, {src.local, 0, 1}, {}, {}});
}

} // namespace AscendC

namespace tilebench {

template <typename T, typename A, typename B>
tb_ac_vector choice(const LocalTensor<T> &dst, const LocalTensor<A> &a, const B &b,
                    tb_ac_lanes lanes, const AscendC::BinaryRepeatParams &p,
                    AscendC::SELMODE mode) {
    if constexpr (std::is_convertible<B, double>::value)
        return unary(dst, a, lanes,
                     {p.dstBlkStride, p.src0BlkStride, p.dstRepStride, p.src0RepStride},
                     scalar_of<T>(b), int(mode));
    else
        return binary(dst, a, b, lanes, p, int(mode));
}

} // namespace tilebench

namespace AscendC {

/* The second source is a tensor or a scalar. */
template <typename T, typename U, bool isSetMask = true, typename A, typename B>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &bits, const LocalTensor<A> &a,
            const B &b, SELMODE mode, int32_t count, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_select, at(TB_AC_Select), choice(dst, a, b, first(count), {}, mode), bits.local);
}
template <typename T, typename U, bool isSetMask = true, typename A, typename B>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &bits, const LocalTensor<A> &a,
            const B &b, SELMODE mode, tilebench::Mask mask, int64_t repeats,
            const BinaryRepeatParams &p, TB_AC_HERE) {
    using namespace tilebench;
    run(tb_ac_select, at(TB_AC_Select),
        choice(dst, a, b, mask.lanes<isSetMask, T>(repeats), p, mode), bits.local);
}
template <typename T, SELMODE mode = SELMODE::VSEL_CMPMASK_SPR>
void Select(const LocalTensor<T> &dst, const LocalTensor<T> &a, const LocalTensor<T> &b,
            int64_t repeats, const BinaryRepeatParams &p, TB_AC_HERE) {
    static_assert(mode == SELMODE::VSEL_CMPMASK_SPR,
                  "tilebench lacks Select with the address of its bits in SetCmpMask");
    Select<T, uint8_t, false>(dst, LocalTensor<uint8_t>(tb_ac_compare_register()), a, b, mode, 0,
                              repeats, p, at);
}

} // namespace AscendC

#endif
