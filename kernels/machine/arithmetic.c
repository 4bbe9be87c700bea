/* Elementwise arithmetic. The vector layer has the common steps; the others widen a chunk to f32 or
 * to 64-bit integers, and round once. */
#include <math.h>

#include "kernels/machine/numbers.h"
#include "kernels/simd/step.h"
#include "kernels/tensor/reference.h"

enum { CHUNK = 256 };

void tb_ac_load_floats(const tb_ac_core *c, float *to, tb_ac_type type, const void *from,
                       int64_t count) {
    if (type == TB_AC_F32)
        memcpy(to, from, count * sizeof *to);
    else
        c->loops->cast(to, TB_F32, from, (tb_dtype)type, count);
}

void tb_ac_store_floats(const tb_ac_core *c, void *to, tb_ac_type type, float *values,
                        int64_t count) {
    float most = tb_ac_largest(type);
    for (int64_t i = tb_ac_saturates(c->target) ? 0 : count; i < count; i++)
        values[i] = isnan(values[i]) ? 0 : fminf(fmaxf(values[i], -most), most);
    if (type == TB_AC_F32)
        memcpy(to, values, count * sizeof *values);
    else
        c->loops->cast(to, (tb_dtype)type, values, TB_F32, count);
}

static inline float larger(float x, float y) {
    return x > y || x != x ? x : y;
}

static inline float smaller(float x, float y) {
    return x < y || x != x ? x : y;
}

static inline float gated(float x, float by) {
    return x / (1 + expf(-by));
}

/* By the approximation with tanh. */
static inline float gelu(float x) {
    return gated(x, 1.5957691F * (x + 0.044715F * x * x * x));
}

#define EACH(call, formula)                                                                        \
    case TB_AC_##call:                                                                             \
        _Pragma("omp simd") for (int i = 0; i < count; i++) {                                      \
            __typeof__(*to) x = a[i], y = b[i], z = to[i];                                         \
            (void)x, (void)y, (void)z;                                                             \
            to[i] = (formula);                                                                     \
        }                                                                                          \
        break;
#define BOTH(call, scalar_call, formula)                                                           \
    case TB_AC_##scalar_call: EACH(call, formula)

static void on_floats(const tb_ac_formula *f, float *to, const float *a, const float *b,
                      int count) {
    float beta;
    memcpy(&beta, &f->scalar, sizeof beta);
    switch (f->call) {
        BOTH(Add, Adds, x + y)
        BOTH(Mul, Muls, x * y)
        BOTH(Max, Maxs, larger(x, y))
        BOTH(Min, Mins, smaller(x, y))
        BOTH(MulAddDst, Axpy, x * y + z)
        BOTH(Ln, Log, logf(x))
        EACH(Sub, x - y)
        EACH(Div, x / y)
        EACH(AddRelu, larger(x + y, 0))
        EACH(SubRelu, larger(x - y, 0))
        EACH(FusedMulAdd, x * z + y)
        EACH(FusedMulAddRelu, larger(x * z + y, 0))
        EACH(LeakyRelu, x < 0 ? x * y : x)
        EACH(ClampMin, larger(x, y))
        EACH(ClampMax, smaller(x, y))
        EACH(Exp, expf(x))
        EACH(Abs, fabsf(x))
        EACH(Sqrt, sqrtf(x))
        EACH(Rsqrt, 1 / sqrtf(x))
        EACH(Reciprocal, 1 / x)
        EACH(Relu, larger(x, 0))
        EACH(Sigmoid, gated(1, x))
        EACH(Silu, gated(x, x))
        EACH(Swish, gated(x, x * y))
        EACH(SwiGLU, x * gated(y, beta * y))
        EACH(FasterGelu, gated(x, 1.702F * x))
        EACH(Gelu, gelu(x))
        EACH(GeGLU, x * gelu(y))
        EACH(ReGlu, x * larger(y, 0))
        EACH(Tanh, tanhf(x))
        EACH(Erf, erff(x))
        EACH(Erfc, erfcf(x))
        EACH(Sin, sinf(x))
        EACH(Cos, cosf(x))
        EACH(Tan, tanf(x))
        EACH(Asin, asinf(x))
        EACH(Acos, acosf(x))
        EACH(Atan, atanf(x))
        EACH(Sinh, sinhf(x))
        EACH(Cosh, coshf(x))
        EACH(Asinh, asinhf(x))
        EACH(Acosh, acoshf(x))
        EACH(Atanh, atanhf(x))
        EACH(Log2, log2f(x))
        EACH(Log10, log10f(x))
        EACH(Floor, floorf(x))
        EACH(Ceil, ceilf(x))
        BOTH(Round, Rint, rintf(x))
        EACH(Trunc, truncf(x))
        EACH(Frac, x - truncf(x))
        EACH(Sign, (float)((x > 0) - (x < 0)))
        EACH(Power, powf(x, y))
        EACH(Fmod, fmodf(x, y))
    default: break;
    }
}

static uint64_t power(int64_t base, int64_t exponent) {
    if (exponent < 0 && base != 1 && base != -1)
        return 0;
    uint64_t result = 1, square = base;
    for (uint64_t rest = exponent; rest; rest /= 2, square *= square)
        result *= rest % 2 ? square : 1;
    return result;
}

/* Unsigned, so that they wrap. */
static void on_integers(const tb_ac_formula *f, uint64_t *to, const uint64_t *a, const uint64_t *b,
                        int count) {
    switch (f->call) {
        BOTH(Add, Adds, x + y)
        BOTH(Mul, Muls, x * y)
        BOTH(Max, Maxs, tb_max(x, y))
        BOTH(Min, Mins, tb_min(x, y))
        EACH(Sub, x - y)
        EACH(AddRelu, tb_max(x + y, 0))
        EACH(SubRelu, tb_max(x - y, 0))
        EACH(Relu, tb_max(x, 0))
        EACH(Xor, x ^ y)
        EACH(ShiftLeft, y < 64 ? x << y : 0)
        EACH(ShiftRight, (int64_t)x >> (y < 64 ? y : 63))
        EACH(Power, power(x, y))
    default: break;
    }
}

/* The steps of the vector layer, which has infinities. */
static bool by_vector_layer(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                            const char *b, int64_t count) {
    static const uint8_t steps[TB_AC_CALL_COUNT] = {
        [TB_AC_Add] = TB_ADD,     [TB_AC_Adds] = TB_ADDS,
        [TB_AC_Sub] = TB_SUB,     [TB_AC_Mul] = TB_MUL,
        [TB_AC_Muls] = TB_MULS,   [TB_AC_Div] = TB_DIV,
        [TB_AC_Max] = TB_MAXIMUM, [TB_AC_Maxs] = TB_MAXS,
        [TB_AC_Min] = TB_MINIMUM, [TB_AC_Mins] = TB_MINS,
        [TB_AC_Exp] = TB_EXP,     [TB_AC_Ln] = TB_LOG,
        [TB_AC_Log] = TB_LOG,     [TB_AC_Tanh] = TB_TANH,
        [TB_AC_Sqrt] = TB_SQRT,   [TB_AC_Reciprocal] = TB_RECIPROCAL};
    if (!steps[f->call] || tb_ac_saturates(c->target))
        return false;
    tb_dtype dtype = (tb_dtype)f->type;
    tb_step step; /* field by field: to clear it all takes longer than a short step */
    step.kind = steps[f->call];
    step.to = (tb_local){to, count, dtype, 0};
    step.a = (tb_local){(char *)a, count, dtype, 0};
    step.b = (tb_local){(char *)b, count, dtype, 0};
    step.result = NULL;
    if (!b)
        step.scalar = tb_decode(dtype, &f->scalar);
    c->loops->step(&step);
    return true;
}

static TB_AC_APART void compute_floats(const tb_ac_core *c, const tb_ac_formula *f, char *to,
                                       const char *a, const char *b, int64_t count) {
    float x[CHUNK], y[CHUNK], z[CHUNK];
    int size = tb_ac_size(f->type), to_size = tb_ac_size(f->to_type);
    bool adds_to = tb_ac_reads_destination(f->call);
    if (!a || !b) {
        float scalar = tb_ac_float_of(c, f->type, &f->scalar);
        c->loops->fill(a ? y : x, &scalar, sizeof scalar, tb_min(count, CHUNK));
    }
    for (int64_t at = 0; at < count; at += CHUNK) {
        int n = (int)tb_min(count - at, CHUNK);
        if (a)
            tb_ac_load_floats(c, x, f->type, a + at * size, n);
        if (b)
            tb_ac_load_floats(c, y, f->type, b + at * size, n);
        if (adds_to)
            tb_ac_load_floats(c, z, f->to_type, to + at * to_size, n);
        on_floats(f, z, x, y, n);
        tb_ac_store_floats(c, to + at * to_size, f->to_type, z, n);
    }
}

static TB_AC_APART void compute_integers(const tb_ac_core *c, const tb_ac_formula *f, char *to,
                                         const char *a, const char *b, int64_t count) {
    uint64_t x[CHUNK], y[CHUNK], scalar;
    tb_dtype dtype = (tb_dtype)f->type;
    int size = tb_dtype_size(dtype);
    c->loops->cast(&scalar, TB_I64, &f->scalar, dtype, 1);
    for (int64_t at = 0; at < count; at += CHUNK) {
        int n = (int)tb_min(count - at, CHUNK);
        for (int side = 0; side < 2; side++) {
            const char *from = side ? b : a;
            if (from)
                c->loops->cast(side ? y : x, TB_I64, from + at * size, dtype, n);
            else
                c->loops->fill(side ? y : x, &scalar, sizeof scalar, n);
        }
        on_integers(f, x, x, y, n);
        c->loops->cast(to + at * size, dtype, x, TB_I64, n);
    }
}

static void compute_bits(tb_ac_call call, char *to, const char *a, const char *b, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i++)
        to[i] = (char)(!b ? ~a[i] : call == TB_AC_And ? a[i] & b[i] : a[i] | b[i]);
}

void tb_ac_compute(const tb_ac_core *c, const tb_ac_formula *f, char *to, const char *a,
                   const char *b, int64_t count) {
    if (by_vector_layer(c, f, to, a, b, count))
        return;
    if (f->call == TB_AC_And || f->call == TB_AC_Or || f->call == TB_AC_Not)
        compute_bits(f->call, to, a, b, count * tb_ac_bits(f->type) / 8);
    else if (f->call == TB_AC_Duplicate)
        c->loops->fill(to, &f->scalar, tb_ac_size(f->type), count);
    else if (f->call == TB_AC_Copy)
        memmove(to, a, count * tb_ac_size(f->type));
    else if (f->call == TB_AC_Cast)
        tb_ac_cast(c, f, to, a, count);
    else
        (tb_ac_is_real(f->type) ? compute_floats : compute_integers)(c, f, to, a, b, count);
}
