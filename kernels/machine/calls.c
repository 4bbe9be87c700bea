/* Makes code of the rows of calls.h, and starts every call as its row says. */
#include <math.h>

#include "kernels/machine/cube.h"
#include "kernels/machine/matmul_runtime.h"

_Static_assert((int)TB_AC_BOOL == (int)TB_BOOL && (int)TB_AC_I8 == (int)TB_I8, "as tb_dtype");

enum {
    BF16 = TB_SET(TB_AC_BF16),
    F16_32 = TB_SET(TB_AC_F16) | TB_SET(TB_AC_F32),
    FLOATS = F16_32 | BF16,
    F16_32_I16 = F16_32 | TB_SET(TB_AC_I16),
    F16_32_I32 = F16_32 | TB_SET(TB_AC_I32),
    NUMBERS16_32 = F16_32 | TB_SET(TB_AC_I16) | TB_SET(TB_AC_I32),
    INTS16_32 = TB_SET(TB_AC_I16) | TB_SET(TB_AC_U16) | TB_SET(TB_AC_I32) | TB_SET(TB_AC_U32),
    INTS = TB_SET(TB_AC_BOOL) - TB_SET(TB_AC_I8),
    WORDS = FLOATS | INTS16_32,
    HALFWORDS = TB_SET(TB_AC_F16) | BF16 | TB_SET(TB_AC_I16) | TB_SET(TB_AC_U16),
    UP_TO_WORDS = WORDS | TB_SET(TB_AC_I8) | TB_SET(TB_AC_U8),
    ATOMICS = NUMBERS16_32 | BF16 | TB_SET(TB_AC_I8),
    F16_I8 = TB_SET(TB_AC_F16) | TB_SET(TB_AC_I8),
    FACTORS = F16_I8 | FLOATS | TB_SET(TB_AC_I4),
    ALL = TB_SET(TB_AC_NO_TYPE) - 1
};

/* clang-format off */
/* A row's types on each generation; 0 where it has no such call. bf16 also needs a target that has
 * it. The 950's are not known, so it is given all that we can compute, and so is the host. */
/*                    910A          310P          310B          910B          950 */
#define ANY           ALL,          ALL,          ALL,          ALL,          ALL
#define ANY_FROM_310P 0,            ALL,          ALL,          ALL,          ALL
#define ANY_FROM_910B 0,            0,            ALL,          ALL,          ALL
#define REAL          F16_32,       F16_32,       F16_32,       F16_32,       FLOATS
#define REAL_FROM_310P 0,           F16_32,       F16_32,       F16_32,       FLOATS
#define REAL_OR_I16   F16_32_I16,   F16_32_I16,   F16_32_I16,   F16_32_I16,   FLOATS | INTS
#define NUMBER        NUMBERS16_32, NUMBERS16_32, NUMBERS16_32, NUMBERS16_32, FLOATS | INTS
#define COMPARED      F16_32_I32,   F16_32_I32,   F16_32_I32,   F16_32_I32,   FLOATS | INTS
#define COMPARED_FROM_310P 0,       F16_32_I32,   F16_32_I32,   F16_32_I32,   FLOATS | INTS
#define INTEGER       INTS16_32,    INTS16_32,    INTS16_32,    INTS16_32,    INTS
#define WORD          WORDS,        WORDS,        WORDS,        WORDS,        FLOATS | INTS
#define WORD_FROM_310P 0,           WORDS,        WORDS,        WORDS,        FLOATS | INTS
#define HALFWORD      HALFWORDS,    HALFWORDS,    HALFWORDS,    HALFWORDS,    HALFWORDS
#define UP_TO_WORD    UP_TO_WORDS,  UP_TO_WORDS,  UP_TO_WORDS,  UP_TO_WORDS,  FLOATS | INTS
#define MULTIPLIED    F16_I8,       F16_I8,       FACTORS,      FACTORS,      FACTORS
#define ATOMIC_SUM    ATOMICS,      ATOMICS,      ATOMICS,      ATOMICS,      FLOATS | INTS
#define ATOMIC_BOUND  0,            0,            ATOMICS,      ATOMICS,      FLOATS | INTS

/* The kinds of meaning. Integers are computed as 64 unsigned bits, so that they wrap. EACH_RUN
 * computes contiguous elements, and WHOLE all of a tb_ac_vector. The headers call an ENTRY. */
/*                           it covers      floats, integers, state; members of the row */
#define REALS(real)          FLOATS,        real, 0, 0, MAPS(tb_ac_on_numbers)
#define INTEGERS(integer)    INTS,          0, integer, 0, MAPS(tb_ac_on_numbers)
#define NUMBERS(real, whole) FLOATS | INTS, real, whole, 0, MAPS(tb_ac_on_numbers)
#define BITS(bits)           ALL,           0, bits, 0, MAPS(tb_ac_on_bits)
#define COPIES               ALL,           0, x, 0, MAPS(tb_ac_copy_run)
#define SETS(...)            ALL,           0, 0, (__VA_ARGS__), .run = NULL
#define EACH_RUN(function)   ALL,           0, 0, 0, MAPS(function)
#define WHOLE(function)      ALL,           0, 0, 0, .run = (function)
#define REDUCES(goal_, over) FLOATS,        0, 0, 0, .run = tb_ac_reduce, .goal = TB_AC_##goal_, \
                                                     .scope = TB_AC_OVER_##over
#define ENTRY(function)      ALL,           0, 0, 0, .run = _Generic(&(function), default: NULL)
#define BY_ROWS(function)    ALL,           0, 0, 0, .on_row = (function)
#define IN_HEADER            ALL,           0, 0, 0, .run = NULL
#define MAPS(function) .run = tb_ac_map, .compute = (function)
/* clang-format on */

/* For the formulas. */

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

/* The middle of the step in which x lies, if it keeps so many bits of its fraction. */
static inline float middle(float x, int bits) {
    union {
        float value;
        uint32_t word;
    } u = {x};
    uint32_t half = 1U << (22 - bits), exponent = u.word & 0x7f800000;
    u.word = exponent && exponent != 0x7f800000 ? (u.word & -half) | half : u.word;
    return u.value;
}

/* With middle(), this gives the estimates of Arm's FRECPE and FRSQRTE. */
static inline float to_8_bits(float x) {
    union {
        float value;
        uint32_t word;
    } u = {x};
    u.word = x == x ? (u.word + 0x4000) & ~0x7fffU : u.word;
    return u.value;
}

static inline float quadratic_gelu(float x) {
    float rest = fminf(fabsf(0.7071F * x), 1.769F) - 1.769F;
    return x * (copysignf(0.5F - 0.1444F * rest * rest, x) + 0.5F);
}

static float log_gamma(float x) {
    int sign;
    return lgammaf_r(x, &sign);
}

/* By reflection, recurrence and the asymptotic series. */
static float digamma(float given) {
    if (given <= 0 && given == floorf(given))
        return given == 0 ? -copysignf(INFINITY, given) : NAN;
    double x = given < 0 ? 1.0 - given : given, sum = given < 0 ? -M_PI / tan(M_PI * given) : 0;
    for (int step = 0; step < 8; step++)
        sum -= 1 / x++;
    return (float)(sum + log(x) - 1 / (2 * x) - 1 / (12 * x * x) + 1 / (120 * x * x * x * x));
}

static inline float beta(const tb_ac_formula *f) {
    float value;
    memcpy(&value, &f->mode, sizeof value);
    return value;
}

static uint64_t power(int64_t base, int64_t exponent) {
    if (exponent < 0 && base != 1 && base != -1)
        return 0;
    uint64_t result = 1, square = base;
    for (uint64_t rest = exponent; rest; rest /= 2, square *= square)
        result *= rest % 2 ? square : 1;
    return result;
}

#define LOOP(function, T, formula)                                                                 \
    static void function(const tb_ac_formula *f, T to[], const T a[], const T b[], int count) {    \
        _Pragma("omp simd") for (int i = 0; i < count; i++) {                                      \
            T x = a[i], y = b[i], z = to[i];                                                       \
            (void)f, (void)x, (void)y, (void)z;                                                    \
            to[i] = (formula);                                                                     \
        }                                                                                          \
    }

#define DEFINE(name, pipe, t910a, t310p, t310b, t910b, t950, cycles, covered, real, integer,       \
               state, ...)                                                                         \
    _Static_assert(!(((t910a) | (t310p) | (t310b) | (t910b) | (t950)) & ~(covered)),               \
                   #name " has no formula for one of its types");                                  \
    LOOP(name##_on_floats, float, real)                                                            \
    LOOP(name##_on_integers, uint64_t, integer)                                                    \
    static void name##_sets(tb_ac_core *c, tb_ac_type type, uint64_t value, uint64_t high) {       \
        (void)c, (void)type, (void)value, (void)high, (void)(state);                               \
    }
#define EXPANDED_DEFINE(...) DEFINE(__VA_ARGS__)
TB_AC_CALLS(EXPANDED_DEFINE)

/* clang-format off */
#define TB_PIPE_BY_ROUTE TB_ALL_PIPES
#define TIMED(f16) .is_timed = true, .f16_cycles = (f16)
#define ROW(name, pipe, t910a, t310p, t310b, t910b, t950, cycles, covered, real, integer, state, ...) \
    {#name, TB_PIPE_##pipe, \
     {[TB_GEN_910A] = (t910a), [TB_GEN_310P] = (t310p), [TB_GEN_910B] = (t910b), \
      [TB_GEN_310B] = (t310b), [TB_GEN_950] = (t950), [TB_GEN_HOST] = (t950)}, \
     cycles, .on_floats = name##_on_floats, .on_integers = name##_on_integers, \
     .sets = name##_sets, __VA_ARGS__},
/* clang-format on */
_Static_assert(TB_GEN_COUNT == 6, "give the new generation its types, above");
#define EXPANDED_ROW(...) ROW(__VA_ARGS__)
const tb_ac_call_info tb_ac_calls[TB_AC_NO_CALL + 1] = {TB_AC_CALLS(EXPANDED_ROW)};

const char *tb_ac_type_name(tb_ac_type type) {
    return type == TB_AC_I4 ? "i4" : tb_dtype_name((tb_dtype)type);
}

void tb_ac_check_type(tb_ac_core *c, tb_ac_type type) {
    const tb_ac_call_info *call = tb_ac_row(c);
    uint32_t types = call->types[c->target->generation->id] & ~(c->target->bf16 ? 0 : BF16);
    if (types & TB_SET(type))
        return;
    tb_ac_severity severity = call->types[TB_GEN_HOST] & TB_SET(type) ? TB_AC_FAULT : TB_AC_FATAL;
    if (!types)
        tb_ac_report(c, severity, call->if_missing.name ? call->if_missing.name : "operand-type",
                     call->if_missing.hint, "%s has no such call", c->target->name);
    else
        tb_ac_report(c, severity, "operand-type", "Cast to one of those first",
                     "does not take %s on %s, only %s", tb_ac_type_name(type), c->target->name,
                     tb_dtype_names(types & (TB_SET(TB_AC_I4) - 1)).text);
}

void tb_ac_require(tb_ac_core *c, tb_call_form form, const char *what, const char *hint) {
    if (!(c->target->generation->forms & form))
        tb_ac_fault(c, "operand-type", hint, "%s has no %s", c->target->name, what);
}

tb_ac_core *tb_ac_begin(tb_ac_site site, tb_ac_type type) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_check_type(c, type);
    if (tb_ac_row(c)->pipe != TB_PIPE_BY_ROUTE)
        tb_ac_issue(c, tb_ac_row(c)->pipe);
    return c;
}

void tb_ac_set(tb_ac_site site, tb_ac_type type, uint64_t value, uint64_t high) {
    tb_ac_calls[site.call].sets(tb_ac_begin(site, type), type, value, high);
}
