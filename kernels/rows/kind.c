/* The kind of row operators: which axes make a row, and the shapes that follow from them. */
#include <inttypes.h>

#include "kernels/rows/rows.h"

static int64_t dim_of(const tb_call *call) {
    int attr = tb_op_dim(call->op);
    return attr < 0 ? -1 : call->attrs[attr].i;
}

/* A tensor of rank 0 counts as one row of one element. */
static bool is_axis(int64_t dim, int rank) {
    return dim >= -tb_max(rank, 1) && dim < tb_max(rank, 1);
}

static int last_axis(const tb_call *call) {
    int64_t dim = dim_of(call);
    return (int)(dim < 0 ? dim + call->inputs[0].rank : dim);
}

uint32_t tb_row_axes(const tb_call *call) {
    if (call->row_axes || !call->inputs[0].rank)
        return call->row_axes;
    unsigned weights = call->op->rows->weights;
    int end = (int)tb_max(last_axis(call) + 1, 1);
    int64_t count = weights ? call->inputs[__builtin_ctz(weights)].rank : 1;
    return (1U << end) - (1U << (end - tb_min(tb_max(count, 1), end)));
}

/* The sizes of the first input along these axes. */
static void select_axes(const tb_call *call, uint32_t axes, tb_tensor *part) {
    const tb_tensor *x = call->inputs;
    part->rank = 0;
    for (int d = 0; d < x->rank; d++)
        if (axes >> d & 1)
            part->shape[part->rank++] = x->shape[d];
}

static bool inputs_agree(const tb_call *call, tb_error *error) {
    const tb_tensor *x = call->inputs;
    if (!call->row_axes && !is_axis(dim_of(call), x->rank))
        return tb_fail(error, "dim is %" PRId64 ", but an input of rank %d allows %d to %d",
                       dim_of(call), x->rank, -(int)tb_max(x->rank, 1),
                       (int)tb_max(x->rank - 1, 0));
    tb_tensor row;
    for (int i = 1; i < call->input_count; i++) {
        const tb_tensor *input = &call->inputs[i];
        bool is_weights = call->op->rows->weights >> i & 1;
        if (is_weights)
            select_axes(call, tb_row_axes(call), &row);
        if (is_weights ? !tb_same_shape(input, &row) : !tb_broadcasts_to(input, x))
            return tb_fail(error, "input %d has the shape %s, but %s %s", i,
                           tb_show_shape(input).text,
                           is_weights ? "a row has" : "must broadcast to",
                           tb_show_shape(is_weights ? &row : x).text);
    }
    return true;
}

bool tb_infer_rows(const tb_call *call, tb_tensor *result, tb_error *error) {
    result->dtype = call->dtype;
    select_axes(call, UINT32_MAX, result);
    return inputs_agree(call, error);
}

bool tb_infer_reduction(const tb_call *call, tb_tensor *result, tb_error *error) {
    if (!inputs_agree(call, error))
        return false;
    result->dtype = call->dtype;
    select_axes(call, ~tb_row_axes(call), result);
    return tb_elements(call->inputs) || !tb_elements(result) ||
           tb_fail(error, "the rows of %s have no elements", tb_show_shape(call->inputs).text);
}

static bool accepts(const tb_call *call, const tb_tensor *result, tb_error *error) {
    bool per_row = call->op->rows->per_row & 1;
    tb_tensor usual;
    if (!(per_row ? tb_infer_reduction : tb_infer_rows)(call, &usual, error))
        return false;
    return (per_row ? tb_elements(result) == tb_elements(&usual) : tb_same_shape(result, &usual)) ||
           tb_fail(error, "%s inferred the shape %s, but its first output has %s, as in %s",
                   call->op->name, tb_show_shape(result).text,
                   per_row ? "a value for each row"
                           : "the first input's shape unless it is per_row",
                   tb_show_shape(&usual).text);
}

static void derive_inputs(const tb_call *call, tb_tensor *inputs) {
    for (int i = 1; inputs[0].rank && i < call->input_count; i++)
        if (call->op->rows->weights >> i & 1 && is_axis(dim_of(call), inputs[0].rank))
            select_axes(call, 1U << last_axis(call), &inputs[i]);
}

static int more_results(const tb_call *call, tb_tensor *results) {
    int count = tb_op_outputs(call->op) - 1;
    for (int i = 0; i < count; i++) {
        bool per_row = call->op->rows->per_row >> (i + 1) & 1;
        uint32_t ones = per_row ? tb_row_axes(call) : 0;
        results[i] = (tb_tensor){.dtype = per_row ? TB_F32 : call->result_dtype};
        select_axes(call, UINT32_MAX, &results[i]);
        for (int d = 0; d < results[i].rank; d++)
            results[i].shape[d] = ones >> d & 1 ? 1 : results[i].shape[d];
    }
    return count;
}

static const char *missing(const tb_op *op) {
    const tb_row_op *rows = op->rows;
    if (!op->infer || !rows->reference || !rows->compute)
        return "the functions infer, rows->reference and rows->compute";
    if (op->pieces || op->copy_in || op->reference || op->compute)
        return "no functions reference, compute, pieces or copy_in beside its rows";
    if (rows->outputs < 0 || rows->outputs > TB_MAX_ROW_OUTPUTS)
        return "1 to 3 outputs";
    if (op->inputs < 1 || op->inputs > TB_MAX_INPUTS || (rows->weights | rows->late_inputs) & 1 ||
        (rows->weights | rows->late_inputs) >> op->inputs || rows->per_row >> tb_op_outputs(op))
        return "1 to 4 inputs, weights and late_inputs among those after the first, and per_row "
               "among its outputs";
    int parts = !!rows->state_bytes + !!rows->scan + !!rows->join + !!rows->finish;
    if (parts % 4 || rows->state_bytes < 0 || rows->state_bytes > TB_MAX_STATE_BYTES)
        return "all of scan, join, finish and state_bytes from 1 to 256, or none of them";
    return NULL;
}

const tb_op_kind tb_row_kind = {
    .combines = true,
    .missing = missing,
    .derive_inputs = derive_inputs,
    .more_results = more_results,
    .accepts = accepts,
    .views = TB_ROW_VIEWS,
    .footprint = tb_rows_footprint,
    .run_staged = tb_stage_rows,
    .run_direct = tb_direct_rows,
    .reference = tb_rows_reference,
};
