/* The vector layer for AVX-512 (F, BW, DQ and VL) with BMI2. portable.h and vec.h say what each
 * function does. */
#define VEC_BYTES 64
#define VEC_REGISTERS 32
#include "kernels/simd/types.h"

#include <immintrin.h>

/* Bytes that a mask leaves out are not touched, and cannot fault. */
#define VEC_HAS_MASKS

INLINE vec vec_load_part(const void *from, int64_t bytes, vec rest) {
    return (vec)_mm512_mask_loadu_epi8((__m512i)rest, _bzhi_u64(UINT64_MAX, bytes), from);
}

INLINE void vec_store_part(void *to, int64_t bytes, vec v) {
    _mm512_mask_storeu_epi8(to, _bzhi_u64(UINT64_MAX, bytes), (__m512i)v);
}

#define BLEND_BY(relation, bits)                                                                   \
    (vec) _mm512_mask_blend_epi##bits(                                                             \
        _mm512_cmp##relation##_epi##bits##_mask((__m512i)a, (__m512i)b), (__m512i)no,              \
        (__m512i)yes)

INLINE vec vec_if_greater(int size, vec a, vec b, vec yes, vec no) {
    return size == 2 ? BLEND_BY(gt, 16) : BLEND_BY(gt, 32);
}

INLINE vec vec_if_equal(int size, vec a, vec b, vec yes, vec no) {
    return size == 2 ? BLEND_BY(eq, 16) : BLEND_BY(eq, 32);
}

#define VEC_HAS_TABLES

/* For each index, taken modulo 32, that entry of the table. */
INLINE f32v vec_look_up(const float table[32], u32v index) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), (__m512i)index,
                                  _mm512_loadu_ps(table + 16));
}

#define VEC_HAS_SCALING

/* x * 2^n for a whole n. An infinite n gives 0 or infinity even where x is a NaN. */
INLINE f32v vec_scale(f32v x, f32v n) {
    return _mm512_scalef_ps(x, n);
}

INLINE f32v vec_round(f32v x) {
    return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT);
}

INLINE void vec_stream(void *to, vec v) {
    _mm512_stream_si512(to, (__m512i)v);
}

INLINE vec vec_blend(vec mask, vec if_set, vec if_clear) {
    return (vec)_mm512_ternarylogic_epi32((__m512i)mask, (__m512i)if_set, (__m512i)if_clear, 0xca);
}

INLINE i16v vec_with_sign(i16v magnitude, i16v sign) {
    return (magnitude ^ sign >> 15) - (sign >> 15);
}

INLINE f32v vec_fma_f32(f32v a, f32v b, f32v c) {
    return _mm512_fmadd_ps(a, b, c);
}

INLINE f64v vec_fma_f64(f64v a, f64v b, f64v c) {
    return _mm512_fmadd_pd(a, b, c);
}

INLINE f32v vec_max_f32(f32v a, f32v b) {
    return _mm512_max_ps(a, b);
}

INLINE f32v vec_min_f32(f32v a, f32v b) {
    return _mm512_min_ps(a, b);
}

INLINE f32v vec_sqrt(f32v x) {
    return _mm512_sqrt_ps(x);
}

INLINE vec vec_zip(int size, vec a, vec b, bool high) {
    __m512i x = (__m512i)a, y = (__m512i)b;
    switch (size) {
    case 1: return (vec)(high ? _mm512_unpackhi_epi8(x, y) : _mm512_unpacklo_epi8(x, y));
    case 2: return (vec)(high ? _mm512_unpackhi_epi16(x, y) : _mm512_unpacklo_epi16(x, y));
    case 4: return (vec)(high ? _mm512_unpackhi_epi32(x, y) : _mm512_unpacklo_epi32(x, y));
    case 8: return (vec)(high ? _mm512_unpackhi_epi64(x, y) : _mm512_unpacklo_epi64(x, y));
    default: return high ? b : a;
    }
}

INLINE vec vec_load_lanes(const char *from, int64_t stride) {
    __m512i v = _mm512_castsi128_si512(_mm_loadu_si128((const void *)from));
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + stride)), 1);
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + 2 * stride)), 2);
    return (vec)_mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + 3 * stride)), 3);
}

INLINE vec vec_lanes_in_order(const vec *v, int count, int index) {
    const vec *from = v + 4 * index % count;
    int lane = 4 * index / count;
    i64v pairs = (i64v){0, 1, 8, 9, 2, 3, 10, 11} + 2 * lane;
    __m512i first = _mm512_permutex2var_epi64((__m512i)from[0], (__m512i)pairs, (__m512i)from[1]);
    if (count == 2)
        return (vec)first;
    __m512i second = _mm512_permutex2var_epi64((__m512i)from[2], (__m512i)pairs, (__m512i)from[3]);
    return (vec)_mm512_shuffle_i64x2(first, second, 0x44);
}

/* Packing works within lanes, so a permutation restores the order. */
INLINE vec vec_pack_masks(int size, const vec *masks) {
    __m512i even_odd = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
    if (size == 1)
        return masks[0];
    if (size == 2)
        return (vec)_mm512_permutexvar_epi64(
            even_odd, _mm512_packs_epi16((__m512i)masks[0], (__m512i)masks[1]));
    __m512i words[4];
    UNROLLED_FOR (int i = 0; i < 4; i++)
        words[i] =
            size == 4
                ? (__m512i)masks[i]
                : _mm512_permutexvar_epi64(even_odd, _mm512_packs_epi32((__m512i)masks[2 * i],
                                                                        (__m512i)masks[2 * i + 1]));
    __m512i bytes = _mm512_packs_epi16(_mm512_packs_epi32(words[0], words[1]),
                                       _mm512_packs_epi32(words[2], words[3]));
    return (vec)_mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
}

INLINE uint64_t vec_mask_bits(vec mask) {
    return _mm512_movepi8_mask((__m512i)mask);
}

INLINE vec vec_load_half(const void *from) {
    return (vec)_mm512_castsi256_si512(_mm256_loadu_si256(from));
}

INLINE u32v vec_load_high_halves(const void *from) {
    return (u32v)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from)) << 16;
}

INLINE vec vec_high_halves(u32v a, u32v b) {
    u32v odd = (u32v){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * 0x40004 + 0x30001;
    return (vec)_mm512_permutex2var_epi16((__m512i)a, (__m512i)odd, (__m512i)b);
}

INLINE f32v2 vec_widen_f16(vec v) {
    union {
        vec whole;
        __m256i halves[2]; /* this way, a vector from memory converts as it loads */
    } u = {v};
    return (f32v2){(f32v)_mm512_cvtph_ps(u.halves[0]), (f32v)_mm512_cvtph_ps(u.halves[1])};
}

INLINE vec vec_narrow_f16(f32v2 wide) {
    __m256i low = _mm512_cvtps_ph(wide.low, _MM_FROUND_TO_NEAREST_INT);
    __m256i high = _mm512_cvtps_ph(wide.high, _MM_FROUND_TO_NEAREST_INT);
    return (vec)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

INLINE vec vec_load_i8(int size, const void *from) {
    return (vec)(size == 2 ? _mm512_cvtepi8_epi16(_mm256_loadu_si256(from))
                           : _mm512_cvtepi8_epi32(_mm_loadu_si128(from)));
}

INLINE u32v vec_dot_i16(i16v a, i16v b) {
    return (u32v)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}

#ifdef __AVX512F__ /* and not an emulation of it */
#define VEC_HAS_DOTS

/* Adds the products of two neighbouring bf16s to each sum, with subnormal numbers as 0. Only where
 * tb_has_fast_bf16_dot(): as assembly, it lets the rest of the build run on any AVX-512. */
INLINE f32v vec_dot_bf16(vec a, vec b, f32v sums) {
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

/* Adds four products of an unsigned and a signed byte to each sum. Only on a CPU with VNNI. */
INLINE f32v vec_dot_bytes(vec unsigned_bytes, vec signed_bytes, f32v sums) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(unsigned_bytes), "v"(signed_bytes));
    return sums;
}

/* Interleaves 16 elements from each of two rows of 16 bits, or from each of four rows of bytes. */
INLINE vec vec_load_pairs(const char *from, int64_t stride) {
    u32v pairs = (u32v){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * 0x10001 + 0x200000;
    return (vec)_mm512_permutex2var_epi16((__m512i)vec_load_half(from), (__m512i)pairs,
                                          (__m512i)vec_load_half(from + stride));
}

INLINE vec vec_load_quads(const char *from, int64_t stride) {
    __m512i words = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m512i bytes = _mm512_set4_epi32(0x0f0b0703, 0x0e0a0602, 0x0d090501, 0x0c080400);
    return (vec)_mm512_shuffle_epi8(
        _mm512_permutexvar_epi32(words, (__m512i)vec_load_lanes(from, stride)), bytes);
}

INLINE u16v vec_min_u16(u16v a, u16v b) {
    return (u16v)_mm512_min_epu16((__m512i)a, (__m512i)b);
}
#endif
