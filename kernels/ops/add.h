/* What Add and Sub share: self + alpha * other. For real floats that is one fused multiply-add, as
 * in PyTorch. */
#ifndef KERNELS_OPS_ADD_H
#define KERNELS_OPS_ADD_H

#include <math.h>

#include "kernels/ops/ops.h"
#include "kernels/simd/map.h"

enum { ALPHA };

static inline bool infer_with_alpha(const tb_call *call, tb_tensor *result, tb_error *error) {
    const tb_value *alpha = &call->attrs[ALPHA];
    if (tb_dtype_kind(call->dtype) <= TB_KIND_INTEGER && alpha->re != (double)alpha->i)
        return tb_fail(error, "alpha is %g, but %s tensors need a whole number of 64 bits",
                       alpha->re, tb_dtype_name(call->dtype));
    return tb_infer_elementwise(call, result, error);
}

static inline tb_value scaled_sum_reference(const tb_call *call, int64_t index, tb_value k) {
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

/* A complex product with 1 is not its other factor: 0 * inf makes a NaN. */
static inline bool needs_scaling(const tb_call *call) {
    return call->attrs[ALPHA].re != 1 || tb_dtype_kind(call->dtype) == TB_KIND_COMPLEX;
}

void PER_ISA(tb_add_scaled)(const tb_tile *tile, tb_value alpha);

#endif
