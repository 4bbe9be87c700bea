#include "kernels/model/viewing.h"

#include <assert.h>

void tb_follow_data(tb_lowered *lowered) {
    const tb_call *given = lowered->given;
    lowered->call.input_count = given->op->kind->views_of(given, lowered->views);
    lowered->call.out.data = given->out.data;
}

void tb_lower(const tb_call *call, const tb_op *op, tb_lowered *lowered) {
    lowered->given = call;
    lowered->call = *call;
    lowered->call.op = &lowered->op;
    lowered->call.inputs = lowered->views;
    tb_follow_data(lowered);
    lowered->op = *op;
    lowered->op.kind = &tb_elementwise_kind;
    lowered->op.inputs = lowered->call.input_count;
}

void tb_lowered_footprint(const tb_call *call, tb_footprint *footprint, tb_view *views) {
    assert(!views); /* they would outlive their tensors */
    tb_lowered lowered;
    tb_lower(call, call->op, &lowered);
    tb_count_footprint(&lowered.call, footprint, views);
}
