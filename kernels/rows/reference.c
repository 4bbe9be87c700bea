/* Runs an operator's reference row by row. It finds elements by its own arithmetic, and not through
 * the views that the kernels use. */
#include <math.h>
#include <string.h>

#include "kernels/rows/rows.h"
#include "kernels/tensor/reference.h"

enum { RUN = 256 };

/* Expected elements of one output, on their way to the sink. */
typedef struct {
    tb_expected run;
    int64_t put; /* by this row so far */
    uint64_t elements[2 * RUN];
    double scales[RUN];
} pending;

struct tb_row_reference {
    const tb_call *call;
    tb_expected_sink *sink;
    uint32_t axes;
    int64_t row, length;
    int64_t step; /* between the row-major indices of a row's elements */
    int rank;     /* of a row */
    int64_t shape[TB_MAX_RANK];
    struct {
        int64_t first, strides[TB_MAX_RANK];
    } inputs[TB_MAX_INPUTS];
    pending outputs[TB_MAX_ROW_OUTPUTS];
};

tb_value tb_row_read(const tb_row_reference *row, int input, int64_t column) {
    if (input < 0 || input >= row->call->input_count || column < 0 || column >= row->length)
        return tb_real(NAN);
    const tb_tensor *tensor = &row->call->inputs[input];
    const int64_t *strides = row->inputs[input].strides;
    int64_t offset = row->inputs[input].first;
    for (int d = row->rank - 1; d > 0; column /= row->shape[d--])
        offset += column % row->shape[d] * strides[d];
    offset += column * strides[0];
    tb_value value = tb_decode(tensor->dtype,
                               (const char *)tensor->data + offset * tb_dtype_size(tensor->dtype));
    return tensor->dtype == row->call->dtype ? value
                                             : tb_convert(value, tensor->dtype, row->call->dtype);
}

static void flush(tb_row_reference *row, pending *p) {
    if (p->run.count)
        row->sink->take(row->sink, &p->run);
    p->run.count = 0;
}

static bool is_per_row(const tb_row_reference *row, int output) {
    return row->call->op->rows->per_row >> output & 1;
}

/* How many elements a row gives to this output. */
static int64_t quota(const tb_row_reference *row, int output) {
    const tb_call *call = row->call;
    if (output < 0 || output >= tb_op_outputs(call->op) ||
        !tb_row_operand(call, call->input_count + output))
        return 0;
    return is_per_row(row, output) ? 1 : row->length;
}

void tb_row_put(tb_row_reference *row, int output, tb_value value, double scale) {
    if (!quota(row, output) || row->outputs[output].put == quota(row, output))
        return;
    pending *p = &row->outputs[output];
    bool per_row = is_per_row(row, output);
    int64_t step = row->step, column = p->put++;
    int64_t index = per_row     ? row->row
                    : step == 1 ? row->row * row->length + column
                                : (row->row / step * row->length + column) * step + row->row % step;
    if (isinf(scale))
        return;
    if (p->run.count == RUN || index != p->run.first + p->run.count * p->run.step)
        flush(row, p);
    if (!p->run.count)
        p->run = (tb_expected){output, index, per_row ? 1 : step, 0, p->elements, p->scales};
    tb_dtype made = output && per_row ? TB_F32 : row->call->result_dtype;
    tb_dtype stored = tb_output(row->call, output)->dtype;
    char *element = (char *)p->elements + p->run.count * tb_dtype_size(stored);
    tb_encode(made == stored ? value : tb_convert(value, made, made), made, stored, element);
    p->scales[p->run.count++] = fmax(scale, fabs(value.re));
}

/* Of an input that is broadcast to the first, along one of that one's axes. */
static int64_t stride_along(const tb_tensor *input, const tb_tensor *x, int axis) {
    int own = axis - (x->rank - input->rank);
    return own >= 0 && input->shape[own] > 1 ? input->strides[own] : 0;
}

static void describe_rows(tb_row_reference *row) {
    const tb_call *call = row->call;
    const tb_tensor *x = call->inputs;
    for (int d = 0; d < x->rank; d++) {
        row->step = row->axes >> d & 1 ? 1 : row->step * x->shape[d];
        if (!(row->axes >> d & 1))
            continue;
        for (int i = 0; i < call->input_count; i++)
            row->inputs[i].strides[row->rank] = call->op->rows->weights >> i & 1
                                                    ? call->inputs[i].strides[row->rank]
                                                    : stride_along(&call->inputs[i], x, d);
        row->length *= row->shape[row->rank++] = x->shape[d];
    }
}

static void find_row(tb_row_reference *row) {
    const tb_call *call = row->call;
    const tb_tensor *x = call->inputs;
    for (int i = 0; i < call->input_count; i++) {
        int64_t rest = call->op->rows->weights >> i & 1 ? 0 : row->row;
        row->inputs[i].first = 0;
        for (int d = x->rank - 1; rest; d--) {
            if (row->axes >> d & 1)
                continue;
            row->inputs[i].first += rest % x->shape[d] * stride_along(&call->inputs[i], x, d);
            rest /= x->shape[d];
        }
    }
}

void tb_rows_reference(const tb_call *call, int part, int parts, tb_expected_sink *sink) {
    tb_row_reference row = {call, sink, tb_row_axes(call), .length = 1, .step = 1};
    describe_rows(&row);
    int64_t rows = row.length ? tb_elements(call->inputs) / row.length : 0;
    int64_t share = tb_ceil_div(rows, parts), end = tb_min((part + 1) * share, rows);
    for (row.row = part * share; row.row < end; row.row++) {
        find_row(&row);
        call->op->rows->reference(call, &row, row.length);
        /* What a reference leaves out must not pass for right. */
        for (int output = 0; output < TB_MAX_ROW_OUTPUTS; row.outputs[output++].put = 0)
            while (row.outputs[output].put < quota(&row, output))
                tb_row_put(&row, output, (tb_value){0x5555555555555555, NAN, NAN}, 0);
    }
    for (int output = 0; output < TB_MAX_ROW_OUTPUTS; output++)
        flush(&row, &row.outputs[output]);
}
