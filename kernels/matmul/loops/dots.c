/* A few rows times a matrix whose columns are dense, as a layer's weights are when it decodes. Each
 * sum is a dot product along K, so the matrix is read once, in place. */
#include "kernels/matmul/loops/parts.h"
#include "kernels/model/scratch.h"

enum {
    DOT_ROWS = VEC_REGISTERS / 4,
    DOT_COLUMNS = 3,
    STRETCH_WORDS = 512, /* of each column, which stay in L1 until all the rows have passed */
};

typedef struct {
    const char *a; /* packed rows */
    const char *b[DOT_COLUMNS];
    int64_t pitch, bytes;       /* between those rows; of each column's stretch */
    int64_t ahead;              /* from a stretch to what is prefetched meanwhile */
    f32v (*lanes)[DOT_COLUMNS]; /* carry each row's sums from one stretch to the next */
    bool is_first, is_last;
    tb_grid sums;
    int64_t columns;
    bool accumulates;
    const uint32_t *starts; /* as in a tile */
    bool *met_tiny;
} dots;

/* Leaves the total of each column in the element of that number. */
INLINE f32v add_lanes(word_form form, const f32v *sums) {
    vec v[4] = {(vec)sums[0], (vec)sums[1], (vec)sums[2]};
    vec_interleave(WORD_BYTES, 4, v);
    f32v sum = add_sums(form, add_sums(form, (f32v)v[0], (f32v)v[1]),
                        add_sums(form, (f32v)v[2], (f32v)v[3]));
    UNROLLED_FOR (int bytes = 16; bytes < VEC_BYTES; bytes *= 2)
        sum = add_sums(form, sum, (f32v)vec_swap((vec)sum, bytes));
    return sum;
}

INLINE void add_products(word_form form, int rows, f32v sums[][DOT_COLUMNS], const char *a,
                         int64_t pitch, const vec *columns, vec *least) {
    UNROLLED_FOR (int c = 0; c < DOT_COLUMNS; c++)
        *least = watch(form, *least, columns[c]);
    UNROLLED_FOR (int r = 0; r < rows; r++) {
        /* Pairs of i16 need the row's register for their product. */
        vec row = form == I8_PAIRS ? vec_load(a + r * pitch) : vec_load_once(a + r * pitch);
        UNROLLED_FOR (int c = 0; c < DOT_COLUMNS; c++)
            sums[r][c] = multiply_add(form, row, columns[c], sums[r][c]);
    }
}

static void store_totals(word_form form, const dots *d, int rows, const f32v *totals) {
    const dots own = *d; /* which the stores cannot change */
    for (int r = 0; r < rows; r++) {
        for (int c = 0; c < own.columns; c++) {
            char *to = tb_grid_at(own.sums, r, c).data;
            f32v total = (f32v)broadcast_word((const char *)&totals[r] + c * WORD_BYTES);
            if (own.accumulates)
                total = add_sums(form, total, (f32v)broadcast_word(to));
            memcpy(to, &total, WORD_BYTES);
        }
    }
}

INLINE void multiply_dots(int rows, word_form form, const dots *d) {
    const int64_t step = LANES * source_bytes(form);
    f32v sums[DOT_ROWS][DOT_COLUMNS];
    UNROLLED_FOR (int i = 0; i < rows * DOT_COLUMNS; i++)
        sums[i / DOT_COLUMNS][i % DOT_COLUMNS] =
            d->is_first ? (f32v){0} : d->lanes[i / DOT_COLUMNS][i % DOT_COLUMNS];
    vec columns[DOT_COLUMNS], least = NOTHING_SEEN;
    const char *a = d->a;
    int64_t at = 0;
    for (; at + step <= d->bytes; at += step, a += VEC_BYTES) {
        UNROLLED_FOR (int c = 0; c < DOT_COLUMNS; c++) {
            columns[c] = load_along(form, d->b[c] + at);
            __builtin_prefetch(d->b[c] + at + d->ahead);
        }
        add_products(form, rows, sums, a, d->pitch, columns, &least);
    }
    if (at < d->bytes) {
        UNROLLED_FOR (int c = 0; c < DOT_COLUMNS; c++)
            columns[c] = load_part_along(form, d->b[c] + at, d->bytes - at);
        add_products(form, rows, sums, a, d->pitch, columns, &least);
    }
    report_tiny(form, least, d->met_tiny);
    if (!d->is_last) {
        UNROLLED_FOR (int i = 0; i < rows * DOT_COLUMNS; i++)
            d->lanes[i / DOT_COLUMNS][i % DOT_COLUMNS] = sums[i / DOT_COLUMNS][i % DOT_COLUMNS];
        return;
    }
    f32v totals[DOT_ROWS];
    UNROLLED_FOR (int r = 0; r < rows; r++) {
        totals[r] = add_lanes(form, sums[r]);
        if (form == I8_QUADS)
            totals[r] = add_sums(form, totals[r], (f32v)broadcast_word(d->starts + r));
    }
    store_totals(form, d, rows, totals);
}

/* The rows are a power of two. */
static void multiply_rows(word_form form, int rows, const dots *d) {
#define MULTIPLY_DOTS(constant)                                                                    \
    if (form == (constant))                                                                        \
    SPECIALISE_SIZE(rows, DOT_ROWS, multiply_dots, constant, d)
    EACH_FORM(MULTIPLY_DOTS)
}

bool PER_ISA(tb_multiply_by_dots)(word_form form, const tb_multiplication *p, tb_grid sums) {
    int64_t pitch = row_pitch(form, p->k), size = element_bytes(form);
    char *packed = tb_scratch(TB_KEPT_PANELS, p->m * pitch);
    if (!packed)
        return false;
    PER_ISA(tb_pack_rows)(form, packed, p->a, p->m, p->k);
    uint32_t starts[MOST_DOT_ROWS];
    survey_rows(form, (tb_grid){packed, pitch}, p->m, words_in(form, p->k), starts, p->met_tiny);
    f32v lanes[MOST_DOT_ROWS][DOT_COLUMNS];
    /* Columns that go together lie far apart, so that memory sees a few long streams. */
    int64_t apart = tb_ceil_div(p->n, DOT_COLUMNS), most = STRETCH_WORDS * depth_of(form);
    dots d = {.pitch = pitch,
              .sums.row_stride = sums.row_stride,
              .sums.column_stride = sums.column_stride * apart,
              .accumulates = p->accumulates,
              .met_tiny = p->met_tiny};
    for (int64_t column = 0; column < apart; column++) {
        d.columns = tb_ceil_div(p->n - column, apart);
        for (int64_t first = 0; first < p->k; first += most) {
            d.is_first = !first;
            d.is_last = first + most >= p->k;
            d.bytes = tb_min(most, p->k - first) * size;
            d.ahead = d.is_last ? p->b.column_stride - first * size : d.bytes;
            for (int c = 0; c < DOT_COLUMNS; c++) /* spare ones repeat the last */
                d.b[c] = tb_grid_at(p->b, first, column + tb_min(c, d.columns - 1) * apart).data;
            for (int64_t row = 0, rows = DOT_ROWS; row < p->m; row += rows) {
                while (rows > p->m - row)
                    rows /= 2;
                d.a = packed + row * pitch + words_in(form, first) * WORD_BYTES;
                d.lanes = lanes + row;
                d.starts = starts + row;
                d.sums.data = tb_grid_at(sums, row, column).data;
                multiply_rows(form, (int)rows, &d);
            }
        }
    }
    return true;
}
