/* Functions of f32 vectors of any width. They treat NaN, infinities and subnormal numbers as C's
 * do. Each is within 1.25 units of the last place (ulp) unless it says otherwise. An instruction
 * set without a fused multiply-add may differ from the others in the last bit.
 *
 * Each polynomial is a minimax fit over the range that its comment names. */
#ifndef KERNELS_SIMD_MATHS_H
#define KERNELS_SIMD_MATHS_H

#include "kernels/simd/vec.h"

enum { F32_LANES = VEC_BYTES / 4 };

#define LOG2_E 1.44269504f
/* ln 2 in two parts. The first is short, so that its product with an exponent is exact. */
#define LN2_HIGH 0.693359375f
#define LN2_LOW (-2.12194440e-4f)
/* Added to a number below 2^22, this rounds it and leaves the integer in the low bits. */
#define ROUNDER 0x1.8p23f

INLINE f32v vec_f32(float x) {
    return x - (f32v){0}; /* a sum would lose the sign of -0 */
}

/* a * b + c, as quickly as the CPU can: rounded once or twice. */
INLINE f32v vec_mul_add(f32v a, f32v b, f32v c) {
#ifdef VEC_HAS_SLOW_FMA
    return a * b + c;
#else
    return vec_fma_f32(a, b, c);
#endif
}

INLINE f32v vec_abs(f32v x) {
    return (f32v)((u32v)x & 0x7fffffff);
}

/* `size` must not be negative. */
INLINE f32v vec_copy_sign(f32v size, f32v sign) {
    return (f32v)((u32v)size | ((u32v)sign & 0x80000000));
}

INLINE i32v vec_is_nan(f32v x) {
    return x != x; /* NOLINT(misc-redundant-expression) */
}

/* The condition is the result of a comparison. */
INLINE f32v vec_where(i32v condition, f32v if_true, f32v if_false) {
#ifdef VEC_HAS_MASKS /* spelled this way, the comparison stays in a mask register */
    return (f32v)((condition & (i32v)if_true) | (~condition & (i32v)if_false));
#else
    return (f32v)vec_blend((vec)condition, (vec)if_true, (vec)if_false);
#endif
}

/* As vec_max_f32(), but a NaN on either side wins. */
INLINE f32v vec_maximum(f32v a, f32v b) {
    return vec_where(vec_is_nan(a), a, vec_max_f32(a, b));
}

/* The sum of all elements, in every element. */
INLINE f32v vec_sum_across(f32v x) {
    UNROLLED_FOR (int stage = __builtin_ctz(F32_LANES) - 1; stage >= 0; stage--)
        x += (f32v)vec_swap((vec)x, 4 << stage);
    return x;
}

/* The same for the largest. A NaN wins. */
INLINE f32v vec_max_across(f32v x) {
    UNROLLED_FOR (int stage = __builtin_ctz(F32_LANES) - 1; stage >= 0; stage--)
        x = vec_maximum(x, (f32v)vec_swap((vec)x, 4 << stage));
    return x;
}

/* Rounded correctly, as vec_sqrt() is. */
INLINE f32v vec_reciprocal(f32v x) {
    return 1 / x;
}

INLINE f32v horner(f32v x, const float *coefficients, int count) {
    f32v sum = vec_f32(coefficients[count - 1]);
    UNROLLED_FOR (int i = count - 2; i >= 0; i--)
        sum = vec_mul_add(sum, x, vec_f32(coefficients[i]));
    return sum;
}

/* The coefficients start with the constant. */
#define POLYNOMIAL(x, ...)                                                                         \
    horner(x, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

/* 2^n from n + ROUNDER. It is 0 for n = -127, and infinite for 128. */
INLINE f32v power_of_two(f32v rounded) {
    return (f32v)(((u32v)rounded << 23) + (127 << 23));
}

INLINE f32v vec_exp(f32v x) {
    x = vec_min_f32(vec_f32(89), vec_max_f32(vec_f32(-104), x));
    f32v rounded = vec_mul_add(x, vec_f32(LOG2_E), vec_f32(ROUNDER)), n = rounded - ROUNDER;
    f32v r = vec_mul_add(n, vec_f32(-LN2_LOW), vec_mul_add(n, vec_f32(-LN2_HIGH), x));
    /* |r| <= ln 2 / 2 */
    f32v y = POLYNOMIAL(r, 1, 1, 0.49999994f, 0.166665211f, 0.0416682772f, 0.00836868677f,
                        0.00138198235f);
#ifdef VEC_HAS_SCALING
    return vec_scale(y, n);
#else
    /* 2^n itself may be out of range, so it comes in two factors. */
    u32v half = (u32v)rounded >> 1 << 23;
    return y * (f32v)(half + (127 << 23)) * (f32v)((u32v)power_of_two(rounded) - half);
#endif
}

/* k * 2^r, for |r| <= 1/2. */
INLINE f32v small_exp2(float k, f32v r) {
    return POLYNOMIAL(r, k, k * 0.693147004f, k * 0.240222469f, k * 0.0555071123f,
                      k * 0.00967129413f, k * 0.0013269406f);
}

/* 2^x in fewer instructions than vec_exp(), to 3 ulp. Below 2^-125 it may give 0. */
INLINE f32v vec_exp2(f32v x) {
#ifdef VEC_HAS_SCALING
    return vec_scale(small_exp2(1, x - vec_round(x)), vec_round(x));
#else
    /* 2^n may overflow where the result does not, so the factor is 2^(n - 1). */
    x = vec_min_f32(vec_f32(129), vec_max_f32(vec_f32(-126), x));
    f32v biased = x + (ROUNDER + 126);
    return small_exp2(2, x - (biased - (ROUNDER + 126))) * (f32v)((u32v)biased << 23);
#endif
}

/* The same for x <= 0, which cannot overflow. */
INLINE f32v vec_exp2_of_negative(f32v x) {
#ifdef VEC_HAS_SCALING
    return vec_exp2(x);
#else
    x = vec_max_f32(vec_f32(-127), x);
    f32v biased = x + (ROUNDER + 127);
    return small_exp2(1, x - (biased - (ROUNDER + 127))) * (f32v)((u32v)biased << 23);
#endif
}

/* For results in f16 or bf16. The product's rounding costs up to 100 ulp of f32. */
INLINE f32v vec_exp_roughly(f32v x) {
    return vec_exp2(x * LOG2_E);
}

INLINE f32v vec_log(f32v x) {
    enum { ROOT_OF_HALF = 0x3f3504f3 };
    i32v tiny = x < 0x1p-126f;
    u32v bits = (u32v)vec_where(tiny, x * 0x1p23f, x) - ROOT_OF_HALF;
    f32v n = __builtin_convertvector(((i32v)bits >> 23) - (tiny & 23), f32v);
    f32v f = (f32v)((bits & 0x7fffff) + ROOT_OF_HALF) - 1;
    /* sqrt(1/2) <= 1 + f < sqrt(2) */
    f32v rest = POLYNOMIAL(f, -0.499999881f, 0.333333254f, -0.250016004f, 0.20002f, -0.166087627f,
                           0.14181219f, -0.132446885f, 0.129084989f, -0.0762286186f);
    f32v y = vec_mul_add(n, vec_f32(LN2_HIGH), f + vec_mul_add(f * f, rest, n * LN2_LOW));
    y = vec_where(x < __builtin_inff(), y, x);
    y = vec_where(x == 0, vec_f32(-__builtin_inff()), y);
    return vec_where(x < 0, vec_f32(__builtin_nanf("")), y);
}

INLINE f32v vec_tanh(f32v x) {
    f32v size = vec_abs(x), square = x * x;
    /* |x| < 3/4 */
    f32v rest = POLYNOMIAL(square, -0.333333164f, 0.133327201f, -0.0538945347f, 0.0214577932f,
                           -0.0076658125f, 0.00174175669f);
    f32v near = vec_mul_add(size, square * rest, size), far = 1 - 2 / (vec_exp(size + size) + 1);
    return vec_copy_sign(vec_where(size < 0.75f, near, far), x);
}

#endif
