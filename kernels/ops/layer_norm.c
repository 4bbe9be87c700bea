/* LayerNorm: (x - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + eps). The other
 * outputs are mean and rstd.
 *
 * One loop sums the distances from a pivot and their squares. The pivot is 0, unless the mean then
 * turns out so far from it that the variance would be lost in the subtraction; the loop then runs
 * again from that mean. */
#include <float.h>
#include <math.h>

#include "kernels/ops/ops.h"
#include "kernels/ops/rows/fold.h"
#include "kernels/ops/rows/write.h"

enum { EPS };
enum { X, WEIGHT, BIAS };
enum { Y, MEAN, RSTD };

static void reference(const tb_call *call, tb_row_reference *row, int64_t length) {
    double n = (double)length, sum = 0, sizes = 0, squares = 0;
    for (int64_t i = 0; i < length; i++) {
        double x = tb_row_read(row, X, i).re;
        sum += x;
        sizes += fabs(x);
    }
    for (int64_t i = 0; i < length; i++) {
        double distance = tb_row_read(row, X, i).re - sum / n;
        squares += distance * distance;
    }
    double rstd = 1 / sqrt(squares / n + call->attrs[EPS].re);
    for (int64_t i = 0; i < length; i++) {
        double weight = tb_row_read(row, WEIGHT, i).re, bias = tb_row_read(row, BIAS, i).re;
        double normal = (tb_row_read(row, X, i).re - sum / n) * rstd, y = normal * weight + bias;
        double terms = (fabs(normal) + 1) * fabs(weight) + (isfinite(bias) ? fabs(bias) : 0);
        tb_row_put(row, Y, tb_real(y), terms > 1e30 ? INFINITY : terms);
    }
    tb_row_put(row, MEAN, tb_real(sum / n), sizes / n);
    tb_row_put(row, RSTD, tb_real(rstd), 0);
}

INLINE folded plain_step(tb_dtype dtype, folded so_far, f32v *x, f32v pivot) {
    (void)dtype, (void)pivot;
    return (folded){so_far.a + *x, vec_mul_add(*x, *x, so_far.b)};
}

INLINE folded pivoted_step(tb_dtype dtype, folded so_far, f32v *x, f32v pivot) {
    *x -= pivot;
    return plain_step(dtype, so_far, x, pivot);
}

INLINE f32v normal_step(f32v x, factors k, f32v weight, f32v bias) {
    return vec_mul_add(vec_mul_add(x - k.v[0], k.v[1], k.v[2]), weight, bias);
}

static const writing NORMALISING = {normal_step, 3, .weights = 2};

/* The mean is pivot + rest, which holds more digits than one f32. */
typedef struct {
    f32v pivot, rest, variance;
} moments;

INLINE moments moments_from(const row_group *g, fold_step *step, f32v pivot, writing late) {
    const folding f = {{0}, step, add_f32, .two = true, .fetches_y = true, .late = late};
    folded sums = fold_rows(TB_F32, f, g, pivot);
    f32v rest = sums.a / (float)g->columns;
    return (moments){pivot, rest, sums.b / (float)g->columns - rest * rest};
}

static moments measure(const row_group *g) {
    moments m = moments_from(g, plain_step, (f32v){0}, NORMALISING);
    i32v far = ~(m.rest * m.rest < 2 * m.variance);
    if (vec_mask_bits((vec)far))
        m = moments_from(g, pivoted_step, vec_where(far, m.rest, (f32v){0}), (writing){0});
    m.variance = vec_max_f32((f32v){0}, m.variance);
    return m;
}

static void normalise(row_group *g, moments m, f32v rstd) {
    store_values(g, MEAN, TB_F32, m.pivot + m.rest);
    store_values(g, RSTD, TB_F32, rstd);
    const factors k = {{m.pivot, rstd, -m.rest * rstd}};
    if (!write_later(NORMALISING, g, k))
        write_rows(NORMALISING, g, k);
}

static float eps_of(const row_group *g) {
    return (float)g->tile->call->attrs[EPS].re;
}

static void join(const tb_call *call, void *into, const void *from) {
    (void)call;
    join_moments(into, *(const row_moments *)from);
}

static void scan_group(row_group *g) {
    row_moments *states = g->states;
    for (int64_t first = 0; first < g->columns; first += GROUP_ELEMENTS) {
        row_group part = part_of(g, first, GROUP_ELEMENTS);
        moments m = measure(&part);
        i32v again = beyond_f32(g, m.variance, eps_of(g));
        double count = (double)part.columns;
        for (int r = 0; r < g->rows; r++)
            join_moments(&states[r], again[r] ? PER_ISA(tb_moments_in_f64)(&part, r)
                                              : (row_moments){count, (double)m.pivot[r] + m.rest[r],
                                                              count * m.variance[r]});
    }
}

static void finish_group(row_group *g) {
    const row_moments *states = g->states;
    moments m = {0};
    f32v rstd = {0};
    for (int r = 0; r < g->rows; r++) {
        bool too_far =
            states[r].squares > 0.25 * FLT_MAX * FLT_MAX; /* for x - pivot to be finite */
        m.pivot[r] = too_far ? 0 : (float)states[r].mean;
        m.rest[r] = (float)(states[r].mean - m.pivot[r]);
        rstd[r] = (float)(1 / sqrt(states[r].squares / states[r].count + eps_of(g)));
    }
    normalise(g, m, rstd);
}

static void compute_group(row_group *g) {
    if (g->columns <= GROUP_ELEMENTS) {
        moments m = measure(g);
        g->late.y = NULL; /* they are written */
        if (!vec_mask_bits((vec)beyond_f32(g, m.variance, eps_of(g)))) {
            normalise(g, m, 1 / vec_sqrt(m.variance + eps_of(g)));
            return;
        }
    }
    row_group by_states = *g;
    by_states.states = (row_moments[F32_LANES]){0};
    scan_group(&by_states);
    finish_group(&by_states);
}

BY_GROUPS(compute, compute_group)
BY_GROUPS(scan, scan_group)
BY_GROUPS(finish, finish_group)

const tb_op OP(layer_norm) = {
    .name = "layer_norm",
    .summary = "(x - mean) / sqrt(variance + eps) * weight + bias; also mean and rstd",
    .inputs = 3,
    .dtypes = TB_FLOATS,
    .attrs = {[EPS] = {"eps", 1e-5}, {"dim", -1}},
    .infer = tb_infer_rows,
    .tolerance = tb_usual_tolerance,
    .flags = TB_OP_STREAMS | TB_OP_DIM_AXIS,
    .vector_steps = 7,
    .rows = &(const tb_row_op){reference, compute, .weights = 1 << WEIGHT | 1 << BIAS, .outputs = 3,
                               .per_row = 1 << MEAN | 1 << RSTD, .state_bytes = sizeof(row_moments),
                               scan, join, finish, .late_inputs = 1 << WEIGHT | 1 << BIAS},
};
