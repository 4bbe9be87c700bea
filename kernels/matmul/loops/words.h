/* The loops work on words of 32 bits. A word is one f32, or two or four neighbours along K for
 * an instruction that multiplies them all and adds their products. Two of those need a correction:
 *
 *     BF16_PAIRS   takes subnormal factors and sums as 0, so every word is watched for tiny ones
 *     I8_QUADS     needs b unsigned. It is raised by 128, and a row's sums start as much lower */
#ifndef KERNELS_MATMUL_LOOPS_WORDS_H
#define KERNELS_MATMUL_LOOPS_WORDS_H

#include "kernels/matmul/multiply.h"
#include "kernels/simd/maths.h"

enum { WORD_BYTES = 4, LANES = VEC_BYTES / WORD_BYTES };

/* What words are made from. The first three give f32s, and I8_PAIRS gives pairs of i16. */
typedef enum { F32_WORDS, F16_WORDS, BF16_WORDS, I8_PAIRS, BF16_PAIRS, I8_QUADS, FORMS } word_form;

/* ROW(form, ...) for each form that this instruction set has, and for each kind of word. */
#ifdef VEC_HAS_DOTS
#define EACH_ARITHMETIC(ROW) ROW(F32_WORDS) ROW(I8_PAIRS) ROW(BF16_PAIRS) ROW(I8_QUADS)
#else
#define EACH_ARITHMETIC(ROW) ROW(F32_WORDS) ROW(I8_PAIRS)
#endif
#define EACH_FORM(ROW) EACH_ARITHMETIC(ROW) ROW(F16_WORDS) ROW(BF16_WORDS)

INLINE word_form form_of(tb_dtype dtype, bool may_flush) {
#ifdef VEC_HAS_DOTS
    if (dtype == TB_BF16 && may_flush && tb_has_fast_bf16_dot())
        return BF16_PAIRS;
    if (dtype == TB_I8 && __builtin_cpu_supports("avx512vnni"))
        return I8_QUADS;
#endif
    (void)may_flush;
    return dtype == TB_F32   ? F32_WORDS
           : dtype == TB_F16 ? F16_WORDS
           : dtype == TB_I8  ? I8_PAIRS
                             : BF16_WORDS;
}

/* The form that stands for all those whose words are alike. */
INLINE word_form arithmetic_of(word_form form) {
    return form < I8_PAIRS ? F32_WORDS : form;
}

INLINE int64_t element_bytes(word_form form) {
    return form == F32_WORDS ? 4 : form == I8_PAIRS || form == I8_QUADS ? 1 : 2;
}

/* Elements in a word. */
INLINE int64_t depth_of(word_form form) {
    return form < I8_PAIRS ? 1 : form == I8_QUADS ? 4 : 2;
}

INLINE int64_t words_in(word_form form, int64_t k) {
    return form < I8_PAIRS ? k : form == I8_QUADS ? (k + 3) / 4 : (k + 1) / 2;
}

/* The bytes of the elements that make one word. */
INLINE int64_t source_bytes(word_form form) {
    return depth_of(form) * element_bytes(form);
}

/* A vector of words from elements that lie side by side along K. */
INLINE vec load_along(word_form form, const void *from) {
    return form == F16_WORDS    ? (vec)vec_widen_f16(vec_load_half(from)).low
           : form == BF16_WORDS ? (vec)vec_load_high_halves(from)
           : form == I8_PAIRS   ? vec_load_i8(2, from)
                                : vec_load_once(from);
}

/* The same from `bytes` only, and then zeros. */
INLINE vec load_part_along(word_form form, const void *from, int64_t bytes) {
    vec part = vec_load_part(from, bytes, (vec){0});
    return load_along(form, &part);
}

/* A word for each of LANES columns that lie side by side. It reads depth_of() rows. */
INLINE vec load_across(word_form form, const char *row, int64_t stride) {
#ifdef VEC_HAS_DOTS
    if (form == BF16_PAIRS)
        return vec_load_pairs(row, stride);
    if (form == I8_QUADS)
        return vec_load_quads(row, stride);
#endif
    if (form == I8_PAIRS)
        return (vec)(((u32v)vec_load_i8(4, row) & 0xffff) | (u32v)vec_load_i8(4, row + stride)
                                                                << 16);
    return load_along(form, row);
}

INLINE vec broadcast_word(const void *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return vec_splat(WORD_BYTES, word);
}

/* Sums are f32, or i32 in the same type. That way the compiler keeps each in one register. */
INLINE f32v multiply_add(word_form form, vec a, vec b, f32v sums) {
#ifdef VEC_HAS_DOTS
    if (form == BF16_PAIRS)
        return vec_dot_bf16(a, b, sums);
    if (form == I8_QUADS)
        return vec_dot_bytes(b ^ 0x80, a, sums);
#endif
    return form == I8_PAIRS ? (f32v)((u32v)sums + vec_dot_i16((i16v)a, (i16v)b))
                            : vec_mul_add((f32v)a, (f32v)b, sums);
}

INLINE f32v add_sums(word_form form, f32v a, f32v b) {
    return element_bytes(form) == 1 ? (f32v)((u32v)a + (u32v)b) : a + b;
}

/* Keeps the least magnitudes other than 0. Each is doubled to drop its sign, less 1 so 0 wraps. */
#define NOTHING_SEEN (~(vec){0})

INLINE vec watch(word_form form, vec least, vec words) {
#ifdef VEC_HAS_DOTS
    if (form == BF16_PAIRS)
        return (vec)vec_min_u16((u16v)least, (u16v)words + (u16v)words - 1);
#endif
    (void)form, (void)words;
    return least;
}

/* A bf16 of 2^-56 or more is a multiple of 2^-63. So sums of their products are never subnormal. */
INLINE void report_tiny(word_form form, vec least, bool *met_tiny) {
    enum { SMALLEST_SAFE = (127 - 56) << 7 };
    if (form == BF16_PAIRS && vec_mask_bits((vec)((u16v)least < 2 * SMALLEST_SAFE - 1)))
        *met_tiny = true;
}

#endif
