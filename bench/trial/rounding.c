#include "bench/trial/rounding.h"

#include "bench/axes/front.h"
#include "bench/base/random.h"
#include "bench/data/bin_file.h"

enum { MOST_SAMPLES = 12, FEWEST_SAMPLES = 3, HOPELESS = 64, PLAINLY_HOPELESS = 4096 };

/* It moves a result only across a jump, such as a tie in a comparison or a rounding. */
static const double NUDGE = 0x1p-44;

double unit_roundoff(tb_dtype dtype) {
    return dtype == TB_F16    ? 0x1p-11
           : dtype == TB_BF16 ? 0x1p-8
           : dtype == TB_F32  ? 0x1p-24
           : dtype == TB_F64  ? 0x1p-53
                              : 0;
}

static double number_at(const tb_tensor *t, int64_t index) {
    return tb_decode(t->dtype, element_at(t, index)).re;
}

typedef double *output_values[TB_MAX_OUTPUTS];

/* The call's floating inputs in f64, which can be moved by less than their dtypes allow. */
typedef struct {
    const tb_call *call;
    tb_tensor *moved;
    pool *storage;
} experiment;

static experiment start_experiment(const tb_call *call, pool *storage) {
    tb_tensor *moved = pool_copy(storage, call->inputs, call->input_count, sizeof *moved);
    for (tb_tensor *t = moved; t < moved + call->input_count; t++) {
        if (!unit_roundoff(t->dtype))
            continue;
        t->dtype = TB_F64;
        t->data = pool_allocate(storage, tb_elements(t) + 1, sizeof(double));
    }
    return (experiment){call, moved, storage};
}

typedef enum { AT_RANDOM, ALL_UPWARD, ONLY_HALVES } movement;

static void allocate_values(const experiment *e, output_values values) {
    for (int o = 0; o < tb_output_count(e->call); o++)
        values[o] =
            pool_allocate(e->storage, tb_elements(tb_output(e->call, o)) + 1, sizeof(double));
}

/* Each input moves by up to this share of itself. What the reference does not give is NaN. */
static void evaluate(const experiment *e, movement how, double share, int sample,
                     output_values values) {
    for (int i = 0; i < e->call->input_count; i++) {
        const tb_tensor *from = &e->call->inputs[i];
        generator g = {.seed = (uint64_t)sample << 8 | i};
        for (int64_t n = 0, count = unit_roundoff(from->dtype) ? tb_elements(from) : 0; n < count;
             n++) {
            double x = number_at(from, n), by = 2 * random_unit(&g) - 1;
            by = how == ALL_UPWARD                          ? copysign(1, x)
                 : how == AT_RANDOM || 2 * x == rint(2 * x) ? by
                                                            : 0;
            ((double *)e->moved[i].data)[n] = x * (1 + share * by);
        }
    }
    for (int o = 0; o < tb_output_count(e->call); o++)
        for (int64_t n = tb_elements(tb_output(e->call, o)); n--;)
            values[o][n] = NAN;
    front_of(e->call->op)->evaluate(e->call, e->moved, values);
}

static const tb_tensor *largest_floating_input(const tb_call *call) {
    const tb_tensor *largest = NULL;
    for (const tb_tensor *t = call->inputs; t < call->inputs + call->input_count; t++)
        if (unit_roundoff(t->dtype) && (!largest || tb_elements(t) > tb_elements(largest)))
            largest = t;
    return largest;
}

/* A kernel may work in its coarsest output's dtype, and round an input's once. A sum in f32 may add
 * one term after another, while in 16 bits that would be a fault. */
static double working_error(const tb_call *call) {
    double of_inputs = 0, of_outputs = 0, longest = 1;
    for (const tb_tensor *t = call->inputs; t < call->inputs + call->input_count; t++) {
        of_inputs = fmax(of_inputs, unit_roundoff(t->dtype));
        for (int d = 0; d < t->rank; d++)
            longest = fmax(longest, (double)t->shape[d]);
    }
    for (int o = 0; o < tb_output_count(call); o++)
        of_outputs = fmax(of_outputs, unit_roundoff(tb_output(call, o)->dtype));
    double in_f32 = fmin(32 + 2 * sqrt(longest), 2048) * unit_roundoff(TB_F32);
    return fmax(fmax(of_outputs ? 6 * of_outputs : 4 * of_inputs, 2 * of_inputs), in_f32);
}

/* Moving all inputs upward moves a sum by the sizes of its terms, which also tells their number.
 * Atomic additions round the running sum after each. */
static void allow_for_sums(const experiment *e, const criteria *c, output_values exact,
                           output_values moved, output_values nudged, double **slack) {
    const double share = 0x1p-16;
    const tb_tensor *terms = largest_floating_input(e->call);
    double mean = 0, count = (double)tb_elements(terms);
    for (int64_t n = tb_elements(terms); n--;)
        mean += isfinite(number_at(terms, n)) ? fabs(number_at(terms, n)) / count : 0;
    evaluate(e, ALL_UPWARD, share, 0, moved);
    evaluate(e, ALL_UPWARD, share / 16, 0, nudged);
    for (int o = 0; o < tb_output_count(e->call); o++) {
        double unit = unit_roundoff(tb_output(e->call, o)->dtype);
        for (int64_t n = unit ? tb_elements(tb_output(e->call, o)) : 0; n--;) {
            double sizes = fabs(moved[o][n] - exact[o][n]) / share;
            if (!(sizes < INFINITY) || fabs(nudged[o][n] - exact[o][n]) > sizes * share / 4)
                continue;
            double added = c->has_atomics ? fmin(sizes / mean, count) : 0;
            slack[o][n] = sizes * fmin(unit * (3 + 1.5 * sqrt(added) + unit * added * added), 1);
        }
    }
}

static int64_t count_unexplained(const tb_call *call, const tb_tensor *outputs, const criteria *c,
                                 output_values exact, double **slack) {
    int64_t count = 0;
    for (int o = 0; o < tb_output_count(call); o++) {
        tb_tolerance t = tolerance_of(c, call, o);
        bool is_whole = tb_dtype_kind(outputs[o].dtype) == TB_KIND_INTEGER;
        for (int64_t n = tb_elements(&outputs[o]); n--;) {
            double right = is_whole ? trunc(exact[o][n]) : exact[o][n];
            count += dtype_holds(outputs[o].dtype, right) &&
                     fabs(number_at(&outputs[o], n) - right) >
                         t.relative / 2 * fabs(right) + slack[o][n];
        }
    }
    return count;
}

/* A result that jumps at the least nudge lies on a tie, which the kernel must break as the
 * reference does. But an integer's tie that comes out of arithmetic, as in x / scale, may be missed
 * by a sound kernel. */
void find_slack(const tb_call *call, const tb_tensor *outputs, const criteria *c, pool *storage,
                double **slack) {
    experiment e = start_experiment(call, storage);
    output_values exact = {0}, moved = {0}, nudged = {0}, halves = {0};
    allocate_values(&e, slack);
    if (!largest_floating_input(call))
        return;
    bool has_integers = false;
    for (int o = 0; o < tb_output_count(call); o++)
        has_integers |= tb_dtype_kind(outputs[o].dtype) == TB_KIND_INTEGER;
    allocate_values(&e, exact);
    allocate_values(&e, moved);
    allocate_values(&e, nudged);
    allocate_values(&e, halves);
    evaluate(&e, AT_RANDOM, 0, 0, exact);
    int64_t at_first = count_unexplained(call, outputs, c, exact, slack);
    allow_for_sums(&e, c, exact, moved, nudged, slack);
    for (int sample = 0; sample < MOST_SAMPLES; sample++) {
        int64_t left = count_unexplained(call, outputs, c, exact, slack);
        if (!left || (sample >= FEWEST_SAMPLES && left > HOPELESS && left > at_first / 2) ||
            (sample && left > PLAINLY_HOPELESS && left > at_first - at_first / 16))
            break;
        evaluate(&e, AT_RANDOM, working_error(call), sample, moved);
        evaluate(&e, AT_RANDOM, NUDGE, sample, nudged);
        if (has_integers)
            evaluate(&e, ONLY_HALVES, NUDGE, sample, halves);
        for (int o = 0; o < tb_output_count(call); o++) {
            bool is_whole = tb_dtype_kind(outputs[o].dtype) == TB_KIND_INTEGER;
            for (int64_t n = tb_elements(&outputs[o]); n--;) {
                double right = is_whole ? trunc(exact[o][n]) : exact[o][n];
                double change = fabs((is_whole ? trunc(moved[o][n]) : moved[o][n]) - right);
                double jump = fabs((is_whole ? trunc(nudged[o][n]) : nudged[o][n]) - right);
                if (is_whole && jump == 1 && trunc(halves[o][n]) == right)
                    jump = 0;
                if (change < INFINITY && jump <= change / 1024)
                    slack[o][n] = fmax(slack[o][n], change);
            }
        }
    }
}

/* A constant that was rounded to 16 bits also shifts every result, but by less than a step where
 * the mantissa is small. So only this counts: nearly all elements are exactly what a directed
 * rounding gives, even those that were a tenth of a step from the other neighbour. */
typedef struct {
    int64_t inexact, agreeing, far, far_agreeing, first;
    double errors;
} direction_tally;

enum { TOWARD_ZERO, AWAY_FROM_ZERO, DOWNWARD, UPWARD, DIRECTIONS, FEWEST_FAR = 8 };

static void tally_element(direction_tally *tallies, tb_dtype dtype, double right, double actual,
                          int64_t index) {
    int exponent;
    frexp(right, &exponent);
    double step =
        ldexp(unit_roundoff(dtype), dtype == TB_F16 ? (int)tb_max(exponent, -13) : exponent);
    double below = floor(right / step) * step, above = below + step;
    if (!dtype_holds(dtype, right) || right == below)
        return;
    for (int d = 0; d < DIRECTIONS; d++) {
        bool goes_down = d == DOWNWARD || (d != UPWARD && (d == TOWARD_ZERO) == (right > 0));
        double rounded = goes_down ? below : above;
        bool is_far = fabs(rounded - right) > 0.87 * step;
        direction_tally *t = &tallies[d];
        t->inexact++;
        t->agreeing += actual == rounded;
        t->far += is_far;
        t->first = t->far_agreeing ? t->first : index;
        t->far_agreeing += is_far && actual == rounded;
        t->errors += (actual - right) / step * (d <= AWAY_FROM_ZERO ? copysign(1, right) : 1);
    }
}

bool find_bias(const tb_call *call, const tb_tensor *outputs, int output, double *bias,
               mismatch *first) {
    const tb_tensor *out = &outputs[output];
    pool storage = {0};
    experiment e = start_experiment(call, &storage);
    output_values exact = {0};
    allocate_values(&e, exact);
    evaluate(&e, AT_RANDOM, 0, 0, exact);
    direction_tally tallies[DIRECTIONS] = {0};
    for (int64_t n = 0, count = tb_elements(out); n < count; n++)
        tally_element(tallies, out->dtype, exact[output][n], number_at(out, n), n);
    bool is_biased = false;
    for (const direction_tally *t = tallies; t < tallies + DIRECTIONS && !is_biased; t++) {
        is_biased = t->far >= FEWEST_FAR && t->agreeing >= t->inexact - t->inexact / 50 &&
                    t->far_agreeing >= t->far - t->far / 20;
        if (!is_biased)
            continue;
        uint16_t nearest;
        tb_encode(tb_real(exact[output][t->first]), TB_F64, out->dtype, &nearest);
        *bias = t->errors / (double)t->inexact;
        *first = (mismatch){output,
                            t->first,
                            -1,
                            -1,
                            tb_show_element(out->dtype, element_at(out, t->first)),
                            tb_show_element(out->dtype, &nearest)};
    }
    pool_free(&storage);
    return is_biased;
}
