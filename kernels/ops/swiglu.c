/* SwiGlu: halves the axis `dim` into a and b, and gives a * sigmoid(a) * b. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "kernels/model/call.h"
#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"

enum { DIM };

static bool infer(const tb_call *call, tb_tensor *result, tb_error *error) {
    const tb_tensor *x = &call->inputs[0];
    int64_t dim = call->attrs[DIM].i;
    if (!x->rank)
        return tb_fail(error, "x has rank 0, so there is no dim to halve");
    if (dim < -x->rank || dim >= x->rank)
        return tb_fail(error, "dim is %" PRId64 ", but x of rank %d allows %d to %d", dim, x->rank,
                       -x->rank, x->rank - 1);
    *result = *x;
    int64_t *length = &result->shape[dim < 0 ? dim + x->rank : dim];
    if (*length % 2)
        return tb_fail(
            error, "x has the odd length %" PRId64 " along dim %" PRId64 ", which cannot be halved",
            *length, dim);
    *length /= 2;
    return true;
}

static tb_value reference(const tb_call *call, int64_t index) {
    const tb_tensor *out = &call->out;
    int64_t half = 1;
    for (int64_t d = (call->attrs[DIM].i + out->rank) % out->rank; d < out->rank; d++)
        half *= out->shape[d];
    int64_t first = index + index / half * half;
    double a = tb_read(call, 0, first).re, b = tb_read(call, 0, first + half).re, e = exp(-a);
    /* The divisor overflows where it would in f32, which a huge or infinite b makes visible. */
    return tb_real(a / (e > FLT_MAX ? INFINITY : 1 + e) * b);
}

static int halves(const tb_call *call, tb_tensor *views) {
    const tb_tensor *x = &call->inputs[0];
    int64_t dim = call->attrs[DIM].i, axis = dim < 0 ? dim + x->rank : dim;
    views[0] = *x;
    views[0].shape[axis] /= 2;
    views[1] = views[0];
    if (x->data)
        views[1].data =
            (char *)x->data + x->shape[axis] / 2 * x->strides[axis] * tb_dtype_size(x->dtype);
    return 2;
}

INLINE f32v gate(f32v a, f32v b) {
    return a / (1 + vec_exp(-a)) * b;
}

INLINE f32v gate_roughly(f32v a, f32v b) {
    return a / (1 + vec_exp_roughly(-a)) * b;
}

DEFINE_STEP(step,
            is_half(dtype) ? vec_apply2(dtype, gate_roughly, a, b) : (vec)gate((f32v)a, (f32v)b))

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    operands x = {tile->out.data, tile->in[0].data, tile->in[1].data, tile->count, tile->access};
    SPECIALISE_DTYPE(tile->call->dtype, TB_FLOATS, map_laborious, step, x)
}

const tb_op OP(swiglu) = {
    .name = "swiglu",
    .summary = "a * sigmoid(a) * b, for the two halves of an axis",
    .inputs = 1,
    .dtypes = TB_FLOATS,
    .attrs = {[DIM] = {"dim", -1}},
    .infer = infer,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_LABORIOUS | TB_OP_DIM_AXIS | TB_OP_KEEPS_DTYPE,
    .vector_steps = 5,
    .tolerance = tb_usual_tolerance,
    .kind = &(const tb_op_kind){.views_of = halves, .reference = tb_reference_by_element},
};
