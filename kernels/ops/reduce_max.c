/* ReduceMax: the largest of each row. A NaN wins. */
#include <float.h>
#include <math.h>

#include "kernels/ops/ops.h"
#include "kernels/ops/rows/reduce.h"

static void reference(const tb_call *call, tb_row_reference *row, int64_t length) {
    bool whole = tb_dtype_kind(call->dtype) == TB_KIND_INTEGER;
    tb_value max = tb_row_read(row, 0, 0);
    for (int64_t i = 1; i < length; i++) {
        tb_value x = tb_row_read(row, 0, i);
        if (whole ? x.i > max.i : x.re > max.re || isnan(x.re))
            max = x;
    }
    tb_row_put(row, 0, max, 0);
}

/* Exact, but either zero may stand for the other. */
static tb_tolerance tolerance(tb_dtype dtype) {
    return (tb_tolerance){0, tb_dtype_kind(dtype) == TB_KIND_FLOATING ? DBL_MIN : 0};
}

/* A NaN in a passes through the maximum, and one in b sets every bit, which is a NaN too. */
INLINE f32v larger(tb_dtype dtype, f32v a, f32v b) {
    return folded_dtype(dtype) == TB_F32 ? (f32v)((i32v)vec_max_f32(b, a) | vec_is_nan(b))
                                         : (f32v)vec_extreme(dtype, true, (vec)a, (vec)b);
}

INLINE folded max_step(tb_dtype dtype, folded so_far, f32v *x, f32v k) {
    (void)k;
    return (folded){larger(dtype, so_far.a, *x), so_far.b};
}

INLINE folding folding_for(tb_dtype dtype) {
    f32v least =
        (f32v)vec_of(dtype, (tb_value){dtype == TB_I32 ? INT32_MIN : INT64_MIN, -INFINITY, 0});
    return (folding){
        least, max_step, larger, .is_maximum = true, .in_turns = true, .fetches_x = true};
}

static void combine(bool whole, state *into, const state *from) {
    if (whole ? from->i > into->i : from->re > into->re || isnan(from->re))
        *into = *from;
}

const tb_op OP(reduce_max) = {
    .name = "reduce_max",
    .summary = "the largest along dim; a NaN wins",
    .inputs = 1,
    .dtypes = REDUCED_DTYPES,
    .attrs = {{"dim", -1}},
    .infer = tb_infer_reduction,
    .tolerance = tolerance,
    .flags = TB_OP_DIM_AXIS | TB_OP_CROSSES,
    .rows = &(const tb_row_op){reference, compute, .per_row = 1, .state_bytes = sizeof(state), scan,
                               join, finish},
};
