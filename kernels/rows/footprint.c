/* Sums a call of a row operator up for the tiling layer. */
#include "kernels/model/demands.h"
#include "kernels/rows/rows.h"

static tb_slot_span span_of(const tb_call *call, int operand) {
    const tb_row_op *rows = call->op->rows;
    int output = operand - call->input_count;
    if (output < 0)
        return rows->weights >> operand & 1 ? TB_EACH_COLUMN : TB_EACH_ELEMENT;
    return output < TB_MAX_ROW_OUTPUTS && rows->per_row >> output & 1 ? TB_EACH_ROW
                                                                      : TB_EACH_ELEMENT;
}

/* The first input's shape, with 1 for the axes outside a row and for those in it. */
typedef struct {
    tb_tensor row, rows;
} halves;

static void split_axes(const tb_call *call, halves *h, tb_row_shape *shape) {
    const tb_tensor *x = call->inputs;
    uint32_t axes = tb_row_axes(call);
    *shape = (tb_row_shape){1,
                            1,
                            1,
                            1,
                            .state_bytes = call->op->rows->state_bytes,
                            .reduces = call->op->rows->per_row & 1};
    h->row.rank = h->rows.rank = x->rank;
    for (int d = 0; d < x->rank; d++) {
        bool in_row = axes >> d & 1;
        h->row.shape[d] = in_row ? x->shape[d] : 1;
        h->rows.shape[d] = in_row ? 1 : x->shape[d];
        *(in_row ? &shape->columns : &shape->count) *= x->shape[d];
        shape->step = in_row ? 1 : shape->step * x->shape[d];
    }
}

static void make_views(const halves *h, const tb_tensor *tensor, tb_slot_span span, tb_view *along,
                       tb_view *across) {
    static const tb_tensor one = {0};
    tb_view_make(along, tensor,
                 span == TB_EACH_ELEMENT  ? &h->row
                 : span == TB_EACH_COLUMN ? tensor
                                          : &one,
                 TB_ROW_MAJOR);
    tb_view_make(across, tensor,
                 span == TB_EACH_ELEMENT ? &h->rows
                 : span == TB_EACH_ROW   ? tensor
                                         : &one,
                 TB_ROW_MAJOR);
}

static bool lies_side_by_side(const tb_view *along, const tb_view *across) {
    return !tb_has_dense_rows(along) && tb_has_dense_rows(across) && across->shape[0] > 1;
}

/* A row may end inside a block, as it is padded in the UB. No other run may. */
static void note_runs(tb_footprint *footprint, tb_slot_span span, const tb_view *along,
                      const tb_view *across) {
    if (span != TB_EACH_ELEMENT || footprint->rows.side_by_side == 1)
        tb_note_runs(footprint, span == TB_EACH_ROW ? across : along);
    else
        tb_note_run(footprint,
                    along->size * (lies_side_by_side(along, across) ? across->shape[0] : 1));
}

/* Tiles follow the first input. An operand that lies the other way must be transposed. */
static void note_layout(tb_footprint *footprint, const tb_view *along, const tb_view *across,
                        bool is_out) {
    const tb_view *inner = footprint->rows.side_by_side > 1 ? across : along;
    const tb_view *outer = inner == along ? across : along;
    tb_view both = *inner;
    if (both.rank == 1 && !tb_has_dense_rows(inner) && outer->shape[0] > 1) {
        both.shape[1] = outer->shape[0];
        both.strides[both.rank++] = outer->strides[0];
    }
    /* The rows' own padding and alignment are counted with the tiles. */
    if (!tb_has_dense_rows(inner))
        tb_note_layout(footprint, &both, is_out);
}

static void count_operand(tb_footprint *footprint, const tb_slot *slot, const tb_tensor *tensor) {
    int size = tb_dtype_size(tensor->dtype);
    footprint->bf16 |= tensor->dtype == TB_BF16;
    footprint->needs |= tb_unit_to_cast(tensor->dtype);
    if (slot->spans != TB_EACH_ROW) {
        footprint->widest = (int)tb_max(footprint->widest, size);
        footprint->narrowest = (int)tb_min(footprint->narrowest, size);
    }
    if (footprint->elements)
        *(slot->kind == TB_SLOT_IN ? &footprint->bytes_read : &footprint->bytes_written) +=
            tb_distinct_elements(tensor) * size;
    tb_row_shape *shape = &footprint->rows;
    int *least = slot->spans == TB_EACH_ROW ? &shape->value_bytes : &shape->element_bytes;
    if (slot->kind == TB_SLOT_OUT && (!*least || size < *least))
        *least = size;
}

void tb_rows_footprint(const tb_call *call, tb_footprint *footprint, tb_view *views) {
    tb_view unkept[TB_ROW_VIEWS];
    views = views ? views : unkept;
    tb_buffer buffers[TB_MAX_BUFFERS];
    halves h;
    split_axes(call, &h, &footprint->rows);
    tb_start_footprint(call, footprint, footprint->rows.count * footprint->rows.columns, buffers);
    if (!footprint->elements)
        footprint->rows.columns = 0; /* nothing to plan */

    for (int i = 0; i < call->input_count + tb_op_outputs(call->op); i++) {
        tb_slot *slot = &footprint->slots[i];
        tb_view *along = &views[i], *across = &views[TB_MAX_OPERANDS + i];
        const tb_tensor *tensor = tb_row_operand(call, i);
        slot->spans = span_of(call, i);
        slot->late = call->op->rows->late_inputs >> i & 1;
        along->tensor = NULL;
        if (!tensor)
            continue;
        make_views(&h, tensor, slot->spans, along, across);
        if (!i && lies_side_by_side(along, across))
            footprint->rows.side_by_side = across->shape[0];
        count_operand(footprint, slot, tensor);
        note_runs(footprint, slot->spans, along, across);
        if (slot->spans == TB_EACH_ELEMENT)
            note_layout(footprint, along, across, slot->kind == TB_SLOT_OUT);
        footprint->gathers |=
            slot->spans == TB_EACH_ELEMENT &&
            (!tb_is_dense(along) || across->rank > 1 || tensor->dtype != buffers[i].dtype);
    }
}
