#include "kernels/kinds/kind.h"

#include "kernels/tensor/reference.h"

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
