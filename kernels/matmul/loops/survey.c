/* A pass over words that are in the cache, for the dot products that words.h says need one. */
#include "kernels/matmul/loops/parts.h"

#ifdef VEC_HAS_DOTS
INLINE vec load_up_to(const char *from, int64_t left) {
    return left >= VEC_BYTES ? vec_load(from) : vec_load_part(from, left, (vec){0});
}

/* What the row's products gain because the other factor is raised, negated. */
static uint32_t start_of(const char *row, int64_t bytes) {
    f32v gain = {0};
    for (int64_t at = 0; at < bytes; at += VEC_BYTES)
        gain = multiply_add(I8_QUADS, load_up_to(row + at, bytes - at), (vec){0}, gain);
    UNROLLED_FOR (int apart = WORD_BYTES; apart < VEC_BYTES; apart *= 2)
        gain = add_sums(I8_QUADS, gain, (f32v)vec_swap((vec)gain, apart));
    return -((u32v)gain)[0];
}

static void watch_rows(tb_grid words, int64_t rows, int64_t bytes, bool *met_tiny) {
    if (words.row_stride == bytes)
        bytes *= rows, rows = 1;
    enum { TOGETHER = 4 };
    vec least = NOTHING_SEEN;
    for (int64_t r = 0; r < rows; r++, words.data += words.row_stride) {
        int64_t at = 0;
        for (; at + TOGETHER * VEC_BYTES <= bytes; at += TOGETHER * VEC_BYTES) {
            vec of_these = NOTHING_SEEN;
            UNROLLED_FOR (int v = 0; v < TOGETHER; v++)
                of_these = watch(BF16_PAIRS, of_these, vec_load(words.data + at + v * VEC_BYTES));
            least = (vec)vec_min_u16((u16v)least, (u16v)of_these);
        }
        for (; at < bytes; at += VEC_BYTES)
            least = watch(BF16_PAIRS, least, load_up_to(words.data + at, bytes - at));
    }
    report_tiny(BF16_PAIRS, least, met_tiny);
}

void PER_ISA(tb_survey_rows)(word_form form, tb_grid words, int64_t rows, int64_t count,
                             uint32_t *starts, bool *met_tiny) {
    if (form == BF16_PAIRS)
        watch_rows(words, rows, count * WORD_BYTES, met_tiny);
    for (int64_t r = 0; form == I8_QUADS && starts && r < rows; r++)
        starts[r] = start_of(tb_grid_at(words, r, 0).data, count * WORD_BYTES);
}
#endif
