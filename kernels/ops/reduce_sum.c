/* ReduceSum: the sum of each row. Integers wrap. */
#include <float.h>
#include <math.h>

#include "kernels/ops/ops.h"
#include "kernels/ops/rows/reduce.h"

static void reference(const tb_call *call, tb_row_reference *row, int64_t length) {
    uint64_t whole = 0;
    double sum = 0, lost = 0, sizes = 0, special = 0;
    for (int64_t i = 0; i < length; i++) {
        tb_value x = tb_row_read(row, 0, i);
        whole += (uint64_t)x.i;
        if (!isfinite(x.re)) {
            special += x.re;
            continue;
        }
        double next = sum + x.re;
        lost += fabs(sum) >= fabs(x.re) ? sum - next + x.re : x.re - next + sum;
        sum = next;
        sizes += fabs(x.re);
    }
    /* Whether finite terms overflow depends on their order. */
    bool unsure = !isnan(special) && sizes > (call->dtype == TB_F64 ? DBL_MAX : FLT_MAX);
    /* 16-bit terms add up in f32, so only f32's share of their size may be lost. */
    if (is_half(call->dtype))
        sizes *= tb_usual_tolerance(TB_F32).relative / tb_usual_tolerance(call->dtype).relative;
    if (tb_dtype_kind(call->dtype) == TB_KIND_INTEGER)
        tb_row_put(row, 0, tb_int((int64_t)whole), 0);
    else if (special != 0)
        tb_row_put(row, 0, tb_real(special), unsure ? INFINITY : 0);
    else
        tb_row_put(row, 0, tb_real(sum + lost), unsure ? INFINITY : sizes);
}

INLINE f32v add(tb_dtype dtype, f32v a, f32v b) {
    return (f32v)vec_add(folded_dtype(dtype), (vec)a, (vec)b);
}

INLINE folded add_step(tb_dtype dtype, folded so_far, f32v *x, f32v k) {
    (void)k;
    return (folded){add(dtype, so_far.a, *x), so_far.b};
}

INLINE folding folding_for(tb_dtype dtype) {
    (void)dtype;
    return (folding){{0}, add_step, add, .in_turns = true, .fetches_x = true};
}

static void combine(bool whole, state *into, const state *from) {
    if (whole)
        into->i = (int64_t)((uint64_t)into->i + (uint64_t)from->i);
    else
        into->re += from->re;
}

const tb_op OP(reduce_sum) = {
    .name = "reduce_sum",
    .summary = "the sum along dim",
    .inputs = 1,
    .dtypes = REDUCED_DTYPES,
    .attrs = {{"dim", -1}},
    .infer = tb_infer_reduction,
    .tolerance = tb_usual_tolerance,
    .flags = TB_OP_DIM_AXIS | TB_OP_CROSSES,
    .rows = &(const tb_row_op){reference, compute, .per_row = 1, .state_bytes = sizeof(state), scan,
                               join, finish},
};
