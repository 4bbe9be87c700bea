#include "kernels/model/machine.h"
#include "kernels/rows/rows.h"
#include "tiling/policies/auto.h"

/* An operator may need its temporaries for a longer row, and here it has no core. */
enum { MOST_COLUMNS_WITHOUT_UB = 4096 };

/* Or 0, unless rows run along the last axes. */
static int64_t row_length(const tb_call *call) {
    const tb_tensor *x = call->inputs;
    uint32_t axes = tb_row_axes(call);
    int64_t columns = 1;
    for (int d = x->rank - 1; d >= 0 && axes >> d & 1; axes ^= 1U << d--)
        columns *= x->shape[d];
    return axes ? 0 : columns;
}

bool tb_rows_are_small(const tb_call *call) {
    const tb_machine *machine = tb_this_machine();
    int64_t columns = row_length(call), traffic = 0;
    if (!machine || !columns || (call->op->declare && columns > MOST_COLUMNS_WITHOUT_UB))
        return false;
    uintptr_t starts[TB_MAX_INPUTS] = {0}, ends[TB_MAX_INPUTS] = {0};
    for (int i = 0; i < call->input_count + tb_op_outputs(call->op); i++) {
        const tb_tensor *t = tb_row_operand(call, i);
        if (!t)
            continue;
        int64_t bytes = tb_dense_elements(t) * tb_dtype_size(t->dtype);
        if (!bytes || t->dtype != (i > call->input_count ? TB_F32 : call->dtype))
            return false;
        uintptr_t start = (uintptr_t)t->data, end = start + bytes;
        traffic += bytes;
        if (i < call->input_count)
            starts[i] = start, ends[i] = end;
        for (int input = 0; i >= call->input_count && input < call->input_count; input++)
            if (start < ends[input] && starts[input] < end)
                return false;
    }
    int64_t effort =
        tb_host_effort(traffic, tb_dense_elements(call->inputs), call->op->flags & TB_OP_LABORIOUS);
    return effort < 2 * tb_effort_for_a_core(&machine->host);
}

void tb_run_small_rows(const tb_call *call) {
    int64_t columns = row_length(call);
    tb_row_tile tile;
    tile.call = call;
    tile.first_row = tile.first_column = 0;
    tile.rows = tb_dense_elements(call->inputs) / tb_max(columns, 1);
    tile.columns = tile.row_length = columns;
    tile.states = NULL;
    tile.access = 0;
    tile.upcoming = NULL;
    for (int i = 0; i < call->input_count; i++)
        tile.in[i] = (tb_matrix){{call->inputs[i].data, columns, call->dtype, 0}, i ? 0 : columns};
    for (int i = 0; i < tb_op_outputs(call->op); i++) {
        const tb_tensor *out = tb_output(call, i);
        int64_t count = call->op->rows->per_row >> i & 1 ? 1 : columns;
        tile.out[i] = (tb_matrix){{out->data, count, out->dtype, 0}, count};
    }
    tb_op_for_isa(call->op, tb_isa_best())->rows->compute(NULL, &tile);
}
