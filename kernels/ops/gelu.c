/* Gelu: x times the normal distribution's probability of a value below x; with approximate=1, the
 * usual form with tanh. As in PyTorch, -inf gives NaN. */
#include <math.h>

#include "kernels/model/call.h"
#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"

enum { APPROXIMATE };

static bool infer(const tb_call *call, tb_tensor *result, tb_error *error) {
    double form = call->attrs[APPROXIMATE].re;
    if (form != 0 && form != 1)
        return tb_fail(error, "approximate is %g, but must be 0 for erf or 1 for tanh", form);
    return tb_infer_elementwise(call, result, error);
}

static tb_value reference(const tb_call *call, int64_t index) {
    double x = tb_read(call, 0, index).re;
    return tb_real(call->attrs[APPROXIMATE].re
                       ? x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)))
                       : x / 2 * erfc(-x / sqrt(2)));
}

#ifdef VEC_HAS_TABLES
/* Column i is a Chebyshev fit of the probability within 3/16 of (i - 16) * 3/8, which gives the
 * result to 3e-7. The outer columns are 0 and 1. */
/* clang-format off */
static const float pieces[5][32] = {
    {0, 9.2758059e-09f, 7.6051677e-08f, 5.44051034e-07f, 3.39770349e-06f, 1.85368226e-05f,
     8.8417466e-05f, 0.000369078713f, 0.00134989817f, 0.00433244789f, 0.0122244712f, 0.030396359f,
     0.066807203f, 0.130294517f, 0.22662735f, 0.353830248f, 0.5f, 0.646169782f, 0.77337265f,
     0.869705498f, 0.93319279f, 0.969603658f, 0.987775505f, 0.995667577f, 0.998650074f,
     0.999630928f, 0.999911606f, 0.999981463f, 0.999996603f, 0.999999464f, 0.99999994f, 1},
    {0, 5.3587801e-08f, 4.1203648e-07f, 2.752108e-06f, 1.5968557e-05f, 8.0490674e-05f,
     0.00035246304f, 0.0013408407f, 0.0044314219f, 0.012723812f, 0.031739835f, 0.068787545f,
     0.12951985f, 0.21187867f, 0.30113748f, 0.37185249f, 0.39894074f, 0.37185249f, 0.30113748f,
     0.21187867f, 0.12951985f, 0.068787545f, 0.031739835f, 0.012723812f, 0.0044314219f,
     0.0013408407f, 0.00035246304f, 8.0490674e-05f, 1.5968557e-05f, 2.752108e-06f, 4.1203648e-07f,
     0},
    {0, 1.50914e-07f, 1.082663e-06f, 6.713121e-06f, 3.594784e-05f, 0.0001660714f, 0.0006610248f,
     0.002263004f, 0.006647697f, 0.0167007f, 0.0357078f, 0.0644881f, 0.09713865f, 0.1191797f,
     0.1129244f, 0.06972101f, 0, -0.06972101f, -0.1129244f, -0.1191797f, -0.09713865f, -0.0644881f,
     -0.0357078f, -0.0167007f, -0.006647697f, -0.002263004f, -0.0006610248f, -0.0001660714f,
     -3.594784e-05f, -6.713121e-06f, -1.082663e-06f, 0},
    {0, 2.907368e-07f, 1.919456e-06f, 1.089129e-05f, 5.300353e-05f, 0.0002206358f, 0.0007827064f,
     0.002354153f, 0.005957684f, 0.01253444f, 0.02146967f, 0.02869567f, 0.02672583f, 0.009149162f,
     -0.02196385f, -0.05296524f, -0.06614112f, -0.05296524f, -0.02196385f, 0.009149162f,
     0.02672583f, 0.02869567f, 0.02146967f, 0.01253444f, 0.005957684f, 0.002354153f, 0.0007827064f,
     0.0002206358f, 5.300353e-05f, 1.089129e-05f, 1.919456e-06f, 0},
    {0, 3.764021e-07f, 2.298381e-06f, 1.196415e-05f, 5.28765e-05f, 0.0001972959f, 0.0006164522f,
     0.001592615f, 0.003329635f, 0.005398801f, 0.006084944f, 0.002697614f, -0.006105444f,
     -0.01715649f, -0.02277852f, -0.01647528f, 0, 0.01647528f, 0.02277852f, 0.01715649f,
     0.006105444f, -0.002697614f, -0.006084944f, -0.005398801f, -0.003329635f, -0.001592615f,
     -0.0006164522f, -0.0001972959f, -5.28765e-05f, -1.196415e-05f, -2.298381e-06f, 0},
};
/* clang-format on */

INLINE f32v erf_form(f32v x) {
    f32v within = vec_min_f32(vec_max_f32(x, vec_f32(-6)), vec_f32(5.625f));
    f32v rounded = vec_mul_add(within, vec_f32(8.0f / 3), vec_f32(ROUNDER + 16));
    f32v offset = vec_mul_add(rounded - (ROUNDER + 16), vec_f32(-0.375f), within);
    f32v probability = vec_look_up(pieces[4], (u32v)rounded);
    UNROLLED_FOR (int power = 3; power >= 0; power--)
        probability = vec_mul_add(probability, offset, vec_look_up(pieces[power], (u32v)rounded));
    return x * probability;
}
#else
/* The polynomial is a minimax fit of log2 of the probability above |x|, which gives the result to
 * 1e-7. It falls without end, so it needs no second range as erf does. */
INLINE f32v erf_form(f32v x) {
    f32v tail = vec_exp2_of_negative(
        POLYNOMIAL(vec_abs(x), -1, -1.15110731f, -0.459182888f, -0.0525934659f, 0.00723184552f,
                   -0.000285521353f, -0.000117387739f, 2.35908483e-05f, -1.43040108e-06f));
    return x * vec_where(x < 0, tail, 1 - tail);
}
#endif

/* (1 + tanh u) / 2 is 1 / (1 + exp -2u). */
INLINE f32v tanh_form(f32v x) {
    const float scale = (float)(-2 * 0.7978845608028654 * M_LOG2E);
    return x / (1 + vec_exp2(x * POLYNOMIAL(x * x, scale, scale * 0.044715f)));
}

DEFINE_STEP(erf_step, vec_apply(dtype, erf_form, a))
DEFINE_STEP(tanh_step, vec_apply(dtype, tanh_form, a))

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    if (tile->call->attrs[APPROXIMATE].re) {
        SPECIALISE_DTYPE(tile->call->dtype, TB_FLOATS, map_laborious, tanh_step, operands_of(tile))
    } else {
        SPECIALISE_DTYPE(tile->call->dtype, TB_FLOATS, map_laborious, erf_step, operands_of(tile))
    }
}

const tb_op OP(gelu) = {
    .name = "gelu",
    .summary = "the Gaussian error linear unit, by erf or tanh",
    .inputs = 1,
    .dtypes = TB_FLOATS,
    .attrs = {[APPROXIMATE] = {"approximate", 0}},
    .infer = infer,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_LABORIOUS,
    .vector_steps = 8,
    .tolerance = tb_usual_tolerance,
};
