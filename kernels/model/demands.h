/* What a call asks of a chip's vector unit and of its copies. */
#ifndef KERNELS_MODEL_DEMANDS_H
#define KERNELS_MODEL_DEMANDS_H

#include "kernels/model/call.h"

static inline unsigned tb_unit_to_cast(tb_dtype dtype) {
    return tb_dtype_size(dtype) < 8                  ? 0
           : tb_dtype_kind(dtype) == TB_KIND_COMPLEX ? TB_COMPLEX_UNIT
           : dtype == TB_F64                         ? TB_F64_UNIT
                                                     : TB_INT64_CASTS;
}

static inline unsigned tb_unit_to_compute(tb_dtype dtype) {
    unsigned unit = tb_unit_to_cast(dtype);
    return unit == TB_INT64_CASTS ? unit | TB_INT64_ARITHMETIC : unit;
}

static inline unsigned tb_units_between(tb_dtype from, tb_dtype to) {
    return from == to ? 0 : tb_unit_to_cast(from) | tb_unit_to_cast(to);
}

/* Elements that are only moved never meet the vector unit. */
static inline unsigned tb_units_needed(const tb_call *call) {
    unsigned needs = tb_units_between(call->dtype, call->result_dtype) |
                     tb_units_between(call->result_dtype, call->out.dtype);
    for (int i = 0; i < call->input_count; i++)
        needs |= tb_units_between(call->inputs[i].dtype, call->dtype);
    return needs | (call->op->flags & TB_OP_MOVES ? 0 : tb_unit_to_compute(call->dtype));
}

/* A run is what one copy brings, or what one broadcast number fills. */
static inline void tb_note_run(tb_footprint *footprint, int64_t bytes) {
    int64_t worst = footprint->run_bytes;
    if (!worst || (bytes & -bytes) < (worst & -worst))
        footprint->run_bytes = bytes;
}

static inline void tb_note_runs(tb_footprint *footprint, const tb_view *view) {
    bool long_runs = tb_has_dense_rows(view) || !view->strides[0];
    if (!long_runs || view->rank > 1)
        tb_note_run(footprint, view->size * (long_runs ? view->shape[0] : 1));
}

/* Adds to the footprint's `layout` for an operand that tiles walk in the view's order. */
void tb_note_layout(tb_footprint *footprint, const tb_view *view, bool is_out);

#endif
