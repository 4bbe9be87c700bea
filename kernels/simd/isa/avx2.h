/* The vector layer for AVX2 with F16C and FMA. portable.h and vec.h say what each function does. */
#define VEC_BYTES 32
#define VEC_REGISTERS 16
#include "kernels/simd/types.h"

#include <immintrin.h>

INLINE void vec_stream(void *to, vec v) {
    _mm256_stream_si256(to, (__m256i)v);
}

INLINE vec vec_blend(vec mask, vec if_set, vec if_clear) {
    return (vec)_mm256_blendv_epi8((__m256i)if_clear, (__m256i)if_set, (__m256i)mask);
}

INLINE i16v vec_with_sign(i16v magnitude, i16v sign) {
    return (i16v)_mm256_sign_epi16((__m256i)magnitude, (__m256i)sign);
}

INLINE f32v vec_fma_f32(f32v a, f32v b, f32v c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE f64v vec_fma_f64(f64v a, f64v b, f64v c) {
    return _mm256_fmadd_pd(a, b, c);
}

INLINE f32v vec_max_f32(f32v a, f32v b) {
    return _mm256_max_ps(a, b);
}

INLINE f32v vec_min_f32(f32v a, f32v b) {
    return _mm256_min_ps(a, b);
}

INLINE f32v vec_sqrt(f32v x) {
    return _mm256_sqrt_ps(x);
}

INLINE vec vec_zip(int size, vec a, vec b, bool high) {
    __m256i x = (__m256i)a, y = (__m256i)b;
    switch (size) {
    case 1: return (vec)(high ? _mm256_unpackhi_epi8(x, y) : _mm256_unpacklo_epi8(x, y));
    case 2: return (vec)(high ? _mm256_unpackhi_epi16(x, y) : _mm256_unpacklo_epi16(x, y));
    case 4: return (vec)(high ? _mm256_unpackhi_epi32(x, y) : _mm256_unpacklo_epi32(x, y));
    case 8: return (vec)(high ? _mm256_unpackhi_epi64(x, y) : _mm256_unpacklo_epi64(x, y));
    default: return high ? b : a;
    }
}

INLINE vec vec_load_lanes(const char *from, int64_t stride) {
    return (vec)_mm256_set_m128i(_mm_loadu_si128((const void *)(from + stride)),
                                 _mm_loadu_si128((const void *)from));
}

INLINE vec vec_lanes_in_order(const vec *v, int count, int index) {
    __m256i a = (__m256i)v[2 * index % count], b = (__m256i)v[2 * index % count + 1];
    return (vec)(2 * index < count ? _mm256_permute2x128_si256(a, b, 0x20)
                                   : _mm256_permute2x128_si256(a, b, 0x31));
}

/* Packing works within lanes, so one permutation at the end restores the order. */
INLINE vec vec_pack_masks(int size, const vec *masks) {
    if (size == 1)
        return masks[0];
    if (size == 2)
        return (vec)_mm256_permute4x64_epi64(
            _mm256_packs_epi16((__m256i)masks[0], (__m256i)masks[1]), 0xd8);
    __m256i words[4];
    UNROLLED_FOR (int i = 0; i < 4; i++)
        words[i] =
            size == 4
                ? (__m256i)masks[i]
                : _mm256_permute4x64_epi64(
                      _mm256_packs_epi32((__m256i)masks[2 * i], (__m256i)masks[2 * i + 1]), 0xd8);
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(words[0], words[1]),
                                       _mm256_packs_epi32(words[2], words[3]));
    return (vec)_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

INLINE uint64_t vec_mask_bits(vec mask) {
    return (uint32_t)_mm256_movemask_epi8((__m256i)mask);
}

INLINE vec vec_load_half(const void *from) {
    return (vec)_mm256_castsi128_si256(_mm_loadu_si128(from));
}

INLINE u32v vec_load_high_halves(const void *from) {
    return (u32v)_mm256_cvtepu16_epi32(_mm_loadu_si128(from)) << 16;
}

INLINE vec vec_high_halves(u32v a, u32v b) {
    return (vec)_mm256_permute4x64_epi64(
        _mm256_packus_epi32((__m256i)(a >> 16), (__m256i)(b >> 16)), 0xd8);
}

INLINE f32v2 vec_widen_f16(vec v) {
    union {
        vec whole;
        __m128i halves[2]; /* this way, a vector from memory converts as it loads */
    } u = {v};
    return (f32v2){(f32v)_mm256_cvtph_ps(u.halves[0]), (f32v)_mm256_cvtph_ps(u.halves[1])};
}

INLINE vec vec_narrow_f16(f32v2 wide) {
    return (vec)_mm256_set_m128i(_mm256_cvtps_ph(wide.high, _MM_FROUND_TO_NEAREST_INT),
                                 _mm256_cvtps_ph(wide.low, _MM_FROUND_TO_NEAREST_INT));
}

INLINE vec vec_load_i8(int size, const void *from) {
    return (vec)(size == 2 ? _mm256_cvtepi8_epi16(_mm_loadu_si128(from))
                           : _mm256_cvtepi8_epi32(_mm_loadl_epi64(from)));
}

INLINE u32v vec_dot_i16(i16v a, i16v b) {
    return (u32v)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}
