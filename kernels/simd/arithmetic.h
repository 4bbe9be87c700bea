/* Arithmetic on vectors of any dtype. With a constant dtype, each function is a few instructions.
 * f16 and bf16 compute in f32 and round once; integers wrap; bool adds as OR. */
#ifndef KERNELS_SIMD_ARITHMETIC_H
#define KERNELS_SIMD_ARITHMETIC_H

#include "kernels/simd/maths.h"

/* Sums, differences and products of unsigned integers have the bits that signed ones give, so one
 * build of a loop serves both. */
enum {
    WRAPPING_DTYPES =
        TB_ALL_DTYPES & ~(TB_SET(TB_U8) | TB_SET(TB_U16) | TB_SET(TB_U32) | TB_SET(TB_U64))
};

INLINE tb_dtype as_signed(tb_dtype dtype) {
    return WRAPPING_DTYPES & TB_SET(dtype) ? dtype : dtype - 1;
}

INLINE bool is_half(tb_dtype dtype) {
    return dtype == TB_F16 || dtype == TB_BF16;
}

/* Of f16, bf16 and f32. A magnitude above it is a NaN. */
INLINE uint32_t infinity_bits(tb_dtype dtype) {
    return dtype == TB_F16 ? 0x7c00 : dtype == TB_BF16 ? 0x7f80 : 0x7f800000;
}

/* bf16 widens into its even and its odd elements, which takes no shuffle. */
INLINE f32v2 vec_widen(tb_dtype dtype, vec v) {
    return dtype == TB_F16 ? vec_widen_f16(v)
                           : (f32v2){(f32v)((u32v)v << 16), (f32v)((u32v)v & 0xffff0000)};
}

/* Undoes vec_widen(), rounding to nearest even. For bf16, a NaN must have its low 16 bits clear,
 * as one has that came from bf16 operands or from arithmetic. */
INLINE vec vec_narrow(tb_dtype dtype, f32v2 wide) {
    if (dtype == TB_F16)
        return vec_narrow_f16(wide);
    u32v even = (u32v)wide.low, odd = (u32v)wide.high;
    even += 0x7fff + (even >> 16 & 1);
    odd += 0x7fff + (odd >> 16 & 1);
    return (vec)(even >> 16 | (odd & 0xffff0000));
}

/* For results that are not exact anyway: a tie in bf16 goes away from zero, which is quicker. */
INLINE vec vec_narrow_inexact(tb_dtype dtype, f32v2 wide) {
    if (dtype == TB_F16)
        return vec_narrow_f16(wide);
    return (vec)(((u32v)wide.low + 0x8000) >> 16 | (((u32v)wide.high + 0x8000) & 0xffff0000));
}

/* bf16 in the high halves. Rounding could turn a NaN into an infinity or a zero. */
INLINE u32v round_to_bf16(f32v x) {
    u32v bits = (u32v)x;
    return (u32v)vec_where(vec_is_nan(x), (f32v)(bits | 0x400000),
                           (f32v)(bits + 0x7fff + (bits >> 16 & 1)));
}

/* Any f32s as f16 or bf16, in their order. */
INLINE vec vec_to_halves(tb_dtype dtype, f32v first, f32v second) {
    return dtype == TB_F16 ? vec_narrow_f16((f32v2){first, second})
                           : vec_high_halves(round_to_bf16(first), round_to_bf16(second));
}

/* An inexact function of f32 vectors, on those of any of TB_FLOATS. */
INLINE vec vec_apply(tb_dtype dtype, f32v (*function)(f32v), vec v) {
    if (dtype == TB_F32)
        return (vec)function((f32v)v);
    f32v2 x = vec_widen(dtype, v);
    return vec_narrow_inexact(dtype, (f32v2){function(x.low), function(x.high)});
}

INLINE vec vec_apply2(tb_dtype dtype, f32v (*function)(f32v, f32v), vec a, vec b) {
    if (dtype == TB_F32)
        return (vec)function((f32v)a, (f32v)b);
    f32v2 x = vec_widen(dtype, a), y = vec_widen(dtype, b);
    return vec_narrow_inexact(dtype, (f32v2){function(x.low, y.low), function(x.high, y.high)});
}

INLINE vec vec_truth(vec v) {
    return (vec)(v != 0) & 1;
}

/* The value in every element, rounded to the dtype. An integer dtype takes value.i. */
INLINE vec vec_of(tb_dtype dtype, tb_value value) {
    if (tb_dtype_kind(dtype) <= TB_KIND_INTEGER)
        return vec_splat(tb_dtype_size(dtype), dtype == TB_BOOL ? value.i != 0 : value.i);
    double re = value.re == value.re ? value.re : __builtin_nan("");
    double im = tb_dtype_kind(dtype) == TB_KIND_COMPLEX ? value.im : re;
    float pair[] = {(float)re, (float)im};
    uint64_t bits;
    memcpy(&bits, pair, sizeof bits);
    f32v singles = dtype == TB_C64 ? (f32v)vec_splat(8, bits) : vec_f32(pair[0]);
    f64v doubles = dtype == TB_C128 ? (f64v)vec_load_lanes((const char *)(double[]){re, im}, 0)
                                    : re - (f64v){0};
    return is_half(dtype)                       ? vec_narrow(dtype, (f32v2){singles, singles})
           : dtype == TB_F32 || dtype == TB_C64 ? (vec)singles
                                                : (vec)doubles;
}

#define ON_INTEGERS(size, a, OP, b)                                                                \
    ((size) == 1   ? (vec)((a)OP(b))                                                               \
     : (size) == 2 ? (vec)((u16v)(a)OP(u16v)(b))                                                   \
     : (size) == 4 ? (vec)((u32v)(a)OP(u32v)(b))                                                   \
                   : (vec)((u64v)(a)OP(u64v)(b)))

INLINE vec vec_add(tb_dtype dtype, vec a, vec b) {
    if (is_half(dtype)) {
        f32v2 x = vec_widen(dtype, a), y = vec_widen(dtype, b);
        return vec_narrow(dtype, (f32v2){x.low + y.low, x.high + y.high});
    }
    return dtype == TB_F32 || dtype == TB_C64    ? (vec)((f32v)a + (f32v)b)
           : dtype == TB_F64 || dtype == TB_C128 ? (vec)((f64v)a + (f64v)b)
           : dtype == TB_BOOL                    ? vec_truth(a | b)
                                                 : ON_INTEGERS(tb_dtype_size(dtype), a, +, b);
}

/* Not for bool. */
INLINE vec vec_sub(tb_dtype dtype, vec a, vec b) {
    if (is_half(dtype)) {
        f32v2 x = vec_widen(dtype, a), y = vec_widen(dtype, b);
        return vec_narrow(dtype, (f32v2){x.low - y.low, x.high - y.high});
    }
    return dtype == TB_F32 || dtype == TB_C64    ? (vec)((f32v)a - (f32v)b)
           : dtype == TB_F64 || dtype == TB_C128 ? (vec)((f64v)a - (f64v)b)
                                                 : ON_INTEGERS(tb_dtype_size(dtype), a, -, b);
}

/* For real floating dtypes. */
INLINE vec vec_div(tb_dtype dtype, vec a, vec b) {
    if (is_half(dtype)) {
        f32v2 x = vec_widen(dtype, a), y = vec_widen(dtype, b);
        return vec_narrow(dtype, (f32v2){x.low / y.low, x.high / y.high});
    }
    return dtype == TB_F64 ? (vec)((f64v)a / (f64v)b) : (vec)((f32v)a / (f32v)b);
}

/* Of each complex number in v, the parts named: 0 for real and 1 for imaginary. */
INLINE vec vec_parts(tb_dtype dtype, vec v, int first, int second) {
    u64v x = (u64v)v, picked = x;
    if (dtype == TB_C64)
        return (vec)((first ? x >> 32 : x & 0xffffffff) | (second ? x >> 32 : x) << 32);
    UNROLLED_FOR (int i = 0; i < VEC_BYTES / 8; i++)
        picked[i] = x[(i & ~1) + (i % 2 ? second : first)];
    return (vec)picked;
}

INLINE vec vec_mul_real(tb_dtype dtype, vec a, vec b) {
    if (is_half(dtype)) {
        f32v2 x = vec_widen(dtype, a), y = vec_widen(dtype, b);
        return vec_narrow(dtype, (f32v2){x.low * y.low, x.high * y.high});
    }
    return dtype == TB_F32    ? (vec)((f32v)a * (f32v)b)
           : dtype == TB_F64  ? (vec)((f64v)a * (f64v)b)
           : dtype == TB_BOOL ? vec_truth(a) & vec_truth(b)
                              : ON_INTEGERS(tb_dtype_size(dtype), a, *, b);
}

INLINE vec vec_mul(tb_dtype dtype, vec a, vec b) {
    if (tb_dtype_kind(dtype) != TB_KIND_COMPLEX)
        return vec_mul_real(dtype, a, b);
    tb_dtype part = dtype == TB_C64 ? TB_F32 : TB_F64;
    vec real_sign = vec_of(dtype, tb_real(-0.0));
    vec straight = vec_mul_real(part, vec_parts(dtype, a, 0, 0), b);
    vec crossed =
        vec_mul_real(part, vec_parts(dtype, a, 1, 1) ^ real_sign, vec_parts(dtype, b, 1, 0));
    return vec_add(dtype, straight, crossed);
}

/* 16-bit floats compare as integers once their sign and magnitude are two's complement. */
INLINE vec half_less_equal(tb_dtype dtype, i16v a, i16v b) {
    i16v a_size = a & 0x7fff, b_size = b & 0x7fff;
    int16_t infinity = (int16_t)infinity_bits(dtype);
    i16v greater = vec_with_sign(a_size, a) > vec_with_sign(b_size, b);
    return (vec) ~(greater | ((infinity - a_size) | (infinity - b_size)) >> 15);
}

/* All ones in each element where a <= b. Not for complex dtypes. */
INLINE vec vec_less_equal(tb_dtype dtype, vec a, vec b) {
    switch (dtype) {
    case TB_F16:
    case TB_BF16: return half_less_equal(dtype, (i16v)a, (i16v)b);
    case TB_F32: return (vec)((f32v)a <= (f32v)b);
    case TB_F64: return (vec)((f64v)a <= (f64v)b);
    case TB_I8: return (vec)((i8v)a <= (i8v)b);
    case TB_I16: return (vec)((i16v)a <= (i16v)b);
    case TB_I32: return (vec)((i32v)a <= (i32v)b);
    case TB_I64: return (vec)((i64v)a <= (i64v)b);
    case TB_BOOL: return (vec)((a == 0) | (b != 0));
    default: return (vec)ON_INTEGERS(tb_dtype_size(dtype), a, <=, b);
    }
}

/* The larger or the smaller of each pair, or a NaN if there is one. Not for complex dtypes. */
INLINE vec vec_extreme(tb_dtype dtype, bool larger, vec a, vec b) {
    if (dtype == TB_BOOL)
        return larger ? vec_truth(a | b) : vec_truth(a) & vec_truth(b);
    vec takes_b = larger ? vec_less_equal(dtype, a, b) : vec_less_equal(dtype, b, a);
    if (tb_dtype_kind(dtype) == TB_KIND_FLOATING)
        takes_b |= ~vec_less_equal(dtype, b, b);
    return vec_blend(takes_b, b, a);
}

/* vec_less_equal() for the VEC_BYTES elements at a and b, as one byte each. */
INLINE vec vec_less_equal_bytes(tb_dtype dtype, const char *a, const char *b) {
    vec masks[8] = {0};
    UNROLLED_FOR (int i = 0; i < tb_min(tb_dtype_size(dtype), 8); i++)
        masks[i] = vec_less_equal(dtype, vec_load(a + i * VEC_BYTES), vec_load(b + i * VEC_BYTES));
    return vec_pack_masks(tb_dtype_size(dtype), masks);
}

#endif
