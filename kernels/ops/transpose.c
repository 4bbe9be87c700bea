/* Transpose: permutes the axes. The decimal digits of `order` name the axis of self that each of
 * the result's is, so 201 makes AxBxC into CxAxB. By default the last two change places. */
#include "kernels/model/call.h"
#include "kernels/ops/ops.h"
#include "kernels/simd/map.h"

enum { ORDER };

/* False unless the order names each axis once. */
static bool permute(const tb_call *call, tb_tensor *view) {
    const tb_tensor *self = &call->inputs[0];
    int64_t digits = call->attrs[ORDER].i;
    bool swaps = digits == -1;
    int rank = self->rank, seen = 0;
    *view = *self;
    for (int d = rank - 1; d >= 0; d--, digits /= 10) {
        int axis = !swaps ? (int)(digits % 10) : d < rank - 2 || rank == 1 ? d : 2 * rank - 3 - d;
        if (axis < 0 || axis >= rank)
            return false;
        seen |= 1 << axis;
        view->shape[d] = self->shape[axis];
        view->strides[d] = self->strides[axis];
    }
    return swaps || (!digits && seen == (1 << rank) - 1);
}

static bool infer(const tb_call *call, tb_tensor *result, tb_error *error) {
    tb_value order = call->attrs[ORDER];
    return (order.re == (double)order.i && permute(call, result)) ||
           tb_fail(error, "order is %.10g, but its digits must name each of the %d axes once",
                   order.re, call->inputs[0].rank);
}

static tb_value reference(const tb_call *call, int64_t index) {
    const tb_tensor *self = &call->inputs[0];
    int64_t position[TB_MAX_RANK] = {0}, digits = call->attrs[ORDER].i, source = 0;
    int last = self->rank - 1;
    for (int d = last; d >= 0; index /= call->out.shape[d--], digits /= 10)
        position[call->attrs[ORDER].i < 0 ? d : digits % 10] = index % call->out.shape[d];
    for (int d = 0; d <= last; d++) {
        bool swapped = call->attrs[ORDER].i < 0 && last > 0 && d >= last - 1;
        source = source * self->shape[d] + position[!swapped ? d : d == last ? d - 1 : d + 1];
    }
    return tb_read(call, 0, source);
}

static int permuted(const tb_call *call, tb_tensor *views) {
    permute(call, views);
    return 1;
}

/* CopyIn has done the work. */
static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    operands x = operands_of(tile);
    PER_ISA(tb_copy)(x.out, x.a, x.count * tb_dtype_size(tile->call->dtype), x.access);
}

const tb_op OP(transpose) = {
    .name = "transpose",
    .summary = "swaps the last two axes, or permutes them all",
    .inputs = 1,
    .dtypes = TB_ALL_DTYPES,
    .attrs = {[ORDER] = {"order", -1}},
    .infer = infer,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_KEEPS_DTYPE | TB_OP_MOVES | TB_OP_COPIES,
    .kind = &(const tb_op_kind){.views_of = permuted, .reference = tb_reference_by_element},
};
