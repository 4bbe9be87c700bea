/* AVX-512 for a CPU that has only AVX2. SIMDe gives most of the intrinsics, and this the rest. */
#ifndef TESTS_AVX512_INTRINSICS_H
#define TESTS_AVX512_INTRINSICS_H

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <math.h>
#include <simde/x86/avx512.h>
#include <string.h>

typedef union {
    __m512i whole;
    __m512 floats;
    __m256i half[2];
    __m256 half_floats[2];
    __m128i lane[4];
    int16_t i16[32];
    char byte[64];
} wide_parts;

#define EMULATED static __attribute__((unused, noinline))

EMULATED __m512i emulated_load(__m512i rest, uint64_t mask, const char *from) {
    wide_parts v = {rest};
    for (int i = 0; i < 64; i++)
        if (mask >> i & 1)
            v.byte[i] = from[i];
    return v.whole;
}

EMULATED void emulated_store(char *to, uint64_t mask, __m512i from) {
    wide_parts v = {from};
    for (int i = 0; i < 64; i++)
        if (mask >> i & 1)
            to[i] = v.byte[i];
}

/* Like the instruction, this faults on an address that is not a multiple of 64. */
EMULATED void emulated_stream(void *to, __m512i v) {
    if ((uintptr_t)to % 64)
        __builtin_trap();
    memcpy(to, &v, 64);
}

EMULATED uint32_t emulated_greater_16(__m512i a, __m512i b) {
    wide_parts x = {a}, y = {b};
    uint32_t mask = 0;
    for (int i = 0; i < 32; i++)
        mask |= (uint32_t)(x.i16[i] > y.i16[i]) << i;
    return mask;
}

EMULATED __m512i emulated_lanes(__m512i a, __m512i b, int picks) {
    wide_parts from[2] = {{a}, {b}}, v;
    for (int i = 0; i < 4; i++)
        v.lane[i] = from[i / 2].lane[picks >> 2 * i & 3];
    return v.whole;
}

EMULATED __m512i emulated_widen_u16(__m256i v) {
    wide_parts x = {.half = {v}};
    return (wide_parts){
        .half = {_mm256_cvtepu16_epi32(x.lane[0]), _mm256_cvtepu16_epi32(x.lane[1])}}
        .whole;
}

EMULATED __m512 emulated_widen_f16(__m256i v) {
    wide_parts x = {.half = {v}};
    return (wide_parts){.half_floats = {_mm256_cvtph_ps(x.lane[0]), _mm256_cvtph_ps(x.lane[1])}}
        .floats;
}

/* SIMDe's own differs from the instruction on subnormals, and on a NaN with an infinite scale. */
EMULATED __m512 emulated_scale(__m512 x, __m512 n) {
    for (int i = 0; i < 16; i++)
        if (isfinite(n[i]))
            x[i] = ldexpf(x[i], (int)floorf(fminf(fmaxf(n[i], -400), 400)));
        else
            x[i] = exp2f(n[i]) * (isnan(x[i]) ? 1 : x[i]);
    return x;
}

EMULATED __m512i emulated_widen_i8(__m128i v) {
    return (wide_parts){
        .half = {_mm256_cvtepi8_epi32(v), _mm256_cvtepi8_epi32(_mm_srli_si128(v, 8))}}
        .whole;
}

#undef _mm512_cmpeq_epi16_mask
#undef _mm512_cmpgt_epi16_mask
#undef _mm512_cvtps_ph
#undef _mm512_madd_epi16
#undef _mm512_scalef_ps
#undef _mm512_shuffle_i64x2
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_scalef_ps emulated_scale
#define _mm512_mask_loadu_epi8 emulated_load
#define _mm512_mask_storeu_epi8 emulated_store
#define _mm512_stream_si512 emulated_stream
#define _mm512_cmpgt_epi16_mask emulated_greater_16
#define _mm512_cmpeq_epi16_mask(a, b) ~(emulated_greater_16(a, b) | emulated_greater_16(b, a))
#define _mm512_shuffle_i64x2 emulated_lanes
#define _mm512_cvtepi8_epi32 emulated_widen_i8
#define _mm512_cvtepu16_epi32 emulated_widen_u16
#define _mm512_cvtph_ps emulated_widen_f16
#define _mm512_cvtps_ph(v, rounding)                                                               \
    _mm256_set_m128i(_mm256_cvtps_ph((wide_parts){.floats = (v)}.half_floats[1], rounding),        \
                     _mm256_cvtps_ph((wide_parts){.floats = (v)}.half_floats[0], rounding))

#endif
