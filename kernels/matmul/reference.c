/* Matmul's reference, in double precision. It finds elements by its own arithmetic.
 *
 * A large product would take a hundred times as long as the kernel. So each row of the output gets
 * Freivalds's test: for random weights w, (A B) w must equal A (B w). The judge is then given the
 * rows that fail it, and samples of the others. On small whole numbers the test is exact, and shows
 * any wrong element. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/matmul/matmul.h"
#include "kernels/tensor/reference.h"

enum { TERMS_IN_FULL = 1 << 22, RUN = 64, SAMPLES = 64, SAMPLE_RUN = 2 };

/* The last place of an f32 sum of terms, over the sum of their sizes. */
static const double SUM_ROUNDING = 0x1p-24;

/* The relative part is a unit of the last place; for f32, what 16384 terms may lose. */
tb_tolerance tb_matmul_tolerance(tb_dtype dtype) {
    return dtype == TB_F16    ? (tb_tolerance){0x1p-24, 0x1p-10}
           : dtype == TB_BF16 ? (tb_tolerance){0x1p-120, 0x1p-7}
           : dtype == TB_F32  ? (tb_tolerance){0x1p-120, 0x1p-14}
                              : (tb_tolerance){0, 0};
}

static double last_place(tb_dtype dtype) {
    return dtype == TB_F32 ? 2 * SUM_ROUNDING : tb_matmul_tolerance(dtype).relative;
}

static float halves[2][1 << 16]; /* f16 and bf16, by their bits */

static void decode_halves(void) {
    for (int bits = 0; bits < 1 << 16; bits++)
        for (tb_dtype dtype = TB_F16; dtype <= TB_BF16; dtype++)
            halves[dtype][bits] = (float)tb_decode(dtype, &(uint16_t){bits}).re;
}

typedef struct {
    const void *data;
    tb_dtype dtype;
    int64_t first, down, across; /* in elements */
} matrix;

static inline double element(const matrix *x, int64_t row, int64_t column) {
    int64_t at = x->first + row * x->down + column * x->across;
    switch (x->dtype) {
    case TB_F32: return ((const float *)x->data)[at];
    case TB_I32: return ((const int32_t *)x->data)[at];
    case TB_I8: return ((const int8_t *)x->data)[at];
    default: return halves[x->dtype][((const uint16_t *)x->data)[at]];
    }
}

/* One matrix of a tensor, by its place in the output's batch. */
static matrix matrix_in(const tb_tensor *t, bool has_rows, bool has_columns, const tb_tensor *batch,
                        int64_t index) {
    matrix x = {t->data, t->dtype};
    int d = t->rank;
    x.across = has_columns ? t->strides[--d] : 0;
    x.down = has_rows ? t->strides[--d] : 0;
    for (int o = batch->rank - 1; d--; index /= batch->shape[o--])
        x.first += t->shape[d] > 1 ? index % batch->shape[o] * t->strides[d] : 0;
    return x;
}

static matrix transposed_if(bool wanted, matrix x) {
    return wanted ? (matrix){x.data, x.dtype, x.first, x.across, x.down} : x;
}

static inline bool is_whole(double x) {
    return fabs(x) < 0x1p31 && x == (int32_t)x;
}

/* Of one row of B, under the weights. */
typedef struct {
    double sum, squares;
} checksum;

typedef struct {
    tb_expected_sink *sink;
    int64_t n, k;
    matrix a, b, out;
    int64_t row, first; /* the row in hand, and the index of its first element in the output */
    double slack;       /* that adding in f32 needs, as a share of the sum of the terms' sizes */
    /* For Freivalds's test. */
    double *weights;
    checksum *checksums;
    double largest; /* in B, if all of it is whole; else infinite */
} reference;

/* Hands the judge these elements of the row, and returns the first, unrounded. */
static double give(const reference *r, int64_t column, int64_t count) {
    double sums[RUN] = {0}, sizes[RUN] = {0}, scales[RUN];
    bool whole = true;
    for (int64_t k = 0; k < r->k; k++) {
        double a = element(&r->a, r->row, k);
        for (int64_t i = 0; i < count; i++) {
            double term = a * element(&r->b, k, column + i);
            sums[i] += term;
            sizes[i] += fabs(term);
            whole = whole && is_whole(term);
        }
    }
    tb_dtype dtype = r->out.dtype;
    uint32_t elements[RUN];
    for (int64_t i = 0; i < count; i++) {
        char *to = (char *)elements + i * tb_dtype_size(dtype);
        if (dtype == TB_I32) {
            tb_encode(tb_int((int64_t)sums[i]), TB_I64, dtype, to);
            scales[i] = 0;
            continue;
        }
        tb_encode(tb_real(sums[i]), TB_F64, dtype, to);
        bool is_exact = whole && sizes[i] * SUM_ROUNDING <= 1;
        double allowed = last_place(dtype) * fabs(sums[i]) + r->slack * sizes[i];
        scales[i] = is_exact ? 0 : allowed / tb_matmul_tolerance(dtype).relative;
    }
    r->sink->take(r->sink, &(tb_expected){0, r->first + column, 1, count, elements, scales});
    return sums[0];
}

static uint64_t scramble(uint64_t x) {
    x = (x + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (x ^ x >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32;
}

static inline void weigh(reference *r, int64_t k, int64_t column) {
    double b = element(&r->b, k, column), weighted = b * r->weights[column];
    r->checksums[k].sum += weighted;
    r->checksums[k].squares += weighted * weighted;
    if (!is_whole(b))
        r->largest = INFINITY;
    else if (fabs(b) > r->largest)
        r->largest = fabs(b);
}

/* In bands, which suit either layout. */
static void weigh_b(reference *r) {
    enum { BAND = 8 };
    memset(r->checksums, 0, r->k * sizeof *r->checksums);
    r->largest = 0;
    int64_t band = llabs(r->b.down) < llabs(r->b.across) ? r->k : BAND;
    for (int64_t first = 0; first < r->k; first += band)
        for (int64_t column = 0; column < r->n; column++)
            for (int64_t k = first; k < tb_min(first + band, r->k); k++)
                weigh(r, k, column);
}

static bool passes_checksum(const reference *r) {
    double expected = 0, term_squares = 0, size = 0;
    for (int64_t k = 0; k < r->k; k++) {
        double a = element(&r->a, r->row, k);
        expected += a * r->checksums[k].sum;
        term_squares += a * a * r->checksums[k].squares;
        size += is_whole(a) ? fabs(a) : INFINITY;
    }
    /* An exact sum may still be rounded to 16 bits. A few such elements are judged one by one. */
    bool is_exact = r->out.dtype == TB_I32 || size * r->largest * SUM_ROUNDING <= 1;
    double place = last_place(r->out.dtype), actual = 0, squares = 0;
    int64_t spare = 2 + r->n / 256;
    for (int64_t column = 0; column < r->n; column++) {
        double sum = element(&r->out, r->row, column);
        if (is_exact && fabs(sum) * place >= 2 && (is_exact = spare--))
            sum = give(r, column, 1);
        actual += sum * r->weights[column];
        squares += sum * sum * r->weights[column] * r->weights[column];
    }
    double noise = (2 * place + r->slack) * sqrt(squares) + r->slack * sqrt(term_squares);
    return isfinite(noise) && fabs(actual - expected) <= (is_exact ? 0 : noise);
}

static void give_row(const reference *r, int64_t rows) {
    if (!r->checksums || !passes_checksum(r)) {
        for (int64_t column = 0; column < r->n; column += RUN)
            give(r, column, tb_min(RUN, r->n - column));
        return;
    }
    /* Each sample has a stretch of the row to itself. */
    int64_t stretch = tb_round_up(tb_ceil_div(r->n, tb_ceil_div(SAMPLES, rows)), SAMPLE_RUN);
    bool is_sampled = scramble(r->first) % rows < 4 * SAMPLES;
    for (int64_t start = 0; is_sampled && start < r->n; start += stretch) {
        int64_t column = start + (int64_t)(scramble(r->first + start + 1) % stretch);
        if (column < r->n)
            give(r, column, tb_min(SAMPLE_RUN, tb_min(start + stretch, r->n) - column));
    }
}

void tb_matmul_reference(const tb_call *call, int part, int parts, tb_expected_sink *sink) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, decode_halves);
    const tb_tensor *a = &call->inputs[0], *b = &call->inputs[1];
    bool has_rows = a->rank > 1, has_columns = b->rank > 1;
    tb_tensor batch = call->out;
    batch.rank -= has_rows + has_columns;
    bool flips_a = has_rows && call->attrs[TB_TRANSPOSE_X1].re != 0;
    bool flips_b = has_columns && call->attrs[TB_TRANSPOSE_X2].re != 0;
    reference r = {sink, has_columns ? b->shape[b->rank - 1 - flips_b] : 1,
                   a->shape[a->rank - 1 - flips_a]};
    /* Roundings mostly cancel, so a long sum gets far less than its worst case. */
    r.slack = SUM_ROUNDING * fmin((double)r.k + 1, 8 * sqrt((double)r.k));
    int64_t m = has_rows ? a->shape[a->rank - 2 + flips_a] : 1, rows = tb_elements(&batch) * m;
    if (call->out.data && (double)rows * (double)r.n * (double)r.k > TERMS_IN_FULL &&
        (r.weights = malloc(r.n * sizeof *r.weights)))
        r.checksums = malloc(r.k * sizeof *r.checksums);
    for (int64_t column = 0; r.checksums && column < r.n; column++)
        r.weights[column] =
            (double)(512 + scramble(column) / 2 % 512) * (scramble(column) % 2 ? 1 : -1);

    int64_t share = tb_ceil_div(rows, parts), start = part * share;
    for (int64_t row = start; row < tb_min(start + share, rows); row++) {
        r.row = row % m;
        r.first = row * r.n;
        if (row == start || !r.row) {
            int64_t weighed = row == start ? INT64_MIN : r.b.first;
            r.a = transposed_if(flips_a, matrix_in(a, has_rows, true, &batch, row / m));
            r.b = transposed_if(flips_b, matrix_in(b, true, has_columns, &batch, row / m));
            r.out = matrix_in(&call->out, has_rows, has_columns, &batch, row / m);
            if (r.checksums && r.b.first != weighed)
                weigh_b(&r);
        }
        give_row(&r, rows);
    }
    free(r.weights);
    free(r.checksums);
}
