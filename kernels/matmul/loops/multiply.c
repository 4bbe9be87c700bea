/* Chooses how to multiply two blocks, and walks over their tiles. */
#include <stdlib.h>

#include "kernels/matmul/loops/parts.h"
#include "kernels/model/scratch.h"

enum {
    FEW_ROWS = 32,          /* up to here, packing b would cost more than it saves */
    SMALL_BYTES = 32 << 10, /* a b of this span stays in L1 as it is */
    BAND_ROWS = 48,         /* of a, that are gathered together so as to use whole cache lines */
    STREAMS = 8,            /* rows of b that are read side by side from memory */
};

/* Rows of a as words: in place if they are words already, or else packed into `spare`. */
static tb_grid rows_of_words(word_form form, tb_grid a, int64_t rows, int64_t k, char *spare) {
    if (source_bytes(form) == WORD_BYTES && a.column_stride == element_bytes(form) &&
        k % depth_of(form) == 0)
        return (tb_grid){a.data, a.row_stride, WORD_BYTES};
    PER_ISA(tb_pack_rows)(form, spare, a, rows, k);
    return (tb_grid){spare, row_pitch(form, k), WORD_BYTES};
}

/* Two strips of 4 rows are faster than one of 6 and one of 2. */
static int64_t next_strip(int64_t rows_left) {
    return rows_left == 8 ? 4 : tb_min(rows_left, STRIP_ROWS);
}

/* b's panels stay in L2, and each strip of a passes all of them while it is in L1. The first
 * `unpacked` columns of b are read in place. */
static bool multiply_by_strips(word_form form, const tb_multiplication *p, int64_t unpacked) {
    int64_t words = words_in(form, p->k);
    int64_t band = p->a.column_stride == element_bytes(form) ? STRIP_ROWS : BAND_ROWS;
    int64_t panels_bytes = tb_round_up(p->n - unpacked, PANEL_COLUMNS) * words * WORD_BYTES;
    char *panels =
        tb_scratch(TB_KEPT_PANELS, panels_bytes + tb_max(band, LANES) * row_pitch(form, p->k));
    if (!panels)
        return false;
    char *spare = panels + panels_bytes;
    if (unpacked < p->n)
        PER_ISA(tb_pack_panels)
    (form, panels, tb_grid_at(p->b, 0, unpacked), p->k, p->n - unpacked, spare);
    tile t = {.b_stride = p->b.row_stride,
              .sums_stride = p->sums_stride,
              .words = words,
              .accumulates = p->accumulates,
              .step = source_bytes(form)};
    tb_grid a = {0};
    for (int64_t row = 0, band_end = 0; row < p->m; row += t.rows) {
        t.rows = next_strip(p->m - row);
        if (row + t.rows > band_end) {
            band_end = tb_min(row + band, p->m);
            a = rows_of_words(form, tb_grid_at(p->a, row, 0), band_end - row, p->k, spare);
        }
        t.a = a.data;
        t.a_stride = a.row_stride;
        a.data += t.rows * a.row_stride;
        int64_t upcoming = row + t.rows, last = tb_min(upcoming + STRIP_ROWS, p->m) - 1;
        for (int64_t c = 0; c < p->n; c += PANEL_COLUMNS) {
            bool packed = c >= unpacked;
            t.b =
                packed ? panels + (c - unpacked) * words * WORD_BYTES : tb_grid_at(p->b, 0, c).data;
            t.sums = p->sums + row * p->sums_stride + c * WORD_BYTES;
            t.columns = tb_min(p->n - c, PANEL_COLUMNS);
            for (int i = 0; i < PREFETCHED_ROWS; i++)
                t.upcoming[i] = packed ? tb_grid_at(p->a, tb_min(upcoming++, last), 0).data : t.b;
            PER_ISA(tb_multiply_tile)(form, packed, &t);
        }
    }
    return true;
}

/* For few rows of a, and whole panels of a b with dense rows. It goes along a few rows of b at a
 * time, as memory delivers them fastest, and keeps the sums in the caches. */
static bool stream_rows(word_form form, const tb_multiplication *p) {
    char *spare = tb_scratch(TB_KEPT_PANELS, p->m * row_pitch(form, p->k));
    if (!spare)
        return false;
    tb_grid a = rows_of_words(form, p->a, p->m, p->k, spare);
    int64_t words = words_in(form, p->k), most = STREAMS;
    tile t = {.a_stride = a.row_stride,
              .b_stride = p->b.row_stride,
              .sums_stride = p->sums_stride,
              .columns = PANEL_COLUMNS};
    for (int64_t w = 0; w < words; w += most) {
        t.words = tb_min(words - w, most);
        t.accumulates = p->accumulates || w;
        for (int64_t c = 0; c < p->n; c += PANEL_COLUMNS) {
            t.b = tb_grid_at(p->b, w * depth_of(form), c).data;
            *t.upcoming = t.b + most * depth_of(form) * t.b_stride;
            for (int64_t row = 0; row < p->m; row += t.rows) {
                t.rows = next_strip(p->m - row);
                t.a = tb_grid_at(a, row, w).data;
                t.sums = p->sums + row * p->sums_stride + c * WORD_BYTES;
                PER_ISA(tb_multiply_tile)(form, false, &t);
            }
        }
    }
    return true;
}

/* What does not fill a panel, or a word, is packed. */
static bool multiply_few_rows(word_form form, const tb_multiplication *p) {
    tb_multiplication whole = *p, right = *p, odd = *p;
    whole.n = odd.n = tb_round_down(p->n, PANEL_COLUMNS);
    whole.k -= p->k % depth_of(form);
    right.n -= whole.n;
    right.b = tb_grid_at(p->b, 0, whole.n);
    right.sums += whole.n * WORD_BYTES;
    odd.k -= whole.k;
    odd.a = tb_grid_at(p->a, 0, whole.k);
    odd.b = tb_grid_at(p->b, whole.k, 0);
    odd.accumulates = true;
    return stream_rows(form, &whole) && (!right.n || multiply_by_strips(form, &right, 0)) &&
           (!odd.k || multiply_by_strips(form, &odd, 0));
}

/* Each sum costs a dot product some steps at its end, so more rows need a longer K. */
static bool suits_dots(word_form form, int64_t rows, int64_t k, int64_t stride_along_k) {
    return stride_along_k == element_bytes(form) && rows <= FEW_ROWS &&
           words_in(form, k) >= rows * LANES;
}

static bool multiply(const tb_multiplication *p) {
    if (!p->m || !p->n || !p->k) {
        for (int64_t row = 0; !p->accumulates && p->n && row < p->m; row++)
            memset(p->sums + row * p->sums_stride, 0, p->n * WORD_BYTES);
        return true;
    }
    word_form form = form_of(p->dtype);
    tb_grid sums = {p->sums, p->sums_stride, WORD_BYTES};
    if (p->n <= LANES / 2 && p->n < p->m && suits_dots(form, p->n, p->k, p->a.column_stride)) {
        tb_multiplication flipped = {p->dtype,
                                     p->n,
                                     p->m,
                                     p->k,
                                     tb_flipped(p->b),
                                     tb_flipped(p->a),
                                     .accumulates = p->accumulates};
        return PER_ISA(tb_multiply_by_dots)(form, &flipped, tb_flipped(sums));
    }
    if (suits_dots(form, p->m, p->k, p->b.row_stride))
        return PER_ISA(tb_multiply_by_dots)(form, p, sums);
    bool has_panels = p->b.column_stride == element_bytes(form) && p->n >= PANEL_COLUMNS;
    bool is_small = p->k * llabs(p->b.row_stride) <= SMALL_BYTES;
    if (has_panels && is_small && form == F32_WORDS)
        return multiply_by_strips(form, p, tb_round_down(p->n, PANEL_COLUMNS));
    if (has_panels && !is_small && p->m <= FEW_ROWS && p->k > 1)
        return multiply_few_rows(form, p);
    return multiply_by_strips(form, p, 0);
}

const tb_matmul_loops PER_ISA(tb_matmul_loops) = {multiply, PER_ISA(tb_matmul_peak)};
