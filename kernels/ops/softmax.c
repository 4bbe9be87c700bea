/* Softmax: exp(x - max) / sum, along a row. Parts of a row join by scaling each one's sum to the
 * larger of their maxima. */
#include <float.h>

#include "kernels/model/transfer.h"
#include "kernels/ops/ops.h"
#include "kernels/ops/rows/fold.h"
#include "kernels/ops/rows/write.h"

enum { OUT = 1, POWERS };

static void reference(const tb_call *call, tb_row_reference *row, int64_t length) {
    (void)call;
    double max = -INFINITY, sum = 0;
    for (int64_t i = 0; i < length; i++)
        max = fmax(max, tb_row_read(row, 0, i).re);
    for (int64_t i = 0; i < length; i++)
        sum += exp(tb_row_read(row, 0, i).re - max);
    for (int64_t i = 0; i < length; i++) {
        /* The rounding of a long distance to the maximum is an error in the exponent. */
        double distance = max - tb_row_read(row, 0, i).re, y = exp(-distance) / sum;
        tb_row_put(row, 0, tb_real(y), y > 0 ? y * (1 + distance / 4) : 0);
    }
}

/* The usual absolute tolerance would let a long row of zeros pass. */
static tb_tolerance tolerance(tb_dtype dtype) {
    return (tb_tolerance){dtype == TB_F16 ? 0x1p-24 : 0x1p-120, tb_usual_tolerance(dtype).relative};
}

/* 16-bit rows keep their powers in f32. */
static int declare(const tb_call *call, tb_buffer *buffers, int count) {
    if (is_half(call->dtype))
        buffers[count++] = (tb_buffer){TB_VECCALC, TB_F32, 0};
    return count;
}

INLINE f32v larger(tb_dtype dtype, f32v a, f32v b) {
    (void)dtype;
    return vec_max_f32(b, a);
}

INLINE folded max_step(tb_dtype dtype, folded so_far, f32v *x, f32v k) {
    (void)k;
    return (folded){larger(dtype, so_far.a, *x), so_far.b};
}

/* A NaN is passed over here, and spoils the sum instead. The maximum is never -inf, from which a
 * part that is all -inf would be NaN away. */
static f32v maxima(const row_group *g) {
    folding f = {vec_f32(-FLT_MAX), max_step, .join = larger, .is_maximum = true};
    return fold_rows(TB_F32, f, g, (f32v){0}).a;
}

INLINE f32v power(f32v x, f32v max) {
    return vec_exp2_of_negative((x - max) * LOG2_E);
}

INLINE folded power_step(tb_dtype dtype, folded so_far, f32v *x, f32v max) {
    (void)dtype;
    *x = power(*x, max);
    return (folded){so_far.a + *x, so_far.b};
}

INLINE f32v scale_step(f32v kept, factors k, f32v weight, f32v bias) {
    (void)weight, (void)bias;
    return kept * k.v[0];
}

static const writing SCALING_KEPT = {scale_step, 1, .from_kept = true};

/* It is the longest loop, so the next rows are fetched meanwhile. */
static f32v sum_powers(const row_group *g, f32v max) {
    folding f = {{0},
                 power_step,
                 add_f32,
                 .keeps = true,
                 .fetches_x = true,
                 .fetches_y = true,
                 .late = SCALING_KEPT};
    return fold_rows(TB_F32, f, g, max).a;
}

static void scale_kept(const row_group *g, f32v factor) {
    write_rows(SCALING_KEPT, g, (factors){{factor}});
}

/* Zero bytes are a part with no weight. */
typedef struct {
    double max, sum;
} state;

static void join(const tb_call *call, void *into, const void *from) {
    (void)call;
    state *a = into;
    const state *b = from;
    if (a->sum == 0)
        *a = *b;
    else if (b->sum != 0 && b->max > a->max)
        *a = (state){b->max, b->sum + a->sum * exp(a->max - b->max)};
    else if (b->sum != 0)
        a->sum += b->sum * exp(b->max - a->max);
}

/* Each part of the row is still in L1 for its powers, which are taken from its own maximum. */
static void compute_long(row_group *g) {
    enum { MAX_PARTS = 64 };
    int64_t length = tb_round_up(tb_ceil_div(g->columns, MAX_PARTS), GROUP_ELEMENTS);
    g->kept = is_half(g->dtype) ? tb_temp(g->core, POWERS, g->columns).data
              : g->streaming    ? tb_buffer_local(g->core, OUT, 0, 0).data
                                : g->y;
    float max[MAX_PARTS] = {0};
    state all = {0};
    for (int i = 0; i * length < g->columns; i++) {
        row_group part = part_of(g, i * length, length);
        max[i] = fmaxf(maxima(&part)[0], i ? max[i - 1] : -FLT_MAX);
        join(NULL, &all, &(state){max[i], sum_powers(&part, vec_f32(max[i]))[0]});
    }
    for (int i = 0; i * length < g->columns; i++) {
        row_group part = part_of(g, i * length, length);
        scale_kept(&part, power(vec_f32(max[i]), vec_f32((float)all.max)) / (float)all.sum);
    }
}

/* Room for the powers of one group. */
typedef struct {
    f32v vectors[GROUP_ELEMENTS / F32_LANES];
    f32v2 tails[F32_LANES];
} powers;

static void compute_short(row_group *g) {
    f32v factor = 1 / sum_powers(g, maxima(g));
    if (!write_later(SCALING_KEPT, g, (factors){{factor}}))
        scale_kept(g, factor);
}

static void compute_group(row_group *g) {
    f32v2 tails[F32_LANES];
    g->kept_tails = tails;
    if (g->columns > GROUP_ELEMENTS)
        compute_long(g);
    else
        compute_short(g);
    g->kept_tails = NULL;
}

static void compute(tb_core *core, const tb_row_tile *tile) {
    f32v room[GROUP_ELEMENTS / F32_LANES];
    PER_ISA(tb_each_group)(core, tile, compute_group, (float *)room);
}

static void scan_group(row_group *g) {
    powers room;
    for (int64_t first = 0; first < g->columns; first += GROUP_ELEMENTS) {
        row_group part = part_of(g, first, GROUP_ELEMENTS);
        part.kept = (float *)room.vectors;
        part.kept_tails = room.tails;
        f32v max = maxima(&part), sum = sum_powers(&part, max);
        for (int r = 0; r < g->rows; r++)
            join(NULL, (state *)g->states + r, &(state){max[r], sum[r]});
    }
}

INLINE f32v finish_step(f32v x, factors k, f32v weight, f32v bias) {
    (void)weight, (void)bias;
    return power(x, k.v[0]) * k.v[1];
}

static void finish_group(row_group *g) {
    const state *states = g->states;
    f32v max = {0}, sum = {0};
    for (int r = 0; r < g->rows; r++) {
        max[r] = (float)states[r].max;
        sum[r] = (float)states[r].sum;
    }
    write_rows((writing){finish_step, .factors = 2}, g, (factors){{max, 1 / sum}});
}

BY_GROUPS(scan, scan_group)
BY_GROUPS(finish, finish_group)

const tb_op OP(softmax) = {
    .name = "softmax",
    .summary = "exp(x - max) / sum, along dim",
    .inputs = 1,
    .dtypes = TB_FLOATS,
    .attrs = {{"dim", -1}},
    .infer = tb_infer_rows,
    .declare = declare,
    .tolerance = tolerance,
    .flags = TB_OP_STREAMS | TB_OP_DIM_AXIS | TB_OP_LABORIOUS,
    .vector_steps = 5,
    .rows = &(const tb_row_op){reference, compute, .state_bytes = sizeof(state), scan, join,
                               finish},
};
