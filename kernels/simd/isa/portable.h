/* The vector layer for any CPU. It also defines what the other instruction sets must do. */
#define VEC_BYTES 16
#define VEC_REGISTERS 16
#include "kernels/simd/types.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The elements of a and then b at these indices. */
#ifdef __clang__
#define SHUFFLE(type, a, b, ...) (vec) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define SHUFFLE(type, a, b, ...) (vec) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif

/* A store that bypasses the caches, to an aligned address. C has none, so beyond x86 it is an
 * ordinary one. */
INLINE void vec_stream(void *to, vec v) {
#ifdef __SSE2__
    _mm_stream_si128(to, (__m128i)v);
#else
    *(vec *)to = v;
#endif
}

/* Each byte of the mask is all ones or all zeros. */
INLINE vec vec_blend(vec mask, vec if_set, vec if_clear) {
    return (mask & if_set) | (~mask & if_clear);
}

/* Each magnitude, negated where `sign` is negative. It is 0 wherever `sign` is. */
INLINE i16v vec_with_sign(i16v magnitude, i16v sign) {
    return (magnitude ^ sign >> 15) - (sign >> 15);
}

#define VEC_HAS_SLOW_FMA

/* a * b + c, rounded once. */
INLINE f32v vec_fma_f32(f32v a, f32v b, f32v c) {
    for (int i = 0; i < 4; i++)
        c[i] = __builtin_fmaf(a[i], b[i], c[i]);
    return c;
}

INLINE f64v vec_fma_f64(f64v a, f64v b, f64v c) {
    for (int i = 0; i < 2; i++)
        c[i] = __builtin_fma(a[i], b[i], c[i]);
    return c;
}

INLINE f32v vec_sqrt(f32v x) {
#ifdef __SSE2__
    return _mm_sqrt_ps(x);
#else
    for (int i = 0; i < 4; i++)
        x[i] = __builtin_sqrtf(x[i]);
    return x;
#endif
}

/* Takes elements of `size` bytes from a and b in turn: from the low or the high half of each
 * 16-byte lane. */
INLINE vec vec_zip(int size, vec a, vec b, bool high) {
    if (size == 16)
        return high ? b : a;
    char zipped[16];
    UNROLLED_FOR (int at = 0; at < 8; at += size) {
        memcpy(zipped + 2 * at, (char *)&a + 8 * high + at, size);
        memcpy(zipped + 2 * at + size, (char *)&b + 8 * high + at, size);
    }
    memcpy(&a, zipped, 16);
    return a;
}

/* Narrows `size` masks with elements of `size` bytes, in order, to one mask of bytes. */
INLINE vec vec_pack_masks(int size, const vec *masks) {
    vec v[8] = {0};
    UNROLLED_FOR (int i = 0; i < size; i++)
        v[i] = masks[i];
    UNROLLED_FOR (int stage = 1; stage <= __builtin_ctz(size); stage++) {
        int left = size >> stage;
        UNROLLED_FOR (int i = 0; i < left; i++)
            v[i] = SHUFFLE(vec, v[2 * i], v[2 * i + 1], 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22,
                           24, 26, 28, 30);
    }
    return v[0];
}

/* One bit for each byte of a mask, low bit first. */
INLINE uint64_t vec_mask_bits(vec mask) {
    u64v bits = ((u64v)mask & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return (uint32_t)(bits[0] | bits[1] << 8);
}

/* Into the low half. The other holds anything. */
INLINE vec vec_load_half(const void *from) {
    vec v = {0};
    memcpy(&v, from, 8);
    return v;
}

/* Loads half a vector of 16-bit elements, each into the high half of a 32-bit one. */
INLINE u32v vec_load_high_halves(const void *from) {
    return (u32v)vec_zip(2, (vec){0}, vec_load_half(from), false);
}

/* The high halves of a's elements, and then of b's. */
INLINE vec vec_high_halves(u32v a, u32v b) {
    return SHUFFLE(u16v, a, b, 1, 3, 5, 7, 9, 11, 13, 15);
}

/* Scaling by 2^112 moves the exponent from one bias to the other, subnormals included. */
INLINE f32v widen_four_f16(u32v bits) {
    u32v size = (bits & 0x7fff) << 13;
    u32v special = (u32v)(size >= 0x7c00 << 13) & 0x7f800000;
    return (f32v)((u32v)((f32v)size * 0x1p112f) | special | (bits & 0x8000) << 16);
}

INLINE u32v narrow_four_f16(f32v x) {
    u32v size = (u32v)x & 0x7fffffff;
    u32v normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    /* The last place of 0.5 is that of a subnormal f16, so the addition does the rounding. */
    u32v subnormal = (u32v)((f32v)size + 0.5f) - 0x3f000000;
    u32v tiny = (u32v)(size < 113 << 23), huge = (u32v)(size >= 143 << 23);
    u32v special = 0x7c00 | ((u32v)(size > 0x7f800000) & 0x200);
    return (tiny & subnormal) | (huge & special) | (~(tiny | huge) & normal) |
           ((u32v)x >> 16 & 0x8000);
}

/* Between f16 and f32, in order and rounding to nearest even. */
INLINE f32v2 vec_widen_f16(vec v) {
    return (f32v2){widen_four_f16((u32v)vec_zip(2, v, v, false)),
                   widen_four_f16((u32v)vec_zip(2, v, v, true))};
}

INLINE vec vec_narrow_f16(f32v2 wide) {
    return SHUFFLE(u16v, narrow_four_f16(wide.low), narrow_four_f16(wide.high), 0, 2, 4, 6, 8, 10,
                   12, 14);
}

/* Loads as many i8s as fill a vector once they are widened to `size` bytes, 2 or 4. */
INLINE vec vec_load_i8(int size, const void *from) {
    vec v = {0};
    memcpy(&v, from, VEC_BYTES / size);
    v = vec_zip(1, v, v, false);
    return size == 2 ? (vec)((i16v)v >> 8) : (vec)((i32v)vec_zip(2, v, v, false) >> 24);
}

/* The products of the elements, with neighbours added. */
INLINE u32v vec_dot_i16(i16v a, i16v b) {
#ifdef __SSE2__
    return (u32v)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
    u32v sums = {0};
    for (int i = 0; i < 8; i++)
        sums[i / 2] += a[i] * b[i];
    return sums;
#endif
}
