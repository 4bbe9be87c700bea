/* Add: self + alpha * other. */
#include "kernels/ops/add.h"

#include "kernels/simd/arithmetic.h"

static tb_value reference(const tb_call *call, int64_t index) {
    return scaled_sum_reference(call, index, call->attrs[ALPHA]);
}

DEFINE_STEP(plain_step, vec_add(dtype, a, b))

INLINE vec scaled_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    vec self = vec_load(a), other = vec_load(b), alpha = k->v[ALPHA];
    if (is_half(dtype)) {
        f32v2 x = vec_widen(dtype, self), y = vec_widen(dtype, other);
        return vec_narrow(dtype, (f32v2){vec_fma_f32((f32v)alpha, y.low, x.low),
                                         vec_fma_f32((f32v)alpha, y.high, x.high)});
    }
    return dtype == TB_F32   ? (vec)vec_fma_f32((f32v)alpha, (f32v)other, (f32v)self)
           : dtype == TB_F64 ? (vec)vec_fma_f64((f64v)alpha, (f64v)other, (f64v)self)
                             : vec_add(dtype, self, vec_mul(dtype, alpha, other));
}

INLINE void add_scaled(tb_dtype dtype, operands x, tb_value alpha) {
    vec_map(same_dtype(scaled_step, dtype), x,
            (constants){{vec_of(is_half(dtype) ? TB_F32 : dtype, alpha)}});
}

void PER_ISA(tb_add_scaled)(const tb_tile *tile, tb_value alpha) {
    SPECIALISE_DTYPE(as_signed(tile->call->dtype), WRAPPING_DTYPES, add_scaled, operands_of(tile),
                     alpha);
}

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    if (needs_scaling(tile->call))
        PER_ISA(tb_add_scaled)(tile, tile->call->attrs[ALPHA]);
    else
        SPECIALISE_DTYPE(as_signed(tile->call->dtype), WRAPPING_DTYPES & TB_REALS, map_plain,
                         plain_step, operands_of(tile))
}

const tb_op OP(add) = {
    .name = "add",
    .summary = "self + alpha * other",
    .inputs = 2,
    .dtypes = TB_ALL_DTYPES,
    .attrs = {[ALPHA] = {"alpha", 1}},
    .infer = infer_with_alpha,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
};
