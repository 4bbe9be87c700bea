/* Chooses how to multiply two blocks, and walks over their tiles. */
#include <stdlib.h>

#include "kernels/matmul/loops/parts.h"
#include "kernels/model/scratch.h"

enum {
    FEW_ROWS = 64,          /* up to here, packing all of b would cost more than it saves */
    SMALL_BYTES = 32 << 10, /* a b of this span stays in L1 as it is */
    BAND_ROWS = 48,         /* of a, that are gathered together so as to use whole cache lines */
    BAND_WORDS = 64,        /* of b, that are read in place together */
    LONG_K = 128,           /* in words: this pays for transposing the sums */
    PART_COLUMNS = 64,
};

/* Rows of a as words: in place if they are words already, or else packed into `spare`. */
static tb_grid rows_of_words(word_form form, tb_grid a, int64_t rows, int64_t k, char *spare) {
    if (source_bytes(form) == WORD_BYTES && a.column_stride == element_bytes(form) &&
        k % depth_of(form) == 0)
        return (tb_grid){a.data, a.row_stride, WORD_BYTES};
    PER_ISA(tb_pack_rows)(form, spare, a, rows, k);
    return (tb_grid){spare, row_pitch(form, k), WORD_BYTES};
}

static void pack_panels(word_form form, char *to, tb_grid b, int64_t k, int64_t n, char *spare,
                        bool *met_tiny) {
    PER_ISA(tb_pack_panels)(form, to, b, k, n, spare);
    int64_t words = words_in(form, k), whole = tb_round_down(n, PANEL_COLUMNS);
    tb_grid last = {to + whole * words * WORD_BYTES, PANEL_BYTES};
    survey_rows(form, (tb_grid){to}, 1, whole * words, NULL, met_tiny);
    if (whole < n)
        survey_rows(form, last, words, n - whole, NULL, met_tiny);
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
        pack_panels(form, panels, tb_grid_at(p->b, 0, unpacked), p->k, p->n - unpacked, spare,
                    p->met_tiny);
    uint32_t starts[STRIP_ROWS];
    tile t = {.starts = starts,
              .b_stride = p->b.row_stride,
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
        survey_rows(form, a, t.rows, words, starts, p->met_tiny);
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

/* Where a prefetch has got to in some rows. */
typedef struct {
    const char *row;
    int64_t at, row_bytes, stride;
} cursor;

/* Has the tile prefetch the next stretch. */
static void prefetch_with(tile *t, cursor *c) {
    for (int i = 0; i < PREFETCHED_ROWS; i++)
        t->upcoming[i] = c->row + c->at + i * LINE_BYTES;
    for (c->at += t->words * t->step; c->at >= c->row_bytes; c->at -= c->row_bytes)
        c->row += c->stride;
}

/* For some strips of a, and whole panels of a b with dense rows. It goes along a band of b's rows,
 * and meanwhile prefetches the next band. A panel is turned into words once, in L1. */
static bool multiply_by_bands(word_form form, const tb_multiplication *p) {
    int64_t strips = tb_ceil_div(p->m, STRIP_ROWS), words = words_in(form, p->k);
    bool packs = form != F32_WORDS;
    const int64_t most = BAND_WORDS, depth = depth_of(form);
    char *panel = tb_scratch(TB_KEPT_PANELS, most * PANEL_BYTES + p->m * row_pitch(form, p->k));
    if (!panel)
        return false;
    tb_grid a = rows_of_words(form, p->a, p->m, p->k, panel + most * PANEL_BYTES);
    static const uint32_t zeros[FEW_ROWS];
    uint32_t starts[FEW_ROWS];
    survey_rows(form, a, p->m, words, starts, p->met_tiny);
    tile t = {.met_tiny = p->met_tiny,
              .a_stride = a.row_stride,
              .b_stride = p->b.row_stride,
              .sums_stride = p->sums_stride,
              .columns = PANEL_COLUMNS,
              .step = tb_ceil_div(PANEL_COLUMNS * source_bytes(form), strips)};
    for (int64_t w = 0; w < words; w += most) {
        t.words = tb_min(words - w, most);
        t.accumulates = p->accumulates || w;
        const uint32_t *own_starts = w ? zeros : starts;
        cursor next = {tb_grid_at(p->b, (w + most) * depth, 0).data, 0, p->n * element_bytes(form),
                       t.b_stride};
        for (int64_t c = 0; c < p->n; c += PANEL_COLUMNS) {
            tb_grid b = tb_grid_at(p->b, w * depth, c);
            if (packs)
                pack_panels(form, panel, b, t.words * depth, PANEL_COLUMNS, NULL, p->met_tiny);
            t.b = packs ? panel : b.data;
            for (int64_t row = 0; row < p->m; row += t.rows) {
                t.rows = next_strip(p->m - row);
                t.a = tb_grid_at(a, row, w).data;
                t.starts = own_starts + row;
                t.sums = p->sums + row * p->sums_stride + c * WORD_BYTES;
                prefetch_with(&t, &next);
                PER_ISA(tb_multiply_tile)(form, packs, &t);
            }
        }
    }
    return true;
}

/* What does not fill a panel, or a step along K, is packed. */
static bool multiply_few_rows(word_form form, const tb_multiplication *p) {
    tb_multiplication whole = *p, right = *p, odd = *p;
    whole.n = odd.n = tb_round_down(p->n, PANEL_COLUMNS);
    bool streams = p->m <= STREAMED_ROWS && p->k >= STREAMED_WORDS * depth_of(form);
    whole.k -= p->k % (depth_of(form) * (streams ? STREAMED_WORDS : 1));
    right.n -= whole.n;
    right.b = tb_grid_at(p->b, 0, whole.n);
    right.sums += whole.n * WORD_BYTES;
    odd.k -= whole.k;
    odd.a = tb_grid_at(p->a, 0, whole.k);
    odd.b = tb_grid_at(p->b, whole.k, 0);
    odd.accumulates = true;
    return (streams ? PER_ISA(tb_multiply_by_streams) : multiply_by_bands)(form, &whole) &&
           (!right.n || multiply_by_strips(form, &right, 0)) &&
           (!odd.k || multiply_by_strips(form, &odd, 0));
}

/* Plans give few rows a very large b. If no path can read that in place, it is packed in parts. */
static bool multiply_in_parts(word_form form, const tb_multiplication *p) {
    tb_multiplication part = *p;
    for (int64_t c = 0; c < p->n; c += PART_COLUMNS) {
        part.n = tb_min(p->n - c, PART_COLUMNS);
        part.b = tb_grid_at(p->b, 0, c);
        part.sums = p->sums + c * WORD_BYTES;
        if (!multiply_by_strips(form, &part, 0))
            return false;
    }
    return true;
}

static bool multiply_by_tiles(word_form form, const tb_multiplication *p) {
    bool has_panels = p->b.column_stride == element_bytes(form) && p->n >= PANEL_COLUMNS;
    bool is_small = p->k * llabs(p->b.row_stride) <= SMALL_BYTES;
    if (has_panels && is_small && form == F32_WORDS)
        return multiply_by_strips(form, p, tb_round_down(p->n, PANEL_COLUMNS));
    if (has_panels && !is_small && p->m <= FEW_ROWS && p->k >= tb_max(depth_of(form), 2))
        return multiply_few_rows(form, p);
    return p->m <= FEW_ROWS && words_in(form, p->k) >= LONG_K ? multiply_in_parts(form, p)
                                                              : multiply_by_strips(form, p, 0);
}

/* The transposed product: b's columns times a's rows. */
static tb_multiplication flip(const tb_multiplication *p) {
    return (tb_multiplication){p->dtype,
                               p->n,
                               p->m,
                               p->k,
                               tb_flipped(p->b),
                               tb_flipped(p->a),
                               .accumulates = p->accumulates,
                               .met_tiny = p->met_tiny};
}

/* Where the large operand has dense columns, the transposed product reads it in place. */
static bool suits_flipping(word_form form, const tb_multiplication *p) {
    int64_t size = element_bytes(form);
    return words_in(form, p->k) >= LONG_K &&
           (p->m < p->n ? p->m <= FEW_ROWS && p->b.row_stride == size
                        : p->n <= LANES / 2 && p->a.row_stride == size);
}

static bool multiply_flipped(word_form form, const tb_multiplication *p, tb_grid sums) {
    tb_multiplication flipped = flip(p);
    flipped.sums_stride = tb_round_up(p->m, LANES) * WORD_BYTES;
    if (!(flipped.sums = tb_scratch(TB_KEPT_FLIPPED, p->n * flipped.sums_stride)))
        return false;
    tb_grid kept = {flipped.sums, WORD_BYTES, flipped.sums_stride};
    if (p->accumulates)
        PER_ISA(tb_move)(tb_flipped(kept), tb_flipped(sums), p->n, p->m, WORD_BYTES);
    if (!multiply_by_tiles(form, &flipped))
        return false;
    PER_ISA(tb_move)(sums, kept, p->m, p->n, WORD_BYTES);
    return true;
}

/* Each sum costs a dot product some steps at its end, so more rows need a longer K. */
static bool suits_dots(word_form form, int64_t rows, int64_t k, int64_t stride_along_k) {
    return stride_along_k == element_bytes(form) && rows <= MOST_DOT_ROWS &&
           words_in(form, k) >= rows * LANES;
}

static bool multiply(const tb_multiplication *p) {
    if (!p->m || !p->n || !p->k) {
        for (int64_t row = 0; !p->accumulates && p->n && row < p->m; row++)
            memset(p->sums + row * p->sums_stride, 0, p->n * WORD_BYTES);
        return true;
    }
    word_form form = form_of(p->dtype, p->met_tiny);
    tb_grid sums = {p->sums, p->sums_stride, WORD_BYTES};
    if (p->n <= LANES / 2 && p->n < p->m && suits_dots(form, p->n, p->k, p->a.column_stride)) {
        tb_multiplication flipped = flip(p);
        return PER_ISA(tb_multiply_by_dots)(form, &flipped, tb_flipped(sums));
    }
    if (suits_dots(form, p->m, p->k, p->b.row_stride))
        return PER_ISA(tb_multiply_by_dots)(form, p, sums);
    if (suits_flipping(form, p))
        return multiply_flipped(form, p, sums);
    return multiply_by_tiles(form, p);
}

static int64_t depth_for(tb_dtype dtype) {
    return depth_of(form_of(dtype, true));
}

const tb_matmul_loops PER_ISA(tb_matmul_loops) = {multiply, PER_ISA(tb_matmul_peak), depth_for};
