/* Casts, in each rounding mode. Integers saturate, and a NaN becomes 0. */
#include <math.h>

#include "kernels/machine/numbers.h"

enum { CHUNK = 256 };
enum { NONE = 1 << TB_AC_ROUND_NONE, ODD = 1 << TB_AC_ROUND_ODD, FIVE = ODD - 1 - NONE };

/* The 910B's casts. Where a row is unconfirmed, it takes any mode. */
static const uint8_t modes[TB_AC_NO_TYPE][TB_AC_NO_TYPE] = {
    [TB_AC_F32] = {[TB_AC_F16] = NONE | FIVE | ODD,
                   [TB_AC_BF16] = FIVE,
                   [TB_AC_F32] = FIVE,
                   [TB_AC_I16] = FIVE,
                   [TB_AC_I32] = FIVE,
                   [TB_AC_I64] = FIVE},
    [TB_AC_F16] = {[TB_AC_F32] = NONE,
                   [TB_AC_I16] = FIVE,
                   [TB_AC_I32] = FIVE,
                   [TB_AC_I4] = NONE | FIVE,
                   [TB_AC_I8] = NONE | FIVE,
                   [TB_AC_U8] = NONE | FIVE},
    [TB_AC_BF16] = {[TB_AC_F32] = NONE, [TB_AC_I32] = FIVE},
    [TB_AC_I4] = {[TB_AC_F16] = NONE | FIVE},
    [TB_AC_I8] = {[TB_AC_F16] = NONE | FIVE},
    [TB_AC_U8] = {[TB_AC_F16] = NONE | FIVE},
    [TB_AC_I16] = {[TB_AC_F16] = NONE | FIVE, [TB_AC_F32] = NONE | FIVE},
    [TB_AC_I32] = {[TB_AC_F32] = NONE | FIVE,
                   [TB_AC_F16] = NONE | FIVE,
                   [TB_AC_I16] = NONE | FIVE,
                   [TB_AC_I64] = NONE | FIVE},
    [TB_AC_I64] = {[TB_AC_F32] = FIVE, [TB_AC_I32] = NONE | FIVE},
};

void tb_ac_check_cast(tb_ac_core *c, tb_ac_type to, tb_ac_type from, tb_ac_rounding mode) {
    static const char *const names[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
    if (c->target->generation->any_cast)
        return;
    tb_ac_check_type(c, to);
    int allowed = modes[from][to];
    if (!allowed)
        tb_ac_fault(c, "operand-type", "go by way of half or float", "%s has no cast from %s to %s",
                    c->target->name, tb_ac_type_name(from), tb_ac_type_name(to));
    else if (mode > TB_AC_ROUND_ODD || !(allowed >> mode & 1))
        tb_ac_fault(c, "operand-type",
                    allowed & NONE ? "use CAST_NONE" : "name a mode, as CAST_RINT",
                    "%s has no cast from %s to %s with CAST_%s", c->target->name,
                    tb_ac_type_name(from), tb_ac_type_name(to), names[mode % 7]);
}

static inline double to_whole(double x, tb_ac_rounding mode) {
    if (!(fabs(x) < 0x1p52))
        return x;
    int64_t whole = (int64_t)x;
    double rest = x - (double)whole, size = fabs(rest);
    bool outward = mode == TB_AC_ROUND_DOWN      ? rest < 0
                   : mode == TB_AC_ROUND_UP      ? rest > 0
                   : mode == TB_AC_ROUND_AWAY    ? size >= 0.5
                   : mode == TB_AC_ROUND_TO_ZERO ? false
                   : mode == TB_AC_ROUND_ODD     ? size > 0 && whole % 2 == 0
                                                 : size > 0.5 || (size == 0.5 && whole % 2);
    return copysign(fabs((double)whole) + outward, x);
}

static inline double power_of_two(int64_t exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The value of f16, bf16 or f32 that the mode picks. */
static inline double to_real(double x, tb_ac_type type, tb_ac_rounding mode) {
    if (!isfinite(x))
        return x;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    int64_t exponent = tb_max((int64_t)(bits >> 52 & 0x7ff) - 1023, type == TB_AC_F16 ? -14 : -126);
    int64_t last = exponent - (type == TB_AC_F16 ? 10 : type == TB_AC_BF16 ? 7 : 23);
    double rounded = to_whole(x * power_of_two(-last), mode) * power_of_two(last);
    if (fabs(rounded) <= tb_ac_largest(type))
        return rounded;
    bool inward =
        mode >= TB_AC_ROUND_TO_ZERO || mode == (x > 0 ? TB_AC_ROUND_DOWN : TB_AC_ROUND_UP);
    return copysign(inward ? tb_ac_largest(type) : INFINITY, x);
}

static void load(const tb_ac_core *c, double *to, tb_ac_type type, const char *from, int count) {
    if (type != TB_AC_I4) {
        c->loops->cast(to, TB_F64, from, (tb_dtype)type, count);
        return;
    }
    for (int i = 0; i < count; i++)
        to[i] = ((from[i / 2] >> i % 2 * 4 & 15) ^ 8) - 8;
}

static void store(const tb_ac_core *c, char *to, tb_ac_type type, const double *from, int count) {
    if (type < TB_AC_F64) {
        float singles[CHUNK];
        c->loops->cast(singles, TB_F32, from, TB_F64, count);
        tb_ac_store_floats(c, to, type, singles, count);
    } else if (type != TB_AC_I4) {
        c->loops->cast(to, (tb_dtype)type, from, TB_F64, count);
    } else {
        for (int i = 0; i < count; i++) {
            int value = isnan(from[i]) ? 0 : (int)fmin(fmax(from[i], -8), 7), shift = i % 2 * 4;
            to[i / 2] = (char)((to[i / 2] & 0xf0 >> shift) | (value & 15) << shift);
        }
    }
}

/* The vector layer rounds to nearest even, and cannot work in place. */
static bool suits_vector_layer(const tb_ac_core *c, const tb_ac_formula *f, const char *to,
                               const char *from, int64_t count) {
    return f->to_type < TB_AC_F64 && f->type != f->to_type && f->type <= TB_AC_I32 &&
           !(f->type == TB_AC_I32 && f->to_type != TB_AC_F32) && f->mode <= TB_AC_ROUND_EVEN &&
           !c->target->generation->saturates &&
           (to >= from + count * tb_ac_size(f->type) ||
            from >= to + count * tb_ac_size(f->to_type));
}

void tb_ac_cast(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *from,
                const char *none, int64_t count) {
    (void)none;
    if (suits_vector_layer(c, f, to, from, count)) {
        c->loops->cast(to, (tb_dtype)f->to_type, from, (tb_dtype)f->type, count);
        return;
    }
    bool to_integers = !tb_ac_is_real(f->to_type) || f->type == f->to_type;
    double scale = f->type == TB_AC_I32 && f->to_type == TB_AC_F16 ? c->scale : 1, values[CHUNK];
    for (int64_t at = 0; at < count; at += CHUNK) {
        int n = (int)tb_min(count - at, CHUNK);
        load(c, values, f->type, from + at * tb_ac_bits(f->type) / 8, n);
        for (int i = 0; i < n && f->to_type != TB_AC_F64; i++)
            values[i] = to_integers ? to_whole(values[i], f->mode)
                                    : to_real(scale * values[i], f->to_type, f->mode);
        store(c, to + at * tb_ac_bits(f->to_type) / 8, f->to_type, values, n);
    }
}

tb_ac_scalar tb_ac_cast_scalar(tb_ac_type to, tb_ac_type from, int mode, tb_ac_scalar value) {
    tb_ac_scalar result = 0;
    tb_ac_cast(tb_ac_running, &(tb_ac_formula){NULL, to, from, .mode = mode}, (char *)&result,
               (const char *)&value, NULL, 1);
    return result;
}
