/* Div: self / other, rounded correctly. */
#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"

enum { DTYPES = TB_FLOATS | TB_SET(TB_F64) };

/* Double has more than twice f32's digits, so rounding its quotient again changes nothing. */
static tb_value reference(const tb_call *call, int64_t index) {
    return tb_real(tb_read(call, 0, index).re / tb_read(call, 1, index).re);
}

DEFINE_STEP(step, vec_div(dtype, a, b))

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    SPECIALISE_DTYPE(tile->call->dtype, DTYPES, map_rows, step, operands_of(tile))
}

const tb_op OP(div) = {
    .name = "div",
    .summary = "self / other",
    .inputs = 2,
    .dtypes = DTYPES,
    .infer = tb_infer_elementwise,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
};
