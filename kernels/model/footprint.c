/* Sums a call up for the tiling layer. */
#include "kernels/model/call.h"

static void count_width(tb_footprint *footprint, tb_dtype dtype) {
    footprint->widest = (int)tb_max(footprint->widest, tb_dtype_size(dtype));
    footprint->narrowest = (int)tb_min(footprint->narrowest, tb_dtype_size(dtype));
    footprint->bf16 |= dtype == TB_BF16;
}

/* Returns the operand's bytes. `in_ub` is the dtype that it has there. */
static inline int64_t count_operand(tb_footprint *footprint, const tb_view *view, tb_dtype in_ub) {
    const tb_tensor *operand = view->tensor;
    count_width(footprint, operand->dtype);
    count_width(footprint, in_ub);
    footprint->gathers |= !tb_is_dense(view) || operand->dtype != in_ub;
    footprint->transposes |= view->rank > 1 && tb_is_transposed(view);
    return footprint->elements ? tb_distinct_elements(operand) * view->size : 0;
}

void tb_call_footprint(const tb_call *call, tb_footprint *footprint) {
    tb_call_views(call, footprint, NULL);
}

void tb_call_views(const tb_call *call, tb_footprint *footprint, tb_view *views) {
    const tb_op *op = call->op;
    footprint->elements = tb_elements(&call->out);
    footprint->widest = footprint->narrowest = tb_dtype_size(call->dtype);
    footprint->direct = footprint->bf16 = footprint->gathers = footprint->transposes = false;
    footprint->bytes_read = 0;
    tb_view unkept, *view = views ? views : &unkept;
    tb_order order = op->pieces ? tb_row_major(&call->out) : tb_memory_order(&call->out);
    for (int i = 0; i < call->input_count; i++, view += !!views) {
        const tb_tensor *input = &call->inputs[i];
        if (op->pieces) {
            tb_order own = tb_row_major(input);
            tb_view_make(view, input, input, &own);
        } else {
            tb_view_make(view, input, &call->out, &order);
        }
        footprint->bytes_read += count_operand(footprint, view, call->dtype);
    }
    tb_view_make(view, &call->out, &call->out, &order);
    footprint->bytes_written = count_operand(footprint, view, call->result_dtype);
    footprint->in_place =
        op->flags & TB_OP_IN_PLACE || (call->out.data && call->out.data == call->inputs[0].data);
    footprint->sources = op->pieces ? call->input_count : 1;
    footprint->source_run = op->run_length ? tb_max(op->run_length(call), 1) : footprint->elements;
    footprint->vector_steps = op->vector_steps ? op->vector_steps : 1;

    static const tb_slot_kind kinds[] = {
        [TB_VECIN] = TB_SLOT_IN, [TB_VECOUT] = TB_SLOT_OUT, [TB_VECCALC] = TB_SLOT_TEMP};
    tb_buffer buffers[TB_MAX_BUFFERS];
    footprint->slot_count = tb_call_buffers(call, buffers);
    for (int i = 0; i < footprint->slot_count; i++)
        footprint->slots[i] = (tb_slot){kinds[buffers[i].position], tb_dtype_bits(buffers[i].dtype),
                                        buffers[i].bytes};
}
