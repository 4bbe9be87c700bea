/* The reductions. */
#ifndef TILEBENCH_DEVICE_REDUCE_H
#define TILEBENCH_DEVICE_REDUCE_H

#include "operands.h"

namespace AscendC {

enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

} // namespace AscendC

namespace tilebench {

constexpr int order_with(bool index) {
    return int(index ? AscendC::ReduceOrder::ORDER_VALUE_INDEX
                     : AscendC::ReduceOrder::ORDER_ONLY_VALUE);
}
constexpr int ONLY_VALUE = order_with(false);

} // namespace tilebench

namespace AscendC {

/* A sum has only its value. The extremes take one more operand, which asks for the index too. */
#define TB_AC_REDUCE(Which, Index, order, WholeOrder, whole_order)                                 \
    template <typename T, bool isSetMask = true>                                                   \
    void Reduce##Which(const LocalTensor<T> &dst, const LocalTensor<T> &src,                       \
                       const LocalTensor<T> &work, int32_t count, TB_AC_LIST Index TB_AC_HERE) {   \
        tilebench::compute(at(TB_AC_Reduce##Which), count, dst, src, work, order);                 \
    }                                                                                              \
    template <typename T>                                                                          \
    void Reduce##Which(const LocalTensor<T> &dst, const LocalTensor<T> &src,                       \
                       const LocalTensor<T> &work, tilebench::Mask mask, int32_t repeats,          \
                       int32_t stride, TB_AC_LIST Index TB_AC_HERE) {                              \
        tilebench::compute(at(TB_AC_Reduce##Which), mask.lanes<true, T>(repeats), dst,             \
                           {src, 1, stride}, work, order);                                         \
    }                                                                                              \
    template <typename T, bool isSetMask = true>                                                   \
    void WholeReduce##Which(const LocalTensor<T> &dst, const LocalTensor<T> &src,                  \
                            tilebench::Mask mask, int32_t repeats, int32_t dstRep, int32_t srcBlk, \
                            int32_t srcRep, TB_AC_LIST WholeOrder TB_AC_HERE) {                    \
        tilebench::compute(at(TB_AC_WholeReduce##Which), mask.lanes<isSetMask, T>(repeats),        \
                           {dst, 1, dstRep}, {src, srcBlk, srcRep}, {}, whole_order);              \
    }
#define TB_AC_EXTREME(Which)                                                                       \
    TB_AC_REDUCE(Which, (bool index = false, ), tilebench::order_with(index),                      \
                 (ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ), int(order))
TB_AC_REDUCE(Sum, (), tilebench::ONLY_VALUE, (), tilebench::ONLY_VALUE)
TB_AC_EXTREME(Max)
TB_AC_EXTREME(Min)

template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t repeats,
                     tilebench::Mask mask, int32_t, int32_t srcBlk, int32_t dstRep, int32_t srcRep,
                     TB_AC_HERE) {
    tilebench::compute(at(TB_AC_RepeatReduceSum), mask.lanes<isSetMask, T>(repeats),
                       {dst, 1, dstRep}, {src, srcBlk, srcRep}, {}, tilebench::ONLY_VALUE);
}

template <typename T> T GetAccVal(TB_AC_HERE) {
    return tilebench::load<T>(tb_ac_last_reduction(at(TB_AC_GetAccVal)));
}
template <typename T> void GetReduceMaxMinCount(T &value, T &index, TB_AC_HERE) {
    auto *pair = static_cast<const T *>(tb_ac_last_reduction(at(TB_AC_GetReduceMaxMinCount)));
    value = tilebench::load<T>(pair);
    index = tilebench::load<T>(pair + 1);
}

#define TB_AC_IN_GROUPS(Name)                                                                      \
    template <typename T, bool isSetMask = true>                                                   \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t repeats,               \
              tilebench::Mask mask, int32_t dstRep, int32_t srcBlk, int32_t srcRep, TB_AC_HERE) {  \
        tilebench::compute(at(TB_AC_##Name), mask.lanes<isSetMask, T>(repeats), {dst, 1, dstRep},  \
                           {src, srcBlk, srcRep}, {}, tilebench::ONLY_VALUE);                      \
    }
TB_AC_IN_GROUPS(BlockReduceSum)
TB_AC_IN_GROUPS(BlockReduceMax)
TB_AC_IN_GROUPS(BlockReduceMin)
TB_AC_IN_GROUPS(PairReduceSum)

} // namespace AscendC

#endif
