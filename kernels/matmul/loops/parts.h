/* The parts that multiply.c puts together. */
#ifndef KERNELS_MATMUL_LOOPS_PARTS_H
#define KERNELS_MATMUL_LOOPS_PARTS_H

#include "kernels/matmul/loops/words.h"

/* A tile's sums stay in registers, and leave room for one row of B and one word of A. A strip is
 * the rows of A that a tile needs, and a panel its columns of B. */
enum {
    STRIP_ROWS = 6,
    PANEL_VECS = VEC_REGISTERS / 8,
    PANEL_COLUMNS = PANEL_VECS * LANES,
    PANEL_BYTES = PANEL_VECS * VEC_BYTES, /* of one row */
    PREFETCHED_ROWS = PANEL_VECS / 2,
    MOST_DOT_ROWS = LANES > 8 ? LANES : 8,
    STREAMED_ROWS = 12,
    STREAMED_WORDS = 8, /* rows of words that are read from memory side by side */
};

typedef struct {
    const char *a, *b; /* a strip of words, and a panel */
    char *sums;
    int64_t a_stride, b_stride, sums_stride; /* from row to row; a packed panel needs none */
    int64_t words;                           /* along K */
    int64_t rows, columns;
    bool accumulates;
    const uint32_t *starts; /* of each row's sums, for I8_QUADS */
    bool *met_tiny;         /* in an unpacked panel, for BF16_PAIRS */
    /* To be prefetched, each by `step` bytes for a word. With an unpacked panel only the first
     * counts. */
    const char *upcoming[PREFETCHED_ROWS];
    int64_t step;
} tile;

/* tile.c: the microkernel. An unpacked panel must be whole, and is turned into words on the way. */
void PER_ISA(tb_multiply_tile)(word_form form, bool packed, const tile *t);
int64_t PER_ISA(tb_matmul_peak)(tb_dtype dtype, int64_t rounds);

/* pack.c */

/* The bytes between packed rows: whole vectors, and an odd number of cache lines. */
INLINE int64_t row_pitch(word_form form, int64_t k) {
    return tb_round_up(words_in(form, k) * WORD_BYTES, LINE_BYTES) | LINE_BYTES;
}

/* Turns rows of k elements into rows of words, which zeros fill to whole vectors. */
void PER_ISA(tb_pack_rows)(word_form form, char *to, tb_grid from, int64_t rows, int64_t k);

/* Turns k x n elements into panels, one after another. `spare` holds LANES packed rows. */
void PER_ISA(tb_pack_panels)(word_form form, char *to, tb_grid from, int64_t k, int64_t n,
                             char *spare);

/* survey.c: for rows of `count` words, fills `starts` unless it is NULL, or sets *met_tiny. */
void PER_ISA(tb_survey_rows)(word_form form, tb_grid words, int64_t rows, int64_t count,
                             uint32_t *starts, bool *met_tiny);

INLINE void survey_rows(word_form form, tb_grid words, int64_t rows, int64_t count,
                        uint32_t *starts, bool *met_tiny) {
#ifdef VEC_HAS_DOTS
    if (form == BF16_PAIRS || form == I8_QUADS)
        PER_ISA(tb_survey_rows)(form, words, rows, count, starts, met_tiny);
#endif
    (void)form, (void)words, (void)rows, (void)count, (void)starts, (void)met_tiny;
}

/* stream.c: for up to STREAMED_ROWS of a, and a b of dense rows. It takes whole panels, and a K of
 * whole STREAMED_WORDS. */
bool PER_ISA(tb_multiply_by_streams)(word_form form, const tb_multiplication *product);

/* dots.c: for few rows of a, and a b whose columns are dense. `sums` may have any strides. */
bool PER_ISA(tb_multiply_by_dots)(word_form form, const tb_multiplication *product, tb_grid sums);

#endif
