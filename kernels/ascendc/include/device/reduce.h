/* The reductions. */
#ifndef TILEBENCH_DEVICE_REDUCE_H
#define TILEBENCH_DEVICE_REDUCE_H

#include "operands.h"

namespace AscendC {

enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

} // namespace AscendC

namespace tilebench {

template <typename T>
void reduce_all(tb_ac_site site, const LocalTensor<T> &dst, const LocalTensor<T> &src,
                const LocalTensor<T> &work, tb_ac_lanes lanes, int32_t stride, bool index) {
    using Order = AscendC::ReduceOrder;
    run(tb_ac_reduce, site,
        {operand(dst), operand(src, 1, stride), operand(work), lanes, 0,
         int(index ? Order::ORDER_VALUE_INDEX : Order::ORDER_ONLY_VALUE)});
}

template <typename T>
void reduce_each(tb_ac_site site, const LocalTensor<T> &dst, const LocalTensor<T> &src,
                 tb_ac_lanes lanes, int32_t dstRep, int32_t srcBlk, int32_t srcRep,
                 AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE) {
    run(tb_ac_reduce, site,
        {operand(dst, 1, dstRep), operand(src, srcBlk, srcRep), NONE, lanes, 0, int(order)});
}

} // namespace tilebench

namespace AscendC {

template <typename T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &work,
               int32_t count, TB_AC_HERE) {
    tilebench::reduce_all(at(TB_AC_ReduceSum), dst, src, work, tilebench::first(count), 8, false);
}
template <typename T>
void ReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, const LocalTensor<T> &work,
               tilebench::Mask mask, int32_t repeats, int32_t stride, TB_AC_HERE) {
    tilebench::reduce_all(at(TB_AC_ReduceSum), dst, src, work, mask.lanes<true, T>(repeats), stride,
                          false);
}

#define TB_AC_EXTREME(Which)                                                                       \
    template <typename T>                                                                          \
    void Reduce##Which(const LocalTensor<T> &dst, const LocalTensor<T> &src,                       \
                       const LocalTensor<T> &work, int32_t count, bool index = false,              \
                       TB_AC_HERE) {                                                               \
        tilebench::reduce_all(at(TB_AC_Reduce##Which), dst, src, work, tilebench::first(count), 8, \
                              index);                                                              \
    }                                                                                              \
    template <typename T>                                                                          \
    void Reduce##Which(const LocalTensor<T> &dst, const LocalTensor<T> &src,                       \
                       const LocalTensor<T> &work, tilebench::Mask mask, int32_t repeats,          \
                       int32_t stride, bool index = false, TB_AC_HERE) {                           \
        tilebench::reduce_all(at(TB_AC_Reduce##Which), dst, src, work,                             \
                              mask.lanes<true, T>(repeats), stride, index);                        \
    }                                                                                              \
    template <typename T, bool isSetMask = true>                                                   \
    void WholeReduce##Which(const LocalTensor<T> &dst, const LocalTensor<T> &src,                  \
                            tilebench::Mask mask, int32_t repeats, int32_t dstRep, int32_t srcBlk, \
                            int32_t srcRep, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,    \
                            TB_AC_HERE) {                                                          \
        tilebench::reduce_each(at(TB_AC_WholeReduce##Which), dst, src,                             \
                               mask.lanes<isSetMask, T>(repeats), dstRep, srcBlk, srcRep, order);  \
    }
TB_AC_EXTREME(Max)
TB_AC_EXTREME(Min)
#undef TB_AC_EXTREME

template <typename T, bool isSetMask = true>
void WholeReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, tilebench::Mask mask,
                    int32_t repeats, int32_t dstRep, int32_t srcBlk, int32_t srcRep, TB_AC_HERE) {
    tilebench::reduce_each(at(TB_AC_WholeReduceSum), dst, src, mask.lanes<isSetMask, T>(repeats),
                           dstRep, srcBlk, srcRep);
}
template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t repeats,
                     tilebench::Mask mask, int32_t, int32_t srcBlk, int32_t dstRep, int32_t srcRep,
                     TB_AC_HERE) {
    tilebench::reduce_each(at(TB_AC_RepeatReduceSum), dst, src, mask.lanes<isSetMask, T>(repeats),
                           dstRep, srcBlk, srcRep);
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
        tilebench::reduce_each(at(TB_AC_##Name), dst, src, mask.lanes<isSetMask, T>(repeats),      \
                               dstRep, srcBlk, srcRep);                                            \
    }
TB_AC_IN_GROUPS(BlockReduceSum)
TB_AC_IN_GROUPS(BlockReduceMax)
TB_AC_IN_GROUPS(BlockReduceMin)
TB_AC_IN_GROUPS(PairReduceSum)
#undef TB_AC_IN_GROUPS

} // namespace AscendC

#endif
