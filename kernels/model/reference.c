/* The expected output of an operator that gives one element at a time. */
#include "kernels/model/kind.h"

#include "kernels/tensor/reference.h"

tb_value tb_read(const tb_call *call, int input, int64_t index) {
    const tb_tensor *tensor = &call->inputs[input];
    const tb_tensor *over = tb_kind_of(call->op)->broadcasts ? &call->out : tensor;
    int64_t offset = 0;
    for (int d = tensor->rank - 1, o = over->rank - 1; d >= 0 && o >= 0; d--, o--) {
        int64_t position = o ? index % over->shape[o] : index;
        index = o ? index / over->shape[o] : 0;
        offset += tensor->shape[d] > 1 ? position * tensor->strides[d] : 0;
    }
    const char *element = (const char *)tensor->data + offset * tb_dtype_size(tensor->dtype);
    if (tensor->dtype ==
        call->dtype) /* a copy of the value would stall on the stores that made it */
        return tb_decode(tensor->dtype, element);
    return tb_convert(tb_decode(tensor->dtype, element), tensor->dtype, call->dtype);
}

void tb_reference(const tb_call *call, int64_t first, int64_t count, void *expected) {
    tb_dtype result = call->result_dtype, out = call->out.dtype;
    for (int64_t i = 0; i < count; i++) {
        tb_value value = call->op->reference(call, first + i);
        if (out != result)
            value = tb_convert(value, result, result);
        tb_encode(value, result, out, (char *)expected + i * tb_dtype_size(out));
    }
}

void tb_reference_by_element(const tb_call *call, int part, int parts, tb_expected_sink *sink) {
    uint64_t elements[512];
    int64_t total = tb_elements(&call->out), share = tb_ceil_div(total, parts);
    int64_t most = (int64_t)sizeof elements / tb_dtype_size(call->out.dtype);
    for (int64_t at = part * share, end = tb_min(at + share, total); at < end; at += most) {
        tb_expected run = {0, at, 1, tb_min(most, end - at), .elements = elements};
        tb_reference(call, at, run.count, elements);
        sink->take(sink, &run);
    }
}
