/* Exp: e to the power of each element. */
#include <math.h>

#include "kernels/model/call.h"
#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"

static tb_value reference(const tb_call *call, int64_t index) {
    return tb_real(exp(tb_read(call, 0, index).re));
}

DEFINE_STEP(step, is_half(dtype) ? vec_apply(dtype, vec_exp_roughly, a) : (vec)vec_exp((f32v)a))

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    SPECIALISE_DTYPE(tile->call->dtype, TB_FLOATS, map_laborious, step, operands_of(tile))
}

const tb_op OP(exp) = {
    .name = "exp",
    .summary = "e to the power of self",
    .inputs = 1,
    .dtypes = TB_FLOATS,
    .infer = tb_infer_elementwise,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_LABORIOUS,
    .tolerance = tb_usual_tolerance,
};
