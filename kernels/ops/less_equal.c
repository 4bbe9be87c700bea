/* LessEqual in one pass: compares, and packs the masks to bytes while they are in registers. */
#include "kernels/ops/less_equal.h"

#include "kernels/simd/map.h"

INLINE vec step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)k;
    return vec_less_equal_bytes(dtype, a, b) & 1;
}

INLINE void less_equal(tb_dtype dtype, operands x) {
    vec_map((kernel){step, dtype, tb_dtype_size(dtype), 1}, x, (constants){0});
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
    .infer = less_equal_infer,
    .reference = less_equal_reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
    .vector_steps = 3, /* an NPU has no fused form */
};
