/* RmsNorm: x * rstd * gamma, where rstd = 1 / sqrt(mean(x^2) + eps). The second output is rstd. */
#include <math.h>

#include "kernels/ops/ops.h"
#include "kernels/ops/rows/fold.h"
#include "kernels/ops/rows/write.h"

enum { EPS };
enum { X, GAMMA };
enum { Y, RSTD };

static void reference(const tb_call *call, tb_row_reference *row, int64_t length) {
    double squares = 0;
    for (int64_t i = 0; i < length; i++) {
        double x = tb_row_read(row, X, i).re;
        squares += x * x;
    }
    double rstd = 1 / sqrt(squares / (double)length + call->attrs[EPS].re);
    for (int64_t i = 0; i < length; i++) {
        double gamma = tb_row_read(row, GAMMA, i).re, y = tb_row_read(row, X, i).re * rstd * gamma;
        bool unsure = !isnan(y) && fabs(gamma) > 1e30;
        tb_row_put(row, Y, tb_real(y), unsure ? INFINITY : 0);
    }
    tb_row_put(row, RSTD, tb_real(rstd), 0);
}

INLINE folded square_step(tb_dtype dtype, folded so_far, f32v *x, f32v k) {
    (void)dtype, (void)k;
    return (folded){vec_mul_add(*x, *x, so_far.a), so_far.b};
}

INLINE f32v scale_step(f32v x, factors k, f32v gamma, f32v bias) {
    (void)bias;
    return x * k.v[0] * gamma;
}

static const writing SCALING = {scale_step, 1, .weights = 1};

static f32v sum_squares(const row_group *g) {
    const folding f = {{0}, square_step, add_f32, .fetches_y = true, .late = SCALING};
    return fold_rows(TB_F32, f, g, (f32v){0}).a;
}

static void scale(row_group *g, f32v rstd) {
    store_values(g, RSTD, TB_F32, rstd);
    if (!write_later(SCALING, g, (factors){{rstd}}))
        write_rows(SCALING, g, (factors){{rstd}});
}

static float eps_of(const row_group *g) {
    return (float)g->tile->call->attrs[EPS].re;
}

static void join(const tb_call *call, void *into, const void *from) {
    (void)call;
    *(double *)into += *(const double *)from;
}

static void scan_group(row_group *g) {
    f32v squares = sum_squares(g);
    i32v again = beyond_f32(g, squares / (float)g->columns, eps_of(g));
    for (int r = 0; r < g->rows; r++) {
        row_moments m = again[r] ? PER_ISA(tb_moments_in_f64)(g, r) : (row_moments){.mean = NAN};
        /* A row with an infinity or a NaN has no moments, and f32 was right about it. */
        double wide = m.squares + m.count * m.mean * m.mean;
        ((double *)g->states)[r] += isfinite(wide) ? wide : squares[r];
    }
}

static void finish_group(row_group *g) {
    f32v rstd = {0};
    for (int r = 0; r < g->rows; r++)
        rstd[r] =
            (float)(1 / sqrt(((double *)g->states)[r] / (double)g->tile->row_length + eps_of(g)));
    scale(g, rstd);
}

static void compute_group(row_group *g) {
    f32v mean_square = sum_squares(g) / (float)g->columns;
    g->late.y = NULL; /* they are written */
    if (!vec_mask_bits((vec)beyond_f32(g, mean_square, eps_of(g)))) {
        scale(g, 1 / vec_sqrt(mean_square + eps_of(g)));
        return;
    }
    row_group by_states = *g;
    by_states.states = (double[F32_LANES]){0};
    scan_group(&by_states);
    finish_group(&by_states);
}

BY_GROUPS(compute, compute_group)
BY_GROUPS(scan, scan_group)
BY_GROUPS(finish, finish_group)

const tb_op OP(rms_norm) = {
    .name = "rms_norm",
    .summary = "x / sqrt(mean(x^2) + eps) * gamma; also rstd",
    .inputs = 2,
    .dtypes = TB_FLOATS,
    .attrs = {[EPS] = {"eps", 1e-6}, {"dim", -1}},
    .infer = tb_infer_rows,
    .tolerance = tb_usual_tolerance,
    .flags = TB_OP_STREAMS | TB_OP_DIM_AXIS,
    .vector_steps = 4,
    .rows = &(const tb_row_op){reference, compute, .weights = 1 << GAMMA, .outputs = 2,
                               .per_row = 1 << RSTD, .state_bytes = sizeof(double), scan, join,
                               finish, .late_inputs = 1 << GAMMA},
};
