/* Cast: self in the dtype of out, as PyTorch's Tensor.to gives it. */
#include "kernels/model/call.h"
#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"
#include "kernels/tensor/reference.h"

enum { CHUNK_BYTES = 4096 };

static bool infer(const tb_call *call, tb_tensor *result, tb_error *error) {
    if (!tb_infer_elementwise(call, result, error))
        return false;
    result->dtype = call->out.dtype == TB_MASK ? call->dtype : call->out.dtype;
    return true;
}

static tb_value reference(const tb_call *call, int64_t index) {
    tb_value value = tb_read(call, 0, index);
    tb_dtype from = call->dtype, to = call->result_dtype;
    char element[16];
    if (tb_dtype_kind(from) >= TB_KIND_FLOATING && to >= TB_I8 && to <= TB_U16)
        to = TB_I32;
    tb_encode(value, from, to, element);
    return tb_decode(to, element);
}

/* As in PyTorch, a float truncates to i32 and then wraps to a shorter integer. */
static tb_dtype first_stop(tb_dtype from, tb_dtype to) {
    bool truncates =
        tb_dtype_kind(from) >= TB_KIND_FLOATING && tb_dtype_kind(to) == TB_KIND_INTEGER;
    return truncates && tb_dtype_size(to) < 4 ? TB_I32 : to;
}

/* By way of L1, for a cast in two stages or for streaming stores. */
static void cast_in_chunks(operands x, tb_dtype from, tb_dtype stop, tb_dtype to) {
    _Alignas(LINE_BYTES) char stopped[CHUNK_BYTES], result[CHUNK_BYTES];
    int size = tb_dtype_size(to);
    for (int64_t at = 0, count; at < x.count; at += count) {
        char *out = x.out + at * size;
        count = tb_min(x.count - at, CHUNK_BYTES / tb_dtype_size(stop) -
                                         (int64_t)((uintptr_t)out % LINE_BYTES) / size);
        PER_ISA(tb_cast)(stopped, stop, x.a + at * tb_dtype_size(from), from, count);
        if (stop != to)
            PER_ISA(tb_cast)(result, to, stopped, stop, count);
        PER_ISA(tb_copy)(out, stop != to ? result : stopped, count * size, x.access);
    }
}

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    tb_dtype from = tile->call->dtype, to = tile->call->result_dtype, stop = first_stop(from, to);
    operands x = operands_of(tile);
    if (from == to)
        PER_ISA(tb_copy)(x.out, x.a, x.count * tb_dtype_size(to), x.access);
    else if (!((TB_SET(from) | TB_SET(to)) & ~TB_FLOATS))
        PER_ISA(tb_cast_floats)(x.out, to, x.a, from, x.count, x.access);
    else if (stop != to || x.access & TB_STREAMING)
        cast_in_chunks(x, from, stop, to);
    else
        PER_ISA(tb_cast)(x.out, to, x.a, from, x.count);
}

const tb_op OP(cast) = {
    .name = "cast",
    .summary = "self in the output's dtype",
    .inputs = 1,
    .dtypes = TB_ALL_DTYPES,
    .infer = infer,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_MOVES | TB_OP_COPIES,
};
