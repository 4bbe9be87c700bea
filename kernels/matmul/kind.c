/* Matmul's shapes, and its footprint. */
#include <inttypes.h>

#include "kernels/matmul/matmul.h"

/* An input as it is multiplied: itself, or its transpose in `spare`. */
static const tb_tensor *factor(const tb_call *call, int input, tb_tensor *spare) {
    const tb_tensor *t = &call->inputs[input];
    if (call->attrs[TB_TRANSPOSE_X1 + input].re == 0 || t->rank < 2)
        return t;
    *spare = *t;
    for (int i = 0; i < 2; i++) {
        spare->shape[t->rank - 1 - i] = t->shape[t->rank - 2 + i];
        spare->strides[t->rank - 1 - i] = t->strides[t->rank - 2 + i];
    }
    return spare;
}

/* The axes before a matrix's two. */
static tb_tensor batch_of(const tb_tensor *t) {
    tb_tensor batch = *t;
    batch.rank = (int)tb_max(t->rank - 2, 0);
    return batch;
}

static bool infer_dtype(const tb_call *call, tb_tensor *result, tb_error *error) {
    tb_dtype a = call->inputs[0].dtype, b = call->inputs[1].dtype, out = call->out.dtype;
    if (a != b)
        return tb_fail(error, "the matrices are %s and %s, but must have one dtype",
                       tb_dtype_name(a), tb_dtype_name(b));
    result->dtype = a == TB_I8 || out == tb_sum_dtype(a) ? tb_sum_dtype(a) : a;
    return out == TB_MASK || out == result->dtype ||
           tb_fail(error, "out is %s, but a product of %s is %s", tb_dtype_name(out),
                   tb_dtype_name(a), tb_dtype_name(result->dtype));
}

bool tb_infer_matmul(const tb_call *call, tb_tensor *result, tb_error *error) {
    tb_tensor spare[2];
    const tb_tensor *a = factor(call, 0, spare), *b = factor(call, 1, spare + 1);
    if (!a->rank || !b->rank)
        return tb_fail(error, "the shapes are %s and %s, but each needs a dimension",
                       tb_show_shape(a).text, tb_show_shape(b).text);
    int64_t columns = a->shape[a->rank - 1], rows = b->shape[tb_max(b->rank - 2, 0)];
    if (columns != rows)
        return tb_fail(error,
                       "%s has %" PRId64 " columns, but %s has %" PRId64
                       " rows; the shapes must be MxK and KxN",
                       tb_show_shape(a).text, columns, tb_show_shape(b).text, rows);
    result->rank = 0;
    if (a->rank > 2 || b->rank > 2) {
        const tb_tensor batches[] = {batch_of(a), batch_of(b)};
        if (!tb_infer_elementwise(&(tb_call){.inputs = batches, .input_count = 2}, result, error))
            return tb_fail(error, "the leading dimensions of %s and %s do not broadcast",
                           tb_show_shape(a).text, tb_show_shape(b).text);
    }
    if (a->rank > 1)
        result->shape[result->rank++] = a->shape[a->rank - 2];
    if (b->rank > 1)
        result->shape[result->rank++] = b->shape[b->rank - 1];
    return infer_dtype(call, result, error);
}

/* A lone shape MxK is multiplied by KxN, where N is the smaller of the two. So no operand is larger
 * than the shape that was named. */
static void derive_inputs(const tb_call *call, tb_tensor *inputs) {
    if (call->input_count != 2 || inputs[1].rank < 2)
        return;
    int64_t *sizes = inputs[1].shape + inputs[1].rank - 2, n = tb_min(sizes[0], sizes[1]);
    int64_t k = sizes[call->attrs[TB_TRANSPOSE_X1].re == 0];
    bool transposed = call->attrs[TB_TRANSPOSE_X2].re != 0;
    sizes[transposed] = k;
    sizes[!transposed] = n;
}

/* In bytes, along an axis that is counted from the last, which is 1. It is 0 for a broadcast. */
static int64_t stride_of(const tb_tensor *t, int from_end) {
    int axis = t->rank - from_end;
    bool varies = from_end && axis >= 0 && t->shape[axis] > 1;
    return varies ? t->strides[axis] * tb_dtype_size(t->dtype) : 0;
}

/* A single row or column counts as dense, which opens the quickest paths to it. */
static tb_grid matrix_of(const tb_tensor *t, int row_axis, int64_t rows, int column_axis,
                         int64_t columns) {
    int size = tb_dtype_size(t->dtype);
    return (tb_grid){t->data, rows == 1 ? size : stride_of(t, row_axis),
                     columns == 1 ? size : stride_of(t, column_axis)};
}

/* Products that share b, and whose rows follow one another, are one product. */
static bool join_rows(tb_products *p, int64_t count, const int64_t *strides) {
    tb_grid *a = &p->first[TB_MATRIX_A], *out = &p->first[TB_MATRIX_OUT];
    if (p->rank || strides[TB_MATRIX_B])
        return false;
    if (p->m == 1) {
        a->row_stride = strides[TB_MATRIX_A];
        out->row_stride = strides[TB_MATRIX_OUT];
    } else if (strides[TB_MATRIX_A] != p->m * a->row_stride ||
               strides[TB_MATRIX_OUT] != p->m * out->row_stride) {
        return false;
    }
    p->m *= count;
    return true;
}

void tb_find_products(const tb_call *call, tb_products *p) {
    tb_tensor spare[2];
    const tb_tensor *a = factor(call, 0, spare), *b = factor(call, 1, spare + 1), *out = &call->out;
    int has_rows = a->rank > 1, has_columns = b->rank > 1, inner = has_rows + has_columns;
    p->m = has_rows ? a->shape[a->rank - 2] : 1;
    p->n = has_columns ? b->shape[b->rank - 1] : 1;
    p->k = a->shape[a->rank - 1];
    p->first[TB_MATRIX_A] = matrix_of(a, 2, p->m, 1, p->k);
    p->first[TB_MATRIX_B] = matrix_of(b, 1 + has_columns, p->k, 1, p->n);
    p->first[TB_MATRIX_OUT] = matrix_of(out, inner, p->m, 1, p->n);
    p->first[TB_MATRIX_ADDEND] =
        call->input_count > 2 ? matrix_of(&call->inputs[2], 2, p->m, 1, p->n) : (tb_grid){0};
    p->rank = 0;
    for (int d = 1; d <= out->rank - inner; d++) {
        int64_t count = out->shape[out->rank - inner - d], *strides = p->strides[p->rank];
        strides[TB_MATRIX_A] = stride_of(a, 2 + d);
        strides[TB_MATRIX_B] = stride_of(b, 2 + d);
        strides[TB_MATRIX_OUT] = stride_of(out, inner + d);
        strides[TB_MATRIX_ADDEND] = 0;
        if (count != 1 && !join_rows(p, count, strides))
            p->shape[p->rank++] = count;
    }
    if (!p->k) { /* no terms give what one term of zeros gives */
        static const uint32_t zero;
        p->first[TB_MATRIX_A] = p->first[TB_MATRIX_B] = (tb_grid){(char *)&zero, 0, 0};
        p->k = 1;
        for (int d = 0; d < p->rank; d++)
            p->strides[d][TB_MATRIX_A] = p->strides[d][TB_MATRIX_B] = 0;
    }
}

/* Blocks of whole tiles of the widest microkernel suit the narrower ones too. */
static void count_footprint(const tb_call *call, tb_footprint *footprint, tb_view *views) {
    (void)views;
    tb_products p;
    tb_find_products(call, &p);
    tb_buffer buffers[TB_MAX_BUFFERS];
    tb_start_footprint(call, footprint, tb_elements(&call->out), buffers);
    footprint->slot_count = 0;
    footprint->rows.columns = 0;
    if (!footprint->elements)
        return;
    int in_bytes = tb_dtype_size(call->dtype), out_bytes = tb_dtype_size(call->out.dtype);
    for (int i = 0; i < call->input_count; i++)
        footprint->bytes_read += tb_distinct_elements(&call->inputs[i]) * in_bytes;
    footprint->bytes_written = footprint->elements * out_bytes;
    footprint->matmul = (tb_matmul_shape){
        .batches = footprint->elements / (p.m * p.n),
        .size = {p.m, p.n, p.k},
        .grain = {6, 64, tb_isa_best()->loops->matmul->depth(call->dtype)},
        .in_bytes = in_bytes,
        .out_bytes = out_bytes,
        .bias_bytes = call->input_count > 2 ? in_bytes : 0,
        .a_transposed = p.first[TB_MATRIX_A].column_stride > p.first[TB_MATRIX_A].row_stride,
        .b_transposed = p.first[TB_MATRIX_B].column_stride > p.first[TB_MATRIX_B].row_stride,
    };
}

const tb_op_kind tb_matmul_kind = {
    .combines = true,
    .multiplies = true,
    .derive_inputs = derive_inputs,
    .footprint = count_footprint,
    .run_staged = tb_run_matmul,
    .run_direct = tb_run_matmul,
    .reference = tb_matmul_reference,
};

const tb_op tb_op_addmm = {
    .name = "addmm",
    .inputs = 3,
    .dtypes = TB_FLOATS,
    .infer = tb_infer_matmul,
    .kind = &tb_matmul_kind,
};
