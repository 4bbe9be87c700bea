/* Other names for calls: those of later toolkits, and the compiler's own. */
#ifndef TILEBENCH_DEVICE_ALIASES_H
#define TILEBENCH_DEVICE_ALIASES_H

#include "copies.h"
#include "cube.h"
#include "scalars.h"
#include "vector.h"

namespace AscendC {

template <typename T, typename U, bool isSetMask = true, typename S>
void Compares(const LocalTensor<U> &dst, const LocalTensor<T> &a, S scalar, CMPMODE mode,
              int32_t count, TB_AC_HERE) {
    CompareScalar(dst, a, scalar, mode, count, at);
}
template <typename T, typename U, bool isSetMask = true, typename S>
void Compares(const LocalTensor<U> &dst, const LocalTensor<T> &a, S scalar, CMPMODE mode,
              tilebench::Mask mask, int64_t repeats, const UnaryRepeatParams &p, TB_AC_HERE) {
    CompareScalar<T, U, isSetMask>(dst, a, scalar, mode, mask, repeats, p, at);
}
template <typename T, typename S>
void Fill(const GlobalTensor<T> &dst, uint64_t count, S value, TB_AC_HERE) {
    InitGlobalMemory(dst, count, value, at);
}
template <typename T, typename S, typename D>
void Arange(const LocalTensor<T> &dst, S start, D step, int32_t count, TB_AC_HERE) {
    ArithProgression(dst, start, step, count, at);
}
template <typename From, typename To, RoundMode mode> To Cast(From value) {
    return ScalarCast<From, To, mode>(value);
}

} // namespace AscendC

inline void set_mask_norm(TB_AC_HERE) {
    AscendC::SetMaskNorm(at);
}
inline void set_mask_count(TB_AC_HERE) {
    AscendC::SetMaskCount(at);
}
inline void set_vector_mask(uint64_t high, uint64_t low, TB_AC_HERE) {
    AscendC::SetVectorMask<half>(high, low, at);
}
inline void set_atomic_none(TB_AC_HERE) {
    AscendC::SetAtomicNone(at);
}
inline void set_padding(uint64_t bits) {
    AscendC::SetLoadDataPaddingValue(bits);
}
inline void set_nd_para(uint64_t packed) {
    AscendC::SetFixpipeNz2ndFlag(packed, packed >> 16, packed >> 32);
}
inline int64_t get_subblockid() {
    return AscendC::GetSubBlockIdx();
}
inline int64_t get_subblockdim() {
    return AscendC::GetSubBlockNum();
}

#endif
