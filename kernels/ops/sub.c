/* Sub: self - alpha * other, which is Add with alpha negated, as in PyTorch. */
#include "kernels/ops/add.h"
#include "kernels/simd/arithmetic.h"

enum { DTYPES = TB_ALL_DTYPES & ~TB_SET(TB_BOOL) };

static tb_value reference(const tb_call *call, int64_t index) {
    tb_value k = call->attrs[ALPHA];
    return scaled_sum_reference(call, index,
                                (tb_value){(int64_t)(~(uint64_t)k.i + 1), -k.re, -k.im});
}

DEFINE_STEP(step, vec_sub(dtype, a, b))

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    const tb_value *k = &tile->call->attrs[ALPHA];
    if (needs_scaling(tile->call))
        PER_ISA(tb_add_scaled)(tile, (tb_value){(int64_t)(0 - (uint64_t)k->i), -k->re, -k->im});
    else
        SPECIALISE_DTYPE(as_signed(tile->call->dtype), DTYPES & WRAPPING_DTYPES & TB_REALS,
                         map_plain, step, operands_of(tile))
}

const tb_op OP(sub) = {
    .name = "sub",
    .summary = "self - alpha * other",
    .inputs = 2,
    .dtypes = DTYPES,
    .attrs = {[ALPHA] = {"alpha", 1}},
    .infer = infer_with_alpha,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
};
