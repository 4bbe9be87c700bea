/* Add: self + alpha * other. For real floats that is one fused multiply-add, as in PyTorch. */
#include <math.h>

#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/map.h"

enum { ALPHA };
enum { DTYPES = TB_ALL_DTYPES & ~(TB_SET(TB_U16) | TB_SET(TB_U32) | TB_SET(TB_U64)) };

static bool infer(const tb_call *call, tb_tensor *result, tb_error *error) {
    const tb_value *alpha = &call->attrs[ALPHA];
    if (tb_dtype_kind(call->dtype) <= TB_KIND_INTEGER && alpha->re != (double)alpha->i)
        return tb_fail(error, "alpha is %g, but %s tensors need a whole number of 64 bits",
                       alpha->re, tb_dtype_name(call->dtype));
    return tb_infer_elementwise(call, result, error);
}

static tb_value reference(const tb_call *call, int64_t index) {
    tb_value a = tb_read(call, 0, index), b = tb_read(call, 1, index), k = call->attrs[ALPHA];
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

INLINE vec plain_step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)k;
    return vec_add(dtype, vec_load(a), vec_load(b));
}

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

INLINE void add(tb_dtype dtype, operands x, tb_value alpha) {
    /* A complex product with 1 is not its other factor: 0 * inf makes a NaN. */
    if (alpha.re == 1 && tb_dtype_kind(dtype) != TB_KIND_COMPLEX)
        vec_map(same_dtype(plain_step, dtype), x, (constants){0});
    else
        vec_map(same_dtype(scaled_step, dtype), x,
                (constants){{vec_of(is_half(dtype) ? TB_F32 : dtype, alpha)}});
}

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    SPECIALISE_DTYPE(tile->call->dtype, DTYPES, add, operands_of(tile), tile->call->attrs[ALPHA])
}

const tb_op OP(add) = {
    .name = "add",
    .summary = "self + alpha * other",
    .inputs = 2,
    .dtypes = DTYPES,
    .attrs = {[ALPHA] = {"alpha", 1}},
    .infer = infer,
    .reference = reference,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_REPEATS,
};
