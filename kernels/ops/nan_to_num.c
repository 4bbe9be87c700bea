/* NanToNum: NaN, +inf and -inf become three given numbers. Integers are copied. */
#include <float.h>
#include <math.h>

#include "kernels/model/call.h"
#include "kernels/ops/ops.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/loops.h"
#include "kernels/simd/map.h"

enum { FOR_NAN, FOR_POSINF, FOR_NEGINF };
enum {
    DTYPES = TB_FLOATS | TB_SET(TB_I8) | TB_SET(TB_U8) | TB_SET(TB_I16) | TB_SET(TB_I32) |
             TB_SET(TB_I64) | TB_SET(TB_BOOL)
};

/* The defaults for the infinities, which no float argument can equal, stand for the largest finite
 * numbers of the dtype, as in PyTorch and NumPy. */
#define LARGEST DBL_MAX

static tb_value reference(const tb_call *call, int64_t index) {
    tb_value x = tb_read(call, 0, index);
    if (isfinite(x.re))
        return x;
    double given = call->attrs[isnan(x.re) ? FOR_NAN : x.re > 0 ? FOR_POSINF : FOR_NEGINF].re;
    double largest = call->dtype == TB_F16 ? 65504 : call->dtype == TB_BF16 ? 0x1.fep127 : FLT_MAX;
    return tb_real(fabs(given) == LARGEST ? copysign(largest, given) : given);
}

/* A default rounds to an infinity, whose bits are those of the largest finite number plus 1. */
INLINE vec replacement(tb_dtype dtype, tb_value given) {
    int size = tb_dtype_size(dtype);
    return ON_INTEGERS(size, vec_of(dtype, given), -, vec_splat(size, fabs(given.re) == LARGEST));
}

/* On the bits, so that 16-bit floats need no conversion. */
INLINE vec step(tb_dtype dtype, const char *a, const char *b, const constants *k) {
    (void)b;
    int size = tb_dtype_size(dtype);
    vec x = vec_load(a), infinity = vec_splat(size, infinity_bits(dtype));
    vec sign = vec_splat(size, UINT64_C(1) << (8 * size - 1));
    vec y = vec_if_greater(size, x & ~sign, infinity, k->v[FOR_NAN], x);
    y = vec_if_equal(size, x, infinity, k->v[FOR_POSINF], y);
    return vec_if_equal(size, x, infinity | sign, k->v[FOR_NEGINF], y);
}

INLINE void replace(tb_dtype dtype, operands x, const tb_value *with) {
    constants k;
    UNROLLED_FOR (int i = FOR_NAN; i <= FOR_NEGINF; i++)
        k.v[i] = replacement(dtype, with[i]);
    vec_map(same_dtype(step, dtype), x, k);
}

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    tb_dtype dtype = tile->call->dtype;
    operands x = operands_of(tile);
    if (TB_FLOATS & TB_SET(dtype)) {
        SPECIALISE_DTYPE(dtype, TB_FLOATS, replace, x, tile->call->attrs)
    } else {
        PER_ISA(tb_copy)(x.out, x.a, x.count * tb_dtype_size(dtype), x.access);
    }
}

#define NAN_TO_NUM                                                                                 \
    .inputs = 1, .dtypes = DTYPES,                                                                 \
    .attrs = {{"nan", 0}, {"posinf", LARGEST}, {"neginf", -LARGEST}},                              \
    .infer = tb_infer_elementwise, .reference = reference, .compute = compute, .vector_steps = 6

const tb_op OP(nan_to_num) = {
    .name = "nan_to_num",
    .summary = "replaces NaN, +inf and -inf with given numbers",
    .flags = TB_OP_STREAMS | TB_OP_KEEPS_DTYPE,
    NAN_TO_NUM,
};

const tb_op OP(nan_to_num_inplace) = {
    .name = "nan_to_num_inplace",
    .summary = "the same, writing over its input",
    .flags = TB_OP_STREAMS | TB_OP_IN_PLACE,
    NAN_TO_NUM,
};
