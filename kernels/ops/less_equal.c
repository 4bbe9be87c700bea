/* LessEqual: self <= other in the promoted dtype, as bool. It has two kernels. */
#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"
#include "tilebench/steps.h"

static bool infer(const tb_call *call, tb_tensor *result, tb_error *error) {
    if (!tb_infer_elementwise(call, result, error))
        return false;
    result->dtype = TB_BOOL;
    return true;
}

static tb_value reference(const tb_call *call, int64_t index) {
    tb_value a = tb_read(call, 0, index), b = tb_read(call, 1, index);
    if (call->dtype == TB_U64)
        return tb_int((uint64_t)a.i <= (uint64_t)b.i);
    return tb_int(tb_dtype_kind(call->dtype) == TB_KIND_FLOATING ? a.re <= b.re : a.i <= b.i);
}

/* In one pass: compares, and packs the masks to bytes while they are in registers. */
INLINE vec step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)k;
    return vec_less_equal_bytes(dtype, a, b) & 1;
}

INLINE void less_equal(tb_dtype dtype, operands x) {
    vec_map_rows((kernel){step, dtype, tb_dtype_size(dtype), 1}, x, (constants){0});
}

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    SPECIALISE_DTYPE(tile->call->dtype, TB_REALS, less_equal, operands_of(tile))
}

const tb_op OP(less_equal) = {
    .name = "less_equal",
    .summary = "self <= other, in one fused pass",
    .inputs = 2,
    .dtypes = TB_REALS,
    .infer = infer,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
    .vector_steps = 3, /* an NPU has no fused form */
};

/* As an Ascend kernel must build it: Compare to bits, Select 1 or 0, Cast to bytes. */
enum { SELF, OTHER, OUT, MASK, SELECTED, BUFFER_COUNT };

static int declare(const tb_call *call, tb_buffer *buffers, int count) {
    (void)call, (void)count;
    buffers[MASK] = (tb_buffer){.position = TB_VECCALC, .dtype = TB_MASK};
    buffers[SELECTED] = (tb_buffer){.position = TB_VECCALC, .dtype = TB_F16};
    return BUFFER_COUNT;
}

static void compute_by_steps(tb_core *core, const tb_tile *tile) {
    tb_local mask = tb_temp(core, MASK, tile->count);
    tb_local selected = tb_temp(core, SELECTED, tile->count);
    tb_compare(core, mask, tile->in[SELF], TB_LE, tile->in[OTHER]);
    tb_duplicate(core, selected, tb_int(1));
    tb_selects(core, selected, mask, selected, tb_int(0));
    tb_cast(core, tile->out, selected);
}

const tb_op OP(less_equal_select) = {
    .name = "less_equal_select",
    .summary = "self <= other, from the vector steps Compare, Select and Cast",
    .inputs = 2,
    .dtypes = TB_REALS,
    .infer = infer,
    .reference = reference,
    .declare = declare,
    .compute = compute_by_steps,
    .vector_steps = 4,
};
