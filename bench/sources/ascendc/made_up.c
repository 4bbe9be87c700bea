/* The numbers that a kernel is tried on where the user gives none. */
#include <math.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/sources/ascendc/operator.h"
#include "kernels/tensor/reference.h"

enum { MOST_EDGES = 2048, LEAST_STEP = 3, FAR = 100, TELLING_COUNT = 256 };

/* Zeros, ties in rounding, and sizes at which exp() overflows or a clamp holds. */
static const double REAL_EDGES[] = {0, FAR, 0.5, -FAR, 2.5, 1, -0.5, -1, 1.5, -2.5};
/* The ends of 8 and 16 bits, and the first numbers that f16, f32 and i32 cannot hold. */
static const double WHOLE_EDGES[] = {0,   2049,  0x1p24 + 1, 127,   -128,        -2049,
                                     255, 32767, -32768,     70001, -0x1p24 - 1, 0x1p32 + 1};

static void *element(const tb_tensor *t, int64_t index) {
    return (char *)t->data + index * tb_dtype_size(t->dtype);
}

static bool is_integer(tb_dtype dtype) {
    return tb_dtype_kind(dtype) == TB_KIND_INTEGER;
}

static bool holds(tb_dtype dtype, double number) {
    if (!is_integer(dtype))
        return fabs(number) <= (dtype == TB_F16 ? 65504 : 0x1p127);
    bool is_signed = tb_dtypes[dtype].is_signed;
    double end = fmin(ldexp(1, tb_dtype_bits(dtype) - is_signed), 0x1p53);
    return number < end && number >= (is_signed ? -end : 0);
}

static bool is_made_up(const tb_call *call, int input) {
    return tensor_at(call, input) && !((const ascendc_call *)call->own)->data[input];
}

static void read_inputs(const tb_call *call, int output, int64_t index, double *numbers) {
    const ascendc_call *c = call->own;
    const expression *e = c->op->expected[output];
    const tb_tensor *out = tb_output(call, output);
    for (int i = 0; i < c->prototype->input_count; i++) {
        const tb_tensor *t = tensor_at(call, i);
        numbers[i] = 0;
        if (!t || (e && !expression_uses(e, i)))
            continue;
        int64_t place = tb_elements(t) == tb_elements(out) ? index : broadcast_index(t, out, index);
        numbers[i] = tb_decode(t->dtype, element(t, place)).re;
    }
}

/* A sound kernel must be right here: the result fits its output, and does not hang on the last bit
 * of a large number, as a sine does. */
static bool is_fair(const tb_call *call, int output, int64_t index) {
    const ascendc_call *c = call->own;
    tb_dtype dtype = tb_output(call, output)->dtype;
    double numbers[TB_HOST_TENSORS], scale, other_scale;
    read_inputs(call, output, index, numbers);
    double value = reference_value(call, output, numbers, &scale);
    if (!holds(dtype, value) || !(holds(dtype, scale) || holds(dtype, -scale)))
        return false;
    tb_tolerance allowed = ascendc_tolerance(dtype);
    for (int i = 0; i < c->prototype->input_count; i++)
        if (fabs(numbers[i]) == FAR && !is_integer(tensor_at(call, i)->dtype))
            numbers[i] *= 1 + ascendc_tolerance(tensor_at(call, i)->dtype).relative / 4;
    return fabs(reference_value(call, output, numbers, &other_scale) - value) <=
           allowed.absolute + allowed.relative * scale;
}

/* One that broadcasts, or that another kind of reference reads, has a say in other elements too. */
static bool takes_edges(const tb_call *call, int input) {
    const tb_tensor *t = tensor_at(call, input);
    if (!is_made_up(call, input) || !reference_reads(call, input) || t->dtype == TB_BOOL ||
        tb_dtype_kind(t->dtype) == TB_KIND_COMPLEX)
        return false;
    for (int i = 0; i < tb_output_count(call); i++)
        if (has_reference(call, i) &&
            (!is_by_element(call, i) || tb_elements(tb_output(call, i)) != tb_elements(t)))
            return false;
    return true;
}

static void try_edge(const tb_call *call, int input, int64_t index, uint64_t choice) {
    const tb_tensor *t = tensor_at(call, input);
    double edge = is_integer(t->dtype) ? WHOLE_EDGES[choice % COUNT_OF(WHOLE_EDGES)]
                                       : REAL_EDGES[choice % COUNT_OF(REAL_EDGES)];
    if (!holds(t->dtype, edge))
        return;
    uint64_t before;
    memcpy(&before, element(t, index), tb_dtype_size(t->dtype));
    tb_encode(tb_real(edge), TB_F64, t->dtype, element(t, index));
    for (int i = 0; i < tb_output_count(call); i++)
        if (has_reference(call, i) && !is_fair(call, i, index))
            memcpy(element(t, index), &before, tb_dtype_size(t->dtype));
}

/* The first input goes through the edges in turn. The others meet them at half of those places. */
static void plant_edges(const tb_call *call, int input, bool is_first) {
    int64_t count = tb_elements(tensor_at(call, input));
    int64_t step = tb_max(count / MOST_EDGES, LEAST_STEP) | 1;
    for (int64_t n = 0, index = LEAST_STEP; index < count; n++, index += step) {
        uint64_t bits = random_at(input, n);
        if (is_first || bits & 1)
            try_edge(call, input, index, is_first ? (uint64_t)n : bits >> 1);
    }
}

/* It changes nothing for a softmax that subtracts the maximum, and ruins one that does not. */
static void shift_down(const tb_tensor *t) {
    for (int64_t i = 0, count = tb_elements(t); i < count; i++)
        tb_encode(tb_real(tb_decode(t->dtype, element(t, i)).re - 1.25 * FAR), TB_F64, t->dtype,
                  element(t, i));
}

/* A kernel that gave only NaNs, or only zeros, must not pass unremarked. */
static void check_telling(const tb_call *call, int output) {
    static bool warned;
    const ascendc_call *c = call->own;
    const tb_tensor *out = tb_output(call, output);
    int64_t count = tb_elements(out);
    if (!c->op->expected[output] || count < TELLING_COUNT)
        return;
    double numbers[TB_HOST_TENSORS], scale, largest = NAN;
    double allowed = ascendc_tolerance(out->dtype).absolute;
    for (int64_t i = 0; i < count && !(largest > allowed); i++) {
        read_inputs(call, output, i, numbers);
        largest = fmax(largest, fabs(reference_value(call, output, numbers, &scale)));
    }
    const char *name = c->prototype->params[c->prototype->input_count + output].name;
    if (isnan(largest))
        die("--expect is NaN in every element of %s, which proves nothing; give the inputs a range "
            "with --data NAME=LOW..HIGH",
            name);
    if (largest > 0 && largest <= allowed && !warned) {
        warned = true;
        warning(
            "--expect is below %g in every element of %s, so most zeros pass unless --atol is less",
            allowed, name);
    }
}

/* Most integers are small, so that sums and products of them fit, and indices stay near. */
void make_up_inputs(const tb_call *call) {
    const ascendc_call *c = call->own;
    bool any = false;
    for (int i = 0; i < c->prototype->input_count; i++) {
        const tb_tensor *t = tensor_at(call, i);
        if (t && (c->data[i] || is_integer(t->dtype)))
            must_fill(c->data[i]                      ? c->data[i]
                      : tb_dtypes[t->dtype].is_signed ? "-11..11"
                                                      : "0..15",
                      i, t);
        else if (t && is_like_softmax(call))
            shift_down(t);
        any |= is_made_up(call, i) && reference_reads(call, i);
    }
    for (int i = 0; i < tb_output_count(call) && any; i++)
        check_telling(call, i);
    for (int i = 0, planted = 0; i < c->prototype->input_count; i++)
        if (takes_edges(call, i))
            plant_edges(call, i, !planted++);
}
