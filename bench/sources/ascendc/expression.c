#include "bench/sources/ascendc/expression.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "kernels/tensor/reference.h"

enum { MAX_LENGTH = 2000, LONG_FROM_NODES = 256, SHORT_RUN = 8 };

static int64_t whole(double x) {
    return fabs(x) < 0x1p63 ? (int64_t)x : 0;
}

static double rounded(double x, tb_dtype dtype) {
    uint16_t bits;
    tb_encode(tb_real(x), TB_F64, dtype, &bits);
    return tb_decode(dtype, &bits).re;
}

#define UNARY(name, value)                                                                         \
    static double name(double a) {                                                                 \
        return value;                                                                              \
    }
#define BINARY(name, value)                                                                        \
    static double name(double a, double b) {                                                       \
        return value;                                                                              \
    }
/* clang-format off */
UNARY(negate, -a) UNARY(same, a) UNARY(is_zero, !a) UNARY(is_true, a != 0)
UNARY(invert, ~whole(a)) UNARY(to_float, (float)a) UNARY(is_nan, isnan(a) != 0)
UNARY(to_half, rounded(a, TB_F16)) UNARY(to_bfloat16, rounded(a, TB_BF16))
UNARY(is_inf, isinf(a) != 0) UNARY(is_finite, isfinite(a) != 0) UNARY(has_sign, signbit(a) != 0)
BINARY(add, a + b) BINARY(subtract, a - b) BINARY(multiply, a * b) BINARY(divide, a / b)
BINARY(less, a < b) BINARY(at_most, a <= b) BINARY(more, a > b) BINARY(at_least, a >= b)
BINARY(equal, a == b) BINARY(unequal, a != b) BINARY(both, a && b) BINARY(either, a || b)
BINARY(bit_and, whole(a) & whole(b)) BINARY(bit_or, whole(a) | whole(b))
BINARY(bit_xor, whole(a) ^ whole(b))
BINARY(shift_left, a * exp2(b)) BINARY(shift_right, floor(a / exp2(b)))

typedef struct {
    const char *name;
    double (*unary)(double);
    double (*binary)(double, double);
    int precedence;
    double value;
} operation;

/* A longer spelling comes before one that it begins with. */
static const operation infixes[] = {
    {"||", NULL, either, 1, 0},     {"&&", NULL, both, 2, 0},        {"|", NULL, bit_or, 3, 0},
    {"^", NULL, bit_xor, 4, 0},     {"&", NULL, bit_and, 5, 0},      {"==", NULL, equal, 6, 0},
    {"!=", NULL, unequal, 6, 0},    {"<<", NULL, shift_left, 8, 0},  {">>", NULL, shift_right, 8, 0},
    {"<=", NULL, at_most, 7, 0},    {">=", NULL, at_least, 7, 0},    {"<", NULL, less, 7, 0},
    {">", NULL, more, 7, 0},        {"+", NULL, add, 9, 0},          {"-", NULL, subtract, 9, 0},
    {"*", NULL, multiply, 10, 0},   {"/", NULL, divide, 10, 0},      {"%", NULL, fmod, 10, 0},
};

#define AS(text, function) {.name = (text), .unary = (function)}
#define F1(function) AS(#function, function)
#define F2(function) {.name = #function, .binary = (function)}
#define IS(constant) {.name = #constant, .value = (constant)}
static const operation prefixes[] = {
    AS("-", negate), AS("+", same), AS("!", is_zero), AS("~", invert),
};
static const operation casts[] = {
    AS("double", same), AS("float", to_float), AS("bool", is_true), AS("int", trunc),
    AS("long", trunc), AS("int32_t", trunc), AS("int64_t", trunc), AS("half", to_half),
    AS("bfloat16_t", to_bfloat16),
};
static const operation library[] = {
    F1(acos), F1(acosh), F1(asin), F1(asinh), F1(atan), F1(atanh), F1(cbrt), F1(ceil), F1(cos),
    F1(cosh), F1(erf), F1(erfc), F1(exp), F1(exp2), F1(expm1), F1(fabs), F1(floor), F1(lgamma),
    F1(log), F1(log10), F1(log1p), F1(log2), F1(nearbyint), F1(rint), F1(round), F1(sin), F1(sinh),
    F1(sqrt), F1(tan), F1(tanh), F1(tgamma), F1(trunc), AS("abs", fabs), AS("isnan", is_nan),
    AS("isinf", is_inf), AS("isfinite", is_finite), AS("signbit", has_sign),
    F2(atan2), F2(copysign), F2(fdim), F2(fmax), F2(fmin), F2(fmod), F2(hypot), F2(pow),
    F2(remainder), {.name = "max", .binary = fmax}, {.name = "min", .binary = fmin},
    IS(M_PI), IS(M_E), IS(M_LN2), IS(M_LN10), IS(M_LOG2E), IS(M_SQRT2), IS(M_SQRT1_2), IS(M_PI_2),
    IS(M_1_PI), IS(M_2_PI), IS(M_2_SQRTPI), IS(INFINITY), IS(NAN), IS(FLT_MAX), IS(true), IS(false),
};
/* clang-format on */

typedef enum { NUMBER, NAME, APPLY, CHOICE } node_kind;

typedef struct {
    node_kind kind;
    double number;
    int name;
    const operation *operation;
    int operands[3];
} node;

/* The last node is the whole. */
struct expression {
    int count;
    node nodes[];
};

typedef struct {
    const char *at;
    const char *const *names;
    int name_count;
    expression *e;
    tb_error *error;
} parser;

/* Each of these gives its node, or -1. */
static int parse_choice(parser *p);

static int push(parser *p, node n) {
    for (int i = 0; i < 3; i++)
        if (n.operands[i] < 0)
            return -1;
    p->e->nodes[p->e->count] = n;
    return p->e->count++;
}

static int expected(parser *p, const char *what) {
    tb_fail(p->error, *p->at ? "expected %s at '%s'" : "expected %s at the end%s", what, p->at);
    return -1;
}

static bool take(parser *p, const char *token) {
    bool is_next = !strncmp(p->at, token, strlen(token));
    if (is_next)
        p->at = skip_space(p->at + strlen(token));
    return is_next;
}

static int parse_until(parser *p, const char *closing) {
    int inner = parse_choice(p);
    char quoted[] = {'\'', *closing, '\'', '\0'};
    return inner < 0 || take(p, closing) ? inner : expected(p, quoted);
}

static bool is_word(const char *at, size_t length, const char *name) {
    return name && strlen(name) == length && !strncmp(at, name, length);
}

static const operation *named(const operation *table, size_t count, const char *at, size_t length) {
    for (size_t i = 0; i < count; i++)
        if (is_word(at, length, table[i].name))
            return &table[i];
    return NULL;
}

static int parse_name(parser *p) {
    const char *word = p->at;
    size_t length = word_length(word);
    p->at = skip_space(word + length);
    for (int i = 0; i < p->name_count && *p->at != '('; i++)
        if (is_word(word, length, p->names[i]))
            return push(p, (node){NAME, .name = i});
    const operation *o = named(library, COUNT_OF(library), word, length);
    if (!o && word[length - 1] == 'f')
        o = named(library, COUNT_OF(library), word, length - 1);
    if (!o) {
        char *known = NULL;
        for (int i = 0; i < p->name_count; i++)
            if (p->names[i])
                append_text(&known, ", ", "%s", p->names[i]);
        tb_fail(p->error, "'%.*s' is none of %s, nor a function of math.h that is known",
                (int)length, word, known ? known : "the inputs");
        free(known);
        return -1;
    }
    if (!o->unary && !o->binary)
        return push(p, (node){NUMBER, .number = o->value});
    if (!take(p, "("))
        return expected(p, "'('");
    int first = parse_until(p, o->binary ? "," : ")");
    int second = o->binary && first >= 0 ? parse_until(p, ")") : 0;
    return push(p, (node){APPLY, .operation = o, .operands = {first, second}});
}

static int parse_operand(parser *p) {
    const operation *o = named(prefixes, COUNT_OF(prefixes), p->at, 1);
    if (o) {
        take(p, o->name);
    } else if (take(p, "(")) {
        if (!(o = named(casts, COUNT_OF(casts), p->at, word_length(p->at))))
            return parse_until(p, ")");
        if (!take(p, o->name) || !take(p, ")"))
            return expected(p, "')'");
    }
    if (o)
        return push(p, (node){APPLY, .operation = o, .operands = {parse_operand(p)}});
    if (isalpha((unsigned char)*p->at) || *p->at == '_')
        return parse_name(p);
    char *end;
    double number = strtod(p->at, &end);
    if (end == p->at)
        return expected(p, "a number, a name or '('");
    p->at = skip_space(end + strspn(end, "fFlLuU"));
    return push(p, (node){NUMBER, .number = number});
}

static int parse_infix(parser *p, int least) {
    int left = parse_operand(p);
    for (size_t i = 0; left >= 0 && i < COUNT_OF(infixes); i++) {
        const operation *o = &infixes[i];
        if (strncmp(p->at, o->name, strlen(o->name)) != 0)
            continue;
        if (o->precedence < least)
            break;
        take(p, o->name);
        int right = parse_infix(p, o->precedence + 1);
        left = push(p, (node){APPLY, .operation = o, .operands = {left, right}});
        i = (size_t)-1;
    }
    return left;
}

static int parse_choice(parser *p) {
    int test = parse_infix(p, 1);
    if (test < 0 || !take(p, "?"))
        return test;
    int yes = parse_until(p, ":"), no = yes < 0 ? -1 : parse_choice(p);
    return push(p, (node){CHOICE, .operands = {test, yes, no}});
}

expression *expression_parse(const char *text, const char *const *names, int name_count,
                             tb_error *error) {
    if (strlen(text) > MAX_LENGTH) {
        tb_fail(error, "it is longer than %d characters", MAX_LENGTH);
        return NULL;
    }
    expression *e = allocate(1, sizeof *e + strlen(text) * sizeof(node));
    parser p = {skip_space(text), names, name_count, e, error};
    if (parse_choice(&p) >= 0 && (!*p.at || expected(&p, "an operator") >= 0))
        return e;
    free(e);
    return NULL;
}

bool expression_uses(const expression *e, int name) {
    for (int i = 0; i < e->count; i++)
        if (e->nodes[i].kind == NAME && e->nodes[i].name == name)
            return true;
    return false;
}

bool expression_takes_bits_of(const expression *e, int name) {
    for (const node *n = e->nodes; n < e->nodes + e->count; n++) {
        const operation *o = n->kind == APPLY ? n->operation : NULL;
        bool of_two = o && (o->binary == bit_and || o->binary == bit_or || o->binary == bit_xor);
        for (int i = 0; i < (of_two ? 2 : o && o->unary == invert); i++)
            if (e->nodes[n->operands[i]].kind == NAME && e->nodes[n->operands[i]].name == name)
                return true;
    }
    return false;
}

/* A scale is at least its value's magnitude, and more where terms have cancelled. */
typedef struct {
    double *values, *scales;
} results;

typedef struct {
    const expression *e;
    const double *values, *const *runs;
    int first, count;
} evaluation;

/* fmax(), without a call. */
static inline double greater(double a, double b) {
    return a > b || isnan(b) ? a : b;
}

static inline double at_least_size(double scale, double value) {
    return scale <= DBL_MAX ? greater(scale, fabs(value)) : fabs(value);
}

__attribute__((always_inline)) static inline void combine(double (*f)(double, double), results a,
                                                          results b, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        double value = f(a.values[i], b.values[i]), scale = 0;
        if (f == add || f == subtract)
            scale = greater(a.scales[i], b.scales[i]);
        else if (f == multiply)
            scale = a.scales[i] * b.scales[i];
        else if (f == divide)
            scale = a.scales[i] / fabs(b.values[i]);
        else if (f == fmax || f == fmin)
            scale = value == a.values[i] ? a.scales[i] : b.scales[i];
        a.values[i] = value;
        a.scales[i] = at_least_size(scale, value);
    }
}

static void evaluate(const evaluation *x, int index, results to);

/* `a` holds the first operand. Only this and choose() take much stack, and only for later ones. */
__attribute__((noinline)) static void apply_binary(const evaluation *x, const node *n, results a) {
    double values[x->count], scales[x->count];
    results b = {values, scales};
    evaluate(x, n->operands[1], b);
    if (n->operation->binary == add) /* the usual ones are inlined */
        combine(add, a, b, x->count);
    else if (n->operation->binary == multiply)
        combine(multiply, a, b, x->count);
    else
        combine(n->operation->binary, a, b, x->count);
}

__attribute__((noinline)) static void choose(const evaluation *x, const node *n, results test) {
    double values[x->count], scales[x->count];
    bool holds[x->count];
    for (int i = 0; i < x->count; i++)
        holds[i] = test.values[i] != 0;
    evaluate(x, n->operands[1], test);
    evaluate(x, n->operands[2], (results){values, scales});
    for (int i = 0; i < x->count; i++)
        if (!holds[i])
            test.values[i] = values[i], test.scales[i] = scales[i];
}

static void evaluate(const evaluation *x, int index, results to) {
    const node *n = &x->e->nodes[index];
    int count = x->count;
    if (n->kind == NAME || n->kind == NUMBER) {
        const double *run = n->kind == NAME && x->runs ? x->runs[n->name] : NULL;
        double one = n->kind == NAME ? x->values[n->name] : n->number;
        for (int i = 0; !run && i < count; i++)
            to.values[i] = one;
        if (run)
            memcpy(to.values, run + x->first, count * sizeof *run);
#pragma omp simd
        for (int i = 0; i < count; i++)
            to.scales[i] = fabs(to.values[i]);
        return;
    }
    evaluate(x, n->operands[0], to);
    if (n->kind == CHOICE) {
        choose(x, n, to);
    } else if (n->operation->binary) {
        apply_binary(x, n, to);
    } else {
        double (*f)(double) = n->operation->unary;
        for (int i = 0; i < count; i++) {
            to.values[i] = f(to.values[i]);
            to.scales[i] = at_least_size(f == negate || f == fabs ? to.scales[i] : 0, to.values[i]);
        }
    }
}

void expression_values(const expression *e, const double *values, const double *const *runs,
                       int count, double *to, double *scales) {
    int most = e->count < LONG_FROM_NODES ? EXPRESSION_RUN : SHORT_RUN; /* to spare the stack */
    for (int first = 0; first < count; first += most)
        evaluate(&(evaluation){e, values, runs, first, (int)tb_min(most, count - first)},
                 e->count - 1, (results){to + first, scales + first});
}
