/* Add: self + alpha * other. For real floats that is one fused multiply-add. Sub is Add with alpha
 * negated. Both are as in PyTorch. */
#include <math.h>

#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"

enum { ALPHA };
enum { SUB_DTYPES = TB_ALL_DTYPES & ~TB_SET(TB_BOOL) };

static bool infer_with_alpha(const tb_call *call, tb_tensor *result, tb_error *error) {
    const tb_value *alpha = &call->attrs[ALPHA];
    if (tb_dtype_kind(call->dtype) <= TB_KIND_INTEGER && alpha->re != (double)alpha->i)
        return tb_fail(error, "alpha is %g, but %s tensors need a whole number of 64 bits",
                       alpha->re, tb_dtype_name(call->dtype));
    return tb_infer_elementwise(call, result, error);
}

static tb_value scaled_sum(const tb_call *call, int64_t index, tb_value k) {
    tb_value a = tb_read(call, 0, index), b = tb_read(call, 1, index);
    switch (call->dtype) {
    case TB_F16:
    case TB_BF16:
    case TB_F32: return tb_real(fmaf((float)k.re, (float)b.re, (float)a.re));
    case TB_F64: return tb_real(fma(k.re, b.re, a.re));
    case TB_C64:
        return (tb_value){
            .re = (float)a.re + ((float)k.re * (float)b.re - (float)k.im * (float)b.im),
            .im = (float)a.im + ((float)k.re * (float)b.im + (float)k.im * (float)b.re)};
    case TB_C128:
        return (tb_value){.re = a.re + (k.re * b.re - k.im * b.im),
                          .im = a.im + (k.re * b.im + k.im * b.re)};
    case TB_BOOL: return tb_int(a.i || (k.i && b.i));
    default: return tb_int((int64_t)((uint64_t)a.i + (uint64_t)k.i * (uint64_t)b.i));
    }
}

static tb_value add_reference(const tb_call *call, int64_t index) {
    return scaled_sum(call, index, call->attrs[ALPHA]);
}

static tb_value sub_reference(const tb_call *call, int64_t index) {
    tb_value k = call->attrs[ALPHA];
    return scaled_sum(call, index, (tb_value){(int64_t)(~(uint64_t)k.i + 1), -k.re, -k.im});
}

/* A complex product with 1 is not its other factor: 0 * inf makes a NaN. */
static bool needs_scaling(const tb_call *call) {
    return call->attrs[ALPHA].re != 1 || tb_dtype_kind(call->dtype) == TB_KIND_COMPLEX;
}

DEFINE_STEP(add_step, vec_add(dtype, a, b))
DEFINE_STEP(sub_step, vec_sub(dtype, a, b))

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

INLINE void map_scaled(tb_dtype dtype, operands x, tb_value alpha) {
    vec_map_rows(same_dtype(scaled_step, dtype), x,
                 (constants){{vec_of(is_half(dtype) ? TB_F32 : dtype, alpha)}});
}

static void add_scaled(const tb_tile *tile, tb_value alpha) {
    SPECIALISE_DTYPE(as_signed(tile->call->dtype), WRAPPING_DTYPES, map_scaled, operands_of(tile),
                     alpha);
}

static void add(tb_core *core, const tb_tile *tile) {
    (void)core;
    if (needs_scaling(tile->call))
        add_scaled(tile, tile->call->attrs[ALPHA]);
    else
        SPECIALISE_DTYPE(as_signed(tile->call->dtype), WRAPPING_DTYPES & TB_REALS, map_rows,
                         add_step, operands_of(tile))
}

static void sub(tb_core *core, const tb_tile *tile) {
    (void)core;
    const tb_value *k = &tile->call->attrs[ALPHA];
    if (needs_scaling(tile->call))
        add_scaled(tile, (tb_value){(int64_t)(0 - (uint64_t)k->i), -k->re, -k->im});
    else
        SPECIALISE_DTYPE(as_signed(tile->call->dtype), SUB_DTYPES & WRAPPING_DTYPES & TB_REALS,
                         map_rows, sub_step, operands_of(tile))
}

const tb_op OP(add) = {
    .name = "add",
    .summary = "self + alpha * other",
    .inputs = 2,
    .dtypes = TB_ALL_DTYPES,
    .attrs = {[ALPHA] = {"alpha", 1}},
    .infer = infer_with_alpha,
    .reference = add_reference,
    .compute = add,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
};

const tb_op OP(sub) = {
    .name = "sub",
    .summary = "self - alpha * other",
    .inputs = 2,
    .dtypes = SUB_DTYPES,
    .attrs = {[ALPHA] = {"alpha", 1}},
    .infer = infer_with_alpha,
    .reference = sub_reference,
    .compute = sub,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
};
