#include "kernels/acl/scalar.h"

#include <float.h>
#include <math.h>

tb_dtype tb_scalar_promote(tb_dtype tensor, const aclScalar *scalar) {
    static const tb_dtype default_of[] = {
        [TB_KIND_INTEGER] = TB_I64, [TB_KIND_FLOATING] = TB_F32, [TB_KIND_COMPLEX] = TB_C64};
    tb_kind kind = tb_dtype_kind(scalar->dtype);
    if (kind <= tb_dtype_kind(tensor))
        return tensor;
    return tensor == TB_F64 ? TB_C128 : default_of[kind];
}

/* An unsigned type also takes the negatives of its values, so that alpha can subtract. */
static bool fits_integer(const aclScalar *alpha, tb_dtype dtype, bool negated) {
    int64_t i = alpha->value.i;
    if (dtype == TB_U64 || (alpha->dtype == TB_U64 && i < 0))
        return dtype == TB_U64;
    bool is_signed = tb_dtypes[dtype].is_signed;
    int64_t most = (int64_t)(UINT64_MAX >> (64 - tb_dtype_bits(dtype) + is_signed));
    int64_t least = -most - is_signed;
    return negated ? i >= -most && (i <= 0 || -i >= least) : i <= most && i >= least;
}

static bool fits_f32(double x) {
    return !isfinite(x) || fabs(x) <= FLT_MAX;
}

/* An integer is rounded to f32 directly: by way of f64 it would be rounded twice. */
static double as_f32(const aclScalar *alpha) {
    if (tb_dtype_kind(alpha->dtype) > TB_KIND_INTEGER)
        return (float)alpha->value.re;
    return alpha->dtype == TB_U64 ? (float)(uint64_t)alpha->value.i : (float)alpha->value.i;
}

bool tb_scalar_alpha(const aclScalar *alpha, tb_dtype dtype, bool subtracts, tb_value *value,
                     tb_error *error) {
    static const char *const kinds[] = {"bool", "an integer", "floating", "complex"};
    tb_kind own = tb_dtype_kind(alpha->dtype), kind = tb_dtype_kind(dtype);
    if (own == TB_KIND_BOOL ? kind != TB_KIND_BOOL : own > kind && own > TB_KIND_INTEGER)
        return tb_fail(error, "alpha is %s, which %s tensors do not allow", kinds[own],
                       tb_dtype_name(dtype));

    *value = alpha->value;
    bool fits = true;
    if (kind == TB_KIND_BOOL) {
        *value = tb_int(value->i != 0);
    } else if (kind == TB_KIND_INTEGER) {
        fits = fits_integer(alpha, dtype, subtracts);
        *value = tb_int(value->i);
    } else if (dtype != TB_F64 && dtype != TB_C128) {
        fits = fits_f32(value->re) && fits_f32(value->im);
        value->re = as_f32(alpha);
    }
    /* Sub negates alpha, and a zero that its own dtype gives no sign must come out as +0. */
    if (subtracts && own < TB_KIND_COMPLEX)
        value->im = -0.0;
    if (subtracts && own < TB_KIND_FLOATING && !alpha->value.i)
        value->re = -0.0;
    return fits || tb_fail(error, "alpha (%g) is out of range for %s tensors", alpha->value.re,
                           tb_dtype_name(dtype));
}
