/* The high-level calls, which the chip makes of several instructions. Ours need no scratch tensor.
 * Where the chip's are sure to use one, it cannot be trusted afterwards. */
#ifndef TILEBENCH_DEVICE_COMPOUND_H
#define TILEBENCH_DEVICE_COMPOUND_H

#include "operands.h"

namespace tilebench {

using Scratch = LocalTensor<uint8_t>;
/* A call that takes fewer may be a single instruction. */
constexpr int CYCLES_WITH_SCRATCH = 6;

/* One of the sources may be a scalar. */
template <typename T, typename A, typename B>
void map_either(tb_ac_site site, const LocalTensor<T> &dst, const A &a, const B &b, int32_t count) {
    if constexpr (std::is_convertible<A, double>::value)
        run(tb_ac_map, site, {operand(dst), NONE, operand(b), first(count), scalar_of<T>(a), 0});
    else if constexpr (std::is_convertible<B, double>::value)
        run(tb_ac_map, site, unary(dst, a, first(count), {}, scalar_of<T>(b)));
    else
        run(tb_ac_map, site, binary(dst, a, b, first(count)));
}

template <typename T, typename A> uint32_t size_of_either(const LocalTensor<T> &dst, const A &a) {
    if constexpr (std::is_convertible<A, double>::value)
        return dst.GetSize();
    else
        return a.GetSize();
}

} // namespace tilebench

namespace AscendC {

#define TB_AC_MATH(Name, types, cycles)                                                            \
    template <typename T, auto... options>                                                         \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t count, TB_AC_HERE) {   \
        using namespace tilebench;                                                                 \
        run(tb_ac_map, at(TB_AC_##Name), unary(dst, src, first(count)));                           \
    }                                                                                              \
    template <typename T, auto... options>                                                         \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &tmp, \
              int32_t count, TB_AC_HERE) {                                                         \
        Name(dst, src, count, at);                                                                 \
        if ((cycles) >= tilebench::CYCLES_WITH_SCRATCH)                                            \
            tb_ac_used_scratch(at(TB_AC_##Name), tmp.local, dst.local);                            \
    }                                                                                              \
    template <typename T, auto... options>                                                         \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src,                                \
              const tilebench::Scratch &tmp = {}, TB_AC_HERE) {                                    \
        Name(dst, src, tmp, src.GetSize(), at);                                                    \
    }
TB_AC_MATH_CALLS(TB_AC_MATH)
#undef TB_AC_MATH

template <typename T, uint8_t taylorTerms, bool isReuseSource = false>
void Exp(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &,
         int32_t count, TB_AC_HERE) {
    tilebench::run(tb_ac_map, at(TB_AC_Exp), tilebench::unary(dst, src, tilebench::first(count)));
}

#define TB_AC_MATH_OF_TWO(Name)                                                                    \
    template <typename T, bool isReuseSource = false, typename A, typename B>                      \
    void Name(const LocalTensor<T> &dst, const A &a, const B &b, int32_t count, TB_AC_HERE) {      \
        tilebench::map_either(at(TB_AC_##Name), dst, a, b, count);                                 \
    }                                                                                              \
    template <typename T, bool isReuseSource = false, typename A, typename B>                      \
    void Name(const LocalTensor<T> &dst, const A &a, const B &b, const tilebench::Scratch &tmp,    \
              int32_t count, TB_AC_HERE) {                                                         \
        Name(dst, a, b, count, at);                                                                \
        tb_ac_used_scratch(at(TB_AC_##Name), tmp.local, dst.local);                                \
    }                                                                                              \
    template <typename T, bool isReuseSource = false, typename A, typename B>                      \
    void Name(const LocalTensor<T> &dst, const A &a, const B &b,                                   \
              const tilebench::Scratch &tmp = {}, TB_AC_HERE) {                                    \
        Name(dst, a, b, tmp, tilebench::size_of_either(dst, a), at);                               \
    }
TB_AC_MATH_OF_TWO(Power)
TB_AC_MATH_OF_TWO(Fmod)
TB_AC_MATH_OF_TWO(Xor)
TB_AC_MATH_OF_TWO(GeGLU)
TB_AC_MATH_OF_TWO(ReGlu)
#undef TB_AC_MATH_OF_TWO

#define TB_AC_CLAMP(Name)                                                                          \
    template <typename T, bool isReuseSource = false, typename S>                                  \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, S bound, int32_t count,        \
              TB_AC_HERE) {                                                                        \
        tilebench::map_either(at(TB_AC_##Name), dst, src, bound, count);                           \
    }                                                                                              \
    template <typename T, bool isReuseSource = false, typename S>                                  \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &,    \
              S bound, int32_t count, TB_AC_HERE) {                                                \
        Name(dst, src, bound, count, at);                                                          \
    }
TB_AC_CLAMP(ClampMin)
TB_AC_CLAMP(ClampMax)
#undef TB_AC_CLAMP

template <typename T, bool isReuseSource = false, typename S>
void Swish(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t count, S beta,
           TB_AC_HERE) {
    tilebench::map_either(at(TB_AC_Swish), dst, src, beta, count);
}

template <typename T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T> &dst, const LocalTensor<T> &a, const LocalTensor<T> &gate,
            float beta, int32_t count, TB_AC_HERE) {
    tb_ac_vector v = tilebench::binary(dst, a, gate, tilebench::first(count));
    v.scalar = tilebench::scalar_of<float>(beta);
    tb_ac_map(at(TB_AC_SwiGLU), &v);
}
template <typename T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T> &dst, const LocalTensor<T> &a, const LocalTensor<T> &gate,
            float beta, const tilebench::Scratch &tmp, int32_t count, TB_AC_HERE) {
    SwiGLU(dst, a, gate, beta, count, at);
    tb_ac_used_scratch(at(TB_AC_SwiGLU), tmp.local, dst.local);
}

struct SumParams {
    uint32_t outter = 1, inner = 0, n = 0;
};
using MeanParams = SumParams;

#define TB_AC_ROW_SUM(Name)                                                                        \
    template <typename T, typename Accumulator = T>                                                \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const SumParams &p,            \
              TB_AC_HERE) {                                                                        \
        tilebench::run(tb_ac_reduce_rows, at(TB_AC_##Name),                                        \
                       {tilebench::type_of<T>(),                                                   \
                        p.outter,                                                                  \
                        p.n,                                                                       \
                        {dst.local, 1, 0},                                                         \
                        {src.local, p.inner, 1},                                                   \
                        {},                                                                        \
                        {}});                                                                      \
    }                                                                                              \
    template <typename T, typename Accumulator = T>                                                \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &,    \
              const SumParams &p, TB_AC_HERE) {                                                    \
        Name(dst, src, p, at);                                                                     \
    }
TB_AC_ROW_SUM(Sum)
TB_AC_ROW_SUM(Mean)
#undef TB_AC_ROW_SUM

/* The reductions of a matrix along its rows (AR) or its columns (RA). */
namespace Pattern::Reduce {
struct AR {};
struct RA {};
} // namespace Pattern::Reduce

#define TB_AC_MATRIX_REDUCE(Name)                                                                  \
    template <typename T, typename Axes, bool isReuseSource = false>                               \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t *shape,         \
              bool padded, TB_AC_HERE) {                                                           \
        constexpr bool down = std::is_same<Axes, Pattern::Reduce::RA>::value;                      \
        int64_t block = padded ? 32 / sizeof(T) : 1;                                               \
        int64_t pitch = (shape[1] + block - 1) / block * block;                                    \
        tilebench::run(tb_ac_reduce_rows, at(TB_AC_##Name),                                        \
                       {tilebench::type_of<T>(),                                                   \
                        shape[down],                                                               \
                        shape[!down],                                                              \
                        {dst.local, 1, 0},                                                         \
                        {src.local, down ? 1 : pitch, down ? pitch : 1},                           \
                        {},                                                                        \
                        {}});                                                                      \
    }                                                                                              \
    template <typename T, typename Axes, bool isReuseSource = false>                               \
    void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &,    \
              const uint32_t *shape, bool padded, TB_AC_HERE) {                                    \
        AscendC::Name<T, Axes>(dst, src, shape, padded, at);                                       \
    }
TB_AC_MATRIX_REDUCE(ReduceSum)
TB_AC_MATRIX_REDUCE(ReduceMax)
TB_AC_MATRIX_REDUCE(ReduceMin)
#undef TB_AC_MATRIX_REDUCE

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

/* Without a shape, that of the tiling applies. */
template <typename T, auto... options, typename Tiling, typename = decltype(Tiling::srcK)>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &sum, const LocalTensor<T> &max,
             const LocalTensor<T> &src, const Tiling &tiling, const SoftMaxShapeInfo &shape = {},
             TB_AC_HERE) {
    int64_t rows = shape.srcK ? shape.oriSrcM : tiling.srcM;
    int64_t pitch = shape.srcK ? shape.srcK : tiling.srcK;
    tilebench::run(tb_ac_reduce_rows, at(TB_AC_SoftMax),
                   {tilebench::type_of<T>(),
                    rows,
                    shape.srcK ? shape.oriSrcK : pitch,
                    {dst.local, pitch, 1},
                    {src.local, pitch, 1},
                    sum.local,
                    max.local});
}
template <typename T, auto... options, typename Tiling, typename = decltype(Tiling::srcK)>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &sum, const LocalTensor<T> &max,
             const LocalTensor<T> &src, const tilebench::Scratch &tmp, const Tiling &tiling,
             const SoftMaxShapeInfo &shape = {}, TB_AC_HERE) {
    SoftMax(dst, sum, max, src, tiling, shape, at);
    tb_ac_used_scratch(at(TB_AC_SoftMax), tmp.local, dst.local);
}
template <typename T, auto... options, typename Tiling, typename = decltype(Tiling::srcK)>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const Tiling &tiling,
             const SoftMaxShapeInfo &shape = {}, TB_AC_HERE) {
    SoftMax(dst, LocalTensor<T>(), LocalTensor<T>(), src, tiling, shape, at);
}
template <typename T, auto... options, typename Tiling, typename = decltype(Tiling::srcK)>
void SoftMax(const LocalTensor<T> &dst, const LocalTensor<T> &src, const tilebench::Scratch &tmp,
             const Tiling &tiling, const SoftMaxShapeInfo &shape = {}, TB_AC_HERE) {
    SoftMax(dst, LocalTensor<T>(), LocalTensor<T>(), src, tmp, tiling, shape, at);
}

} // namespace AscendC

#endif
