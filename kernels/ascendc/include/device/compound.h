/* The high-level calls, which the chip makes of several instructions. Their scratch is a tmp
 * tensor, or else UB that no buffer claims. */
#ifndef TILEBENCH_DEVICE_COMPOUND_H
#define TILEBENCH_DEVICE_COMPOUND_H

#include "operands.h"

namespace tilebench {

using Scratch = LocalTensor<uint8_t>;

template <typename T, typename A> uint32_t size_of_either(const LocalTensor<T> &dst, const A &a) {
    if constexpr (std::is_convertible<A, double>::value)
        return dst.GetSize();
    else
        return a.GetSize();
}

} // namespace tilebench

namespace AscendC {

/* clang-format off */
/* A call whose tmp tensor and count may be left out. Its first source is named `a`. */
#define TB_AC_HIGH_LEVEL(Name, Template, Sources, second) \
    template <TB_AC_LIST Template> \
    void Name(const LocalTensor<T> &dst, TB_AC_LIST Sources, int32_t count, TB_AC_HERE) { \
        tilebench::compute(at(TB_AC_##Name), count, dst, tilebench::as<T>(a), second); \
    } \
    template <TB_AC_LIST Template> \
    void Name(const LocalTensor<T> &dst, TB_AC_LIST Sources, const tilebench::Scratch &tmp, \
              int32_t count, TB_AC_HERE) { \
        tilebench::compute(at(TB_AC_##Name), count, dst, tilebench::as<T>(a), second, 0, tmp.local); \
    } \
    template <TB_AC_LIST Template> \
    void Name(const LocalTensor<T> &dst, TB_AC_LIST Sources, const tilebench::Scratch &tmp = {}, \
              TB_AC_HERE) { \
        tilebench::compute(at(TB_AC_##Name), tilebench::size_of_either(dst, a), dst, \
                           tilebench::as<T>(a), second, 0, tmp.local); \
    }

#define TB_AC_MATH(Name, ...) \
    TB_AC_HIGH_LEVEL(Name, (typename T, auto... options), (const LocalTensor<T> &a), {})
TB_AC_MATH_CALLS(TB_AC_MATH)

#define TB_AC_MATH_OF_TWO(Name, ...) \
    TB_AC_HIGH_LEVEL(Name, (typename T, bool isReuseSource = false, typename A, typename B), \
                     (const A &a, const B &b), tilebench::as<T>(b))
TB_AC_MATH_OF_TWO_CALLS(TB_AC_MATH_OF_TWO)
/* clang-format on */

template <typename T, uint8_t taylorTerms, bool isReuseSource = false>
void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &tmp,
         int32_t count, TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Exp), count, dst, src, {}, 0, tmp.local);
}

#define TB_AC_CLAMP(Name)                                                                          \
    template <typename T, bool isReuseSource = false, typename S>                                  \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &tmp, \
              S bound, int32_t count, TB_AC_HERE) {                                                \
        tilebench::compute(at(TB_AC_##Name), count, dst, src, tilebench::as<T>(bound), 0,          \
                           tmp.local);                                                             \
    }                                                                                              \
    template <typename T, bool isReuseSource = false, typename S>                                  \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, S bound, int32_t count,        \
              TB_AC_HERE) {                                                                        \
        Name(dst, src, tilebench::Scratch(), bound, count, at);                                    \
    }
TB_AC_CLAMP(ClampMin)
TB_AC_CLAMP(ClampMax)

template <typename T, bool isReuseSource = false, typename S>
void Swish(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t count, S beta,
           TB_AC_HERE) {
    tilebench::compute(at(TB_AC_Swish), count, dst, src, tilebench::as<T>(beta));
}

template <typename T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T> &dst, const LocalTensor<T> &a, const LocalTensor<T> &gate,
            float beta, const tilebench::Scratch &tmp, int32_t count, TB_AC_HERE) {
    tilebench::compute(at(TB_AC_SwiGLU), count, dst, a, gate, tilebench::scalar_of<float>(beta),
                       tmp.local);
}
template <typename T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T> &dst, const LocalTensor<T> &a, const LocalTensor<T> &gate,
            float beta, int32_t count, TB_AC_HERE) {
    SwiGLU(dst, a, gate, beta, tilebench::Scratch(), count, at);
}

struct SumParams {
    uint32_t outter = 1, inner = 0, n = 0;
};
using MeanParams = SumParams;

#define TB_AC_ROW_SUM(Name)                                                                        \
    template <typename T, typename Accumulator = T>                                                \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &tmp, \
              const SumParams &p, TB_AC_HERE) {                                                    \
        tb_ac_matrix to = {dst.local, 1, 0}, from = {src.local, p.inner, 1};                       \
        tilebench::run(tb_ac_reduce_rows, at(TB_AC_##Name),                                        \
                       {tilebench::type_of<T>(), p.outter, p.n, to, from, tmp.local});             \
    }                                                                                              \
    template <typename T, typename Accumulator = T>                                                \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const SumParams &p,            \
              TB_AC_HERE) {                                                                        \
        Name(dst, src, tilebench::Scratch(), p, at);                                               \
    }
TB_AC_ROW_SUM(Sum)
TB_AC_ROW_SUM(Mean)

/* The reductions of a matrix along its rows (AR) or its columns (RA). */
namespace Pattern::Reduce {
struct AR {};
struct RA {};
} // namespace Pattern::Reduce

#define TB_AC_MATRIX_REDUCE(Name, entry)                                                           \
    template <typename T, typename Axes, bool isReuseSource = false>                               \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t *shape,         \
              bool padded, TB_AC_HERE) {                                                           \
        constexpr bool down = std::is_same<Axes, Pattern::Reduce::RA>::value;                      \
        int64_t block = padded ? 32 / sizeof(T) : 1;                                               \
        int64_t pitch = (shape[1] + block - 1) / block * block;                                    \
        tb_ac_matrix to = {dst.local, 1, 0},                                                       \
                     from = {src.local, down ? 1 : pitch, down ? pitch : 1};                       \
        tilebench::run(entry, at(TB_AC_##Name),                                                    \
                       {tilebench::type_of<T>(), shape[down], shape[!down], to, from});            \
    }                                                                                              \
    template <typename T, typename Axes, bool isReuseSource = false>                               \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &,    \
              const uint32_t *shape, bool padded, TB_AC_HERE) {                                    \
        AscendC::Name<T, Axes>(dst, src, shape, padded, at);                                       \
    }
TB_AC_MATRIX_REDUCE(ReduceSum, tb_ac_reduce_rows)
TB_AC_MATRIX_REDUCE(ReduceMax, tb_ac_reduce_rows)
TB_AC_MATRIX_REDUCE(ReduceMin, tb_ac_reduce_rows)
TB_AC_MATRIX_REDUCE(ReduceMean, tb_ac_reduce_rows)

} // namespace AscendC

#endif
