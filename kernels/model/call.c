#include "kernels/model/call.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void tb_call_init(tb_call *call, const tb_op *op, const tb_tensor *inputs, int input_count) {
    call->op = op;
    call->inputs = inputs;
    call->input_count = input_count;
    call->out.dtype = TB_MASK;
    call->more_outs = NULL;
    call->more_count = 0;
    call->row_axes = 0;
    memset(call->attrs, 0, sizeof call->attrs);
    for (int a = 0; a < TB_MAX_ATTRS && op->attrs[a].name; a++)
        call->attrs[a] = tb_number(op->attrs[a].fallback);
}

bool tb_infer_elementwise(const tb_call *call, tb_tensor *result, tb_error *error) {
    result->dtype = call->dtype;
    result->rank = 0;
    for (int i = 0; i < call->input_count; i++)
        result->rank = (int)tb_max(result->rank, call->inputs[i].rank);
    for (int d = 0; d < result->rank; d++) {
        const tb_tensor *decided_by = call->inputs;
        result->shape[d] = 1;
        for (const tb_tensor *t = call->inputs; t < call->inputs + call->input_count; t++) {
            int own = d - (result->rank - t->rank);
            if (own < 0 || t->shape[own] == 1 || t->shape[own] == result->shape[d])
                continue;
            if (result->shape[d] != 1)
                return tb_fail(error, "the shapes %s and %s do not broadcast",
                               tb_show_shape(decided_by).text, tb_show_shape(t).text);
            result->shape[d] = t->shape[own];
            decided_by = t;
        }
    }
    return true;
}

static bool promote_inputs(tb_call *call, tb_error *error) {
    const tb_op *op = call->op;
    if (call->input_count < 1)
        return tb_fail(error, "%s needs at least one input", op->name);
    if (op->inputs && call->input_count != op->inputs)
        return tb_fail(error, "%s takes %d input%s, not %d", op->name, op->inputs,
                       op->inputs > 1 ? "s" : "", call->input_count);
    call->dtype = call->inputs[0].dtype;
    for (int i = 1; i < call->input_count; i++)
        if (!tb_promote(call->dtype, call->inputs[i].dtype, &call->dtype))
            return tb_fail(error, "the dtypes %s and %s have no promotion",
                           tb_dtype_name(call->dtype), tb_dtype_name(call->inputs[i].dtype));
    return op->dtypes & TB_SET(call->dtype) ||
           tb_fail(error, "%s does not take %s; it takes %s", op->name, tb_dtype_name(call->dtype),
                   tb_dtype_names(op->dtypes).text);
}

static bool infer(tb_call *call, tb_tensor *result, tb_error *error) {
    if (!promote_inputs(call, error) || !call->op->infer(call, result, error))
        return false;
    if ((unsigned)result->rank > TB_MAX_RANK || (unsigned)result->dtype >= TB_DTYPE_COUNT)
        return tb_fail(error, "%s inferred no valid rank and dtype", call->op->name);
    if (tb_elements(result) < 0)
        return tb_fail(
            error, "the result's shape %s has more than %" PRId64 " elements, or a size below 0",
            tb_show_shape(result).text, TB_MAX_ELEMENTS);
    call->result_dtype = result->dtype;
    result->data = NULL;
    tb_make_contiguous(result);
    return true;
}

bool tb_call_infer(tb_call *call, tb_tensor *result, tb_error *error) {
    const tb_op *op = call->op;
    *result = (tb_tensor){.dtype = TB_MASK, .rank = -1};
    error->message[0] = '\0';
    if (!infer(call, result, error)) {
        if (!error->message[0])
            tb_fail(error, "%s refused its inputs, and gave no reason", op->name);
        return false;
    }
    for (int i = 0; tb_kind_of(op)->broadcasts && i < call->input_count; i++)
        if (!tb_broadcasts_to(&call->inputs[i], result))
            return tb_fail(error,
                           "%s inferred the shape %s, to which input %d, %s, does not broadcast; "
                           "an operator that moves elements about needs the function pieces",
                           op->name, tb_show_shape(result).text, i,
                           tb_show_shape(&call->inputs[i]).text);
    return !tb_kind_of(op)->accepts || tb_kind_of(op)->accepts(call, result, error);
}

static bool declares_soundly(const tb_call *call, tb_error *error) {
    const tb_op *op = call->op;
    tb_buffer buffers[TB_MAX_BUFFERS] = {0};
    int count = tb_call_buffers(call, buffers);
    int operands = op->copy_in ? 0 : tb_input_queues(call) + tb_op_outputs(op); /* that we work */
    if (count < tb_max(operands, 1) || count > TB_MAX_BUFFERS)
        return tb_fail(error, "%s declares %d buffers; it may have %d to %d", op->name, count,
                       (int)tb_max(operands, 1), TB_MAX_BUFFERS);
    for (int i = 0; i < count; i++) {
        const tb_buffer *buffer = &buffers[i];
        if ((unsigned)buffer->position > TB_VECCALC || (unsigned)buffer->dtype > TB_MASK ||
            buffer->bytes < 0 || buffer->bytes > TB_MAX_ELEMENTS)
            return tb_fail(error, "%s declares buffer %d without a valid position, dtype and size",
                           op->name, i);
        if (i < operands && (buffer->position == TB_VECCALC || buffer->dtype == TB_MASK))
            return tb_fail(error, "%s declares buffer %d, an operand's queue, as a %s", op->name, i,
                           buffer->dtype == TB_MASK ? "mask" : "temporary");
    }
    return true;
}

bool tb_call_bind(tb_call *call, const tb_tensor *out, tb_error *error) {
    tb_tensor result;
    call->out.dtype = out->dtype;
    if (!infer(call, &result, error))
        return false;
    if (!tb_same_shape(&result, out))
        return tb_fail(error, "out has the shape %s, but the result has %s",
                       tb_show_shape(out).text, tb_show_shape(&result).text);
    if (out->dtype != result.dtype && call->op->flags & TB_OP_KEEPS_DTYPE)
        return tb_fail(error, "out has the dtype %s, but must have self's, %s",
                       tb_dtype_name(out->dtype), tb_dtype_name(result.dtype));
    if (!tb_can_cast(result.dtype, out->dtype))
        return tb_fail(error, "out is %s, to which a result of %s cannot be cast",
                       tb_dtype_name(out->dtype), tb_dtype_name(result.dtype));
    call->out = *out;
    return !call->op->declare || declares_soundly(call, error);
}

int tb_call_buffers(const tb_call *call, tb_buffer *buffers) {
    int count = 0;
    while (count < tb_input_queues(call))
        buffers[count++] = (tb_buffer){TB_VECIN, call->dtype, 0};
    for (int i = 0; i < tb_op_outputs(call->op); i++) {
        bool is_statistic = i && call->op->rows->per_row >> i & 1;
        buffers[count++] = (tb_buffer){TB_VECOUT, is_statistic ? TB_F32 : call->result_dtype, 0};
    }
    return call->op->declare ? call->op->declare(call, buffers, count) : count;
}

const tb_call *tb_lower(const tb_call *call, const tb_op *op, tb_lowered *lowered) {
    lowered->given = call;
    lowered->op = *op;
    lowered->op.kind = &tb_elementwise_kind;
    lowered->op.inputs = op->kind->views_of(call, lowered->views);
    lowered->call = *call;
    lowered->call.op = &lowered->op;
    lowered->call.inputs = lowered->views;
    lowered->call.input_count = lowered->op.inputs;
    return &lowered->call;
}
