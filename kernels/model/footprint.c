/* Sums a call up for the tiling layer. */
#include "kernels/model/call.h"
#include "kernels/model/demands.h"

static void count_width(tb_footprint *footprint, tb_dtype dtype) {
    footprint->widest = (int)tb_max(footprint->widest, tb_dtype_size(dtype));
    footprint->narrowest = (int)tb_min(footprint->narrowest, tb_dtype_size(dtype));
    footprint->bf16 |= dtype == TB_BF16;
}

static void count_operands(const tb_call *call, tb_footprint *footprint, tb_view *views) {
    bool elementwise = tb_kind_of(call->op)->broadcasts;
    tb_order order = elementwise ? tb_memory_order(&call->out) : TB_ROW_MAJOR;
    for (int i = 0; i <= call->input_count; i++) {
        bool is_out = i == call->input_count;
        const tb_tensor *operand = is_out ? &call->out : &call->inputs[i];
        tb_view unkept, *view = views ? &views[i] : &unkept;
        tb_view_make(view, operand, elementwise ? &call->out : operand, order);
        count_width(footprint, operand->dtype);
        footprint->gathers |=
            !tb_is_dense(view) || operand->dtype != (is_out ? call->result_dtype : call->dtype);
        tb_note_runs(footprint, view);
        tb_note_layout(footprint, view, is_out);
        footprint->transposes |= view->rank > 1 && tb_is_transposed(view);
        if (footprint->elements)
            *(is_out ? &footprint->bytes_written : &footprint->bytes_read) +=
                tb_distinct_elements(operand) * view->size;
    }
}

void tb_start_footprint(const tb_call *call, tb_footprint *footprint, int64_t elements,
                        tb_buffer *buffers) {
    const tb_op *op = call->op;
    footprint->elements = elements;
    footprint->widest = footprint->narrowest = tb_dtype_size(call->dtype);
    footprint->bf16 = call->dtype == TB_BF16;
    footprint->gathers = footprint->transposes = false;
    footprint->needs = tb_units_needed(call);
    footprint->run_bytes = 0;
    footprint->layout = (tb_layout_cost){0};
    footprint->matmul.in_bytes = 0;
    count_width(footprint, call->result_dtype);
    footprint->bytes_read = footprint->bytes_written = 0;
    footprint->in_place =
        op->flags & TB_OP_IN_PLACE || (call->out.data && call->out.data == call->inputs[0].data);
    footprint->laborious = op->flags & TB_OP_LABORIOUS;
    footprint->sources = 1;
    footprint->source_run = footprint->elements;
    footprint->vector_steps = op->vector_steps ? op->vector_steps : 1;

    static const tb_slot_kind kinds[] = {
        [TB_VECIN] = TB_SLOT_IN, [TB_VECOUT] = TB_SLOT_OUT, [TB_VECCALC] = TB_SLOT_TEMP};
    footprint->slot_count = tb_call_buffers(call, buffers);
    for (int i = 0; i < footprint->slot_count; i++)
        footprint->slots[i] = (tb_slot){kinds[buffers[i].position], tb_dtype_bits(buffers[i].dtype),
                                        .bytes = buffers[i].bytes};
}

void tb_count_footprint(const tb_call *call, tb_footprint *footprint, tb_view *views) {
    tb_buffer buffers[TB_MAX_BUFFERS];
    tb_start_footprint(call, footprint, tb_elements(&call->out), buffers);
    footprint->rows.columns = 0;
    count_operands(call, footprint, views);
    if (call->op->pieces)
        footprint->sources = call->input_count;
    if (call->op->pieces && call->op->run_length)
        footprint->source_run = tb_max(call->op->run_length(call), 1);
}

void tb_call_footprint(const tb_call *call, tb_footprint *footprint) {
    tb_lowered lowered;
    if (tb_kind_of(call->op)->views_of)
        call = tb_lower(call, call->op, &lowered);
    tb_kind_of(call->op)->footprint(call, footprint, NULL);
}
