/* Packing: copies operands into the order in which the microkernel reads them, as words. */
#include "kernels/matmul/loops/parts.h"

enum { ROWS_AHEAD = 8 };

/* `from` may be the end of the very row that it fills. */
INLINE void pack_row(word_form form, char *to, const char *from, int64_t k, int64_t ahead) {
    const int64_t step = LANES * source_bytes(form);
    int64_t left = k * element_bytes(form);
    for (; left >= step; left -= step, from += step, to += VEC_BYTES) {
        __builtin_prefetch(from + ahead, 0, 2);
        vec_store(to, load_along(form, from));
    }
    if (left)
        vec_store(to, load_part_along(form, from, left));
}

INLINE void pack_rows(word_form form, char *to, tb_grid from, int64_t rows, int64_t k) {
    int64_t pitch = row_pitch(form, k), size = element_bytes(form);
    if (from.column_stride != size) {
        int64_t words = tb_round_up(words_in(form, k), LANES);
        tb_grid gathered = {to + words * (WORD_BYTES - source_bytes(form)), pitch, size};
        PER_ISA(tb_move)(gathered, from, rows, k, (int)size);
        from = gathered;
    }
    for (int64_t r = 0; r < rows; r++)
        pack_row(form, to + r * pitch, tb_grid_at(from, r, 0).data, k, rows * from.row_stride);
}

void PER_ISA(tb_pack_rows)(word_form form, char *to, tb_grid from, int64_t rows, int64_t k) {
#define PACK_ROWS(constant)                                                                        \
    if (form == (constant))                                                                        \
        pack_rows(constant, to, from, rows, k);
    EACH_FORM(PACK_ROWS)
}

INLINE char *place_of(char *panels, int64_t words, int64_t column) {
    return panels + column / PANEL_COLUMNS * words * PANEL_BYTES +
           column % PANEL_COLUMNS * WORD_BYTES;
}

/* For dense rows, which it reads from end to end. Zeros fill the last word. */
INLINE void pack_across(word_form form, char *to, tb_grid from, int64_t k, int64_t n) {
    const int64_t size = element_bytes(form), depth = depth_of(form), words = words_in(form, k);
    const int64_t ahead = ROWS_AHEAD * from.row_stride;
    for (int64_t w = 0; w < words; w++, to += PANEL_BYTES) {
        const char *row = tb_grid_at(from, w * depth, 0).data;
        bool is_full = (w + 1) * depth <= k;
        int64_t c = 0;
        for (; is_full && c + PANEL_COLUMNS <= n; c += PANEL_COLUMNS) {
            UNROLLED_FOR (int v = 0; v < PANEL_VECS; v++) {
                int64_t at = (c + v * LANES) * size;
                UNROLLED_FOR (int i = 0; i < depth; i++)
                    if (v * LANES * size % LINE_BYTES == 0)
                        __builtin_prefetch(row + i * from.row_stride + at + ahead, 0, 2);
                vec_store(to + c * words * WORD_BYTES + v * VEC_BYTES,
                          load_across(form, row + at, from.row_stride));
            }
        }
        for (; c < n; c += LANES) {
            int64_t bytes = tb_min(n - c, LANES) * size;
            vec parts[WORD_BYTES];
            UNROLLED_FOR (int i = 0; i < depth; i++)
                parts[i] =
                    i && w * depth + i >= k
                        ? (vec){0}
                        : vec_load_part(row + i * from.row_stride + c * size, bytes, (vec){0});
            vec_store(place_of(to, words, c), load_across(form, (char *)parts, VEC_BYTES));
        }
    }
}

/* For any other layout: a few columns become rows of words, which are then transposed. */
static void pack_along(word_form form, char *to, tb_grid from, int64_t k, int64_t n, char *spare) {
    int64_t words = words_in(form, k), pitch = row_pitch(form, k);
    for (int64_t c = 0; c < n; c += LANES) {
        int64_t columns = tb_min(n - c, LANES);
        PER_ISA(tb_pack_rows)(form, spare, tb_flipped(tb_grid_at(from, 0, c)), columns, k);
        memset(spare + columns * pitch, 0, (LANES - columns) * pitch);
        PER_ISA(tb_move)
        ((tb_grid){place_of(to, words, c), PANEL_BYTES, WORD_BYTES},
         (tb_grid){spare, WORD_BYTES, pitch}, words, LANES, WORD_BYTES);
    }
}

void PER_ISA(tb_pack_panels)(word_form form, char *to, tb_grid from, int64_t k, int64_t n,
                             char *spare) {
    if (from.column_stride != element_bytes(form)) {
        pack_along(form, to, from, k, n, spare);
        return;
    }
#define PACK_ACROSS(constant)                                                                      \
    if (form == (constant))                                                                        \
        pack_across(constant, to, from, k, n);
    EACH_FORM(PACK_ACROSS)
}
