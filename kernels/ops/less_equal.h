/* What the two kernels of LessEqual share: self <= other in the promoted dtype, as bool. */
#ifndef KERNELS_OPS_LESS_EQUAL_H
#define KERNELS_OPS_LESS_EQUAL_H

#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"

static inline bool less_equal_infer(const tb_call *call, tb_tensor *result, tb_error *error) {
    if (!tb_infer_elementwise(call, result, error))
        return false;
    result->dtype = TB_BOOL;
    return true;
}

static inline tb_value less_equal_reference(const tb_call *call, int64_t index) {
    tb_value a = tb_read(call, 0, index), b = tb_read(call, 1, index);
    if (call->dtype == TB_U64)
        return tb_int((uint64_t)a.i <= (uint64_t)b.i);
    return tb_int(tb_dtype_kind(call->dtype) == TB_KIND_FLOATING ? a.re <= b.re : a.i <= b.i);
}

#endif
