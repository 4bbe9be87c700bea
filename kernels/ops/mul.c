/* Mul: self * other. Integers wrap, and bool multiplies as AND. */
#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"

/* A product of two f32 is exact in double, so it rounds as it would in f32. */
static tb_value reference(const tb_call *call, int64_t index) {
    tb_value a = tb_read(call, 0, index), b = tb_read(call, 1, index);
    switch (call->dtype) {
    case TB_C64:
        return (tb_value){.re = (float)a.re * (float)b.re - (float)a.im * (float)b.im,
                          .im = (float)a.re * (float)b.im + (float)a.im * (float)b.re};
    case TB_C128:
        return (tb_value){.re = a.re * b.re - a.im * b.im, .im = a.re * b.im + a.im * b.re};
    default: return (tb_value){.i = (int64_t)((uint64_t)a.i * (uint64_t)b.i), .re = a.re * b.re};
    }
}

DEFINE_STEP(step, vec_mul(dtype, a, b))

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    SPECIALISE_DTYPE(as_signed(tile->call->dtype), WRAPPING_DTYPES, map_rows, step,
                     operands_of(tile))
}

const tb_op OP(mul) = {
    .name = "mul",
    .summary = "self * other",
    .inputs = 2,
    .dtypes = TB_ALL_DTYPES,
    .infer = tb_infer_elementwise,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
};
