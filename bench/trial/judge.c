#include "bench/trial/judge.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/front.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/data/bin_file.h"
#include "bench/spec/spec.h"
#include "bench/trial/rounding.h"

tb_tolerance tolerance_of(const criteria *c, const tb_call *call, int output) {
    tb_tolerance own = {0};
    if (call->op->tolerance) { /* a cast to a wider output adds no precision */
        tb_dtype dtype = tb_output(call, output)->dtype;
        tb_tolerance a = call->op->tolerance(dtype);
        tb_tolerance b = call->op->tolerance(output ? dtype : call->result_dtype);
        own = (tb_tolerance){fmax(a.absolute, b.absolute), fmax(a.relative, b.relative)};
    }
    return (tb_tolerance){isnan(c->absolute) ? own.absolute : c->absolute,
                          isnan(c->relative) ? own.relative : c->relative};
}

static bool is_finite(tb_value v) {
    return isfinite(v.re) && isfinite(v.im);
}

/* Integers are subtracted exactly, as doubles cannot tell large neighbours apart. */
static double distance(tb_dtype dtype, tb_value a, tb_value b) {
    if (tb_dtype_kind(dtype) >= TB_KIND_FLOATING)
        return a.im == b.im ? fabs(a.re - b.re) : hypot(a.re - b.re, a.im - b.im);
    uint64_t x = a.i, y = b.i;
    return (double)((dtype == TB_U64 ? x > y : a.i > b.i) ? x - y : y - x);
}

static bool is_poison(const unsigned char *element, int size, int poison) {
    while (size && element[size - 1] == poison)
        size--;
    return !size;
}

typedef struct {
    tb_expected_sink sink;
    const tb_tensor *outputs;
    tb_tolerance tolerances[TB_MAX_OUTPUTS];
    int poison, skipped;       /* the outputs below `skipped` are not the reference's to judge */
    const spec_answer *answer; /* in place of the operator's reference; or NULL */
    double *slack[TB_MAX_OUTPUTS];      /* that each element has beyond its tolerance; or NULL */
    double exact_below[TB_MAX_OUTPUTS]; /* no result under this size can be off by a whole term */
    int64_t inexact[TB_MAX_OUTPUTS];    /* elements that pass, though their bits differ */
    mismatches found;
} comparison;

static bool comes_before(const mismatch *a, const mismatch *b) {
    return a->output != b->output ? a->output < b->output : a->index < b->index;
}

/* Keeps the earliest of the `count` that it has seen, and of this one. */
static void keep_earliest(mismatch *first, int64_t count, mismatch m) {
    int64_t at = tb_min(count, SHOWN_MISMATCHES);
    for (; at && comes_before(&m, &first[at - 1]); at--)
        if (at < SHOWN_MISMATCHES)
            first[at] = first[at - 1];
    if (at < SHOWN_MISMATCHES)
        first[at] = m;
}

static void compare_element(comparison *c, const tb_expected *run, int64_t i, const void *actual) {
    tb_dtype dtype = c->outputs[run->output].dtype;
    int size = tb_dtype_size(dtype);
    const char *expected = (const char *)run->elements + i * size;
    tb_value a = tb_decode(dtype, actual), b = tb_decode(dtype, expected);
    mismatches *found = &c->found;
    found->nans += isnan(a.re) && isnan(b.re);
    if (dtype == TB_F16 && isinf(a.re) && isfinite(b.re) && fabs(b.re) > 0x1p15)
        a.re = copysign(0x1p16, a.re); /* rounding errors may take it over the edge */
    bool finite = is_finite(a) && is_finite(b);
    double size_of_b = b.im != 0 ? hypot(b.re, b.im) : fabs(b.re);
    double scale = run->scales ? run->scales[i] : size_of_b;
    found->unjudged += scale == NOT_JUDGED;
    if (scale == NOT_JUDGED || (scale == ANY_NON_FINITE && !is_finite(a)) ||
        tb_first_difference(dtype, actual, expected, 1) < 0)
        return;
    tb_tolerance t = c->tolerances[run->output];
    const double *slack = c->slack[run->output];
    double allowed = (dtype == TB_BOOL ? 0 : t.absolute + t.relative * scale) +
                     (slack ? slack[run->first + i * run->step] : 0);
    if (size_of_b < c->exact_below[run->output])
        allowed = fmin(allowed, 0.5 + t.absolute + t.relative * size_of_b);
    bool is_tolerant = allowed > 0 || (dtype != TB_BOOL && t.relative > 0);
    if (finite && is_tolerant && distance(dtype, a, b) <= allowed) {
        c->inexact[run->output]++;
        return;
    }
    /* An integer is too likely to equal the poison by chance. */
    mismatch m = {run->output, run->first + i * run->step, -1, -1,
                  .unwritten = tb_dtype_kind(dtype) != TB_KIND_INTEGER &&
                               is_poison(actual, size, c->poison)};
    found->unwritten += m.unwritten;
    found->non_finite += !finite && !m.unwritten;
    if (found->count < SHOWN_MISMATCHES || comes_before(&m, &found->first[SHOWN_MISMATCHES - 1])) {
        m.actual = tb_show_element(dtype, actual);
        m.expected = tb_show_element(dtype, expected);
        keep_earliest(found->first, found->count, m);
    }
    found->count++;
}

static void compare_run(tb_expected_sink *sink, const tb_expected *run) {
    comparison *c = (comparison *)sink;
    const tb_tensor *out = &c->outputs[run->output];
    if (run->output < c->skipped)
        return;
    uint64_t actual[512];
    int size = tb_dtype_size(out->dtype);
    int64_t most = run->step == 1 ? (int64_t)sizeof actual / size : 1;
    for (int64_t at = 0, count; at < run->count; at += count) {
        count = tb_min(most, run->count - at);
        view_read(out, run->first + at * run->step, count, actual);
        /* Of equal elements only the first is looked at, for a sample of the NaNs. */
        bool equal = !memcmp(actual, (const char *)run->elements + at * size, count * size);
        int64_t nans = c->found.nans;
        for (int64_t i = 1; equal && run->scales && i < count; i++)
            c->found.unjudged += run->scales[at + i] == NOT_JUDGED;
        for (int64_t i = 0; i < (equal ? 1 : count); i++)
            compare_element(c, run, at + i, (char *)actual + i * size);
        c->found.nans += equal ? (c->found.nans - nans) * (count - 1) : 0;
    }
}

/* An element of a product may cancel to nothing, and still have the rounding errors of a typical
 * one. So its tolerance is a share of their root mean square, at least. */
static double *scales_in_product(const tb_tensor *golden) {
    int64_t count = tb_elements(golden);
    double *scales = allocate(count, sizeof *scales), squares = 0;
    for (int64_t i = 0; i < count; i++) {
        double x =
            tb_decode(golden->dtype, (char *)golden->data + i * tb_dtype_size(golden->dtype)).re;
        scales[i] = isfinite(x) ? fabs(x) : 0;
        squares += scales[i] * scales[i];
    }
    for (int64_t i = 0; i < count; i++)
        scales[i] = fmax(scales[i], sqrt(squares / (double)count));
    return scales;
}

static bool compare_with_golden(comparison *c, int output, const char *path, bool is_product,
                                tb_error *error) {
    tb_tensor golden = c->outputs[output];
    golden.data = allocate(tensor_bytes(&golden), 1);
    bool was_read = bin_read(path, &golden, error);
    autofree double *scales = was_read && is_product ? scales_in_product(&golden) : NULL;
    if (was_read)
        compare_run(&c->sink,
                    &(tb_expected){output, 0, 1, tb_elements(&golden), golden.data, scales});
    free(golden.data);
    return was_read;
}

static void merge(mismatches *all, const mismatches *part) {
    for (int i = 0; i < tb_min(part->count, SHOWN_MISMATCHES); i++)
        keep_earliest(all->first, all->count + i, part->first[i]);
    all->count += part->count;
    all->non_finite += part->non_finite;
    all->unwritten += part->unwritten;
    all->nans += part->nans;
    all->unjudged += part->unjudged;
}

/* Adds to what `all` has found. */
static void compare_with_reference(const tb_call *call, comparison *all, int threads) {
    comparison part = *all;
    part.found = (mismatches){0};
#pragma omp parallel num_threads(threads) firstprivate(part)
    {
        int thread = omp_get_thread_num(), team = omp_get_num_threads();
        for (int i = 0; part.answer && i < tb_output_count(call); i++)
            spec_expected(part.answer, call, i, thread, team, &part.sink);
        if (!part.answer)
            tb_kind_of(call->op)->reference(call, thread, team, &part.sink);
#pragma omp critical
        {
            merge(&all->found, &part.found);
            for (int i = 0; i < tb_output_count(call); i++)
                all->inexact[i] += part.inexact[i];
        }
    }
}

/* A range or the user may have put other numbers in the place of DATA_TERMS. */
static bool has_only_terms(const tb_call *call) {
    for (const tb_tensor *t = call->inputs; t < call->inputs + call->input_count; t++) {
        double x[512];
        for (int64_t end = unit_roundoff(t->dtype) ? tb_elements(t) : 0, count; end; end -= count) {
            count = tb_min(end, COUNT_OF(x));
            tb_decode_reals(t->dtype, element_at(t, end - count), count, x);
            for (int64_t i = 0; i < count; i++)
                if (!(fabs(x[i]) <= 8) || x[i] != (int)x[i])
                    return false;
        }
    }
    return true;
}

/* Sums of DATA_TERMS are exact, unless atomic additions take them past what the dtype counts to. */
static double exact_below(const tb_call *call, const criteria *c, int output) {
    const tb_tensor *out = tb_output(call, output);
    double unit = unit_roundoff(out->dtype), terms = 1;
    for (int i = 0; c->has_atomics && i < call->input_count; i++)
        terms = fmax(terms, (double)tb_elements(&call->inputs[i]) / (double)tb_elements(out));
    bool is_exact =
        c->data == DATA_TERMS && isnan(c->relative) && unit && 16 * sqrt(terms) * unit < 1;
    return is_exact && has_only_terms(call) ? 0.25 / unit : 0;
}

static bool ready(const tb_call *call, const criteria *c, comparison *all, tb_error *error) {
    const op_front *front = front_of(call->op);
    if (c->reference) {
        bool fits = (all->answer = spec_reference(c->reference, call, error));
        for (int i = 0; fits && i < tb_output_count(call); i++)
            fits =
                spec_fits(all->answer, call, i, error) ||
                fail_within(error, "%s", json_string_value(json_object_get(c->reference, "path")));
        return fits;
    }
    double sizes[TB_MAX_OUTPUTS];
    for (int i = 0; i < TB_MAX_OUTPUTS; i++)
        sizes[i] = 1;
    if (front->ready_reference && !front->ready_reference(call, c->has_atomics, sizes, error))
        return false;
    for (int i = 0; front->evaluate && i < tb_output_count(call); i++) {
        all->tolerances[i].absolute *= isnan(c->absolute) ? sizes[i] : 1;
        all->exact_below[i] = exact_below(call, c, i);
    }
    return true;
}

/* A tolerance that the user gave stands as it is. Ours yields to what rounding explains, and does
 * not cover a rounding that leans one way. */
static bool weigh_rounding(const tb_call *call, const criteria *c, const comparison *start,
                           comparison *all, int threads, tb_error *error) {
    enum { FEWEST_INEXACT = 16, MOST_FOR_BIAS = 1 << 18 };
    if (c->reference || !front_of(call->op)->evaluate || !isnan(c->absolute) || !isnan(c->relative))
        return true;
    if (all->found.count && !all->found.non_finite && !all->found.unwritten) {
        pool storage = {0};
        *all = *start;
        find_slack(call, all->outputs, c, &storage, all->slack);
        bool is_ready = ready(call, c, all, error);
        if (is_ready)
            compare_with_reference(call, all, threads);
        pool_free(&storage);
        if (!is_ready)
            return false;
    }
    for (int i = all->skipped; !all->found.count && i < tb_output_count(call); i++) {
        int64_t count = tb_elements(&all->outputs[i]);
        if (unit_roundoff(all->outputs[i].dtype) > unit_roundoff(TB_F32) &&
            count <= MOST_FOR_BIAS && all->inexact[i] >= tb_max(FEWEST_INEXACT, count / 8))
            all->found.count = find_bias(call, all->outputs, i, &all->found.bias, all->found.first);
    }
    return true;
}

bool judge_outputs(const tb_call *call, const tb_tensor *outputs, const criteria *c, int poison,
                   int threads, mismatches *found, tb_error *error) {
    comparison start = {{compare_run}, outputs, .poison = poison};
    for (int i = 0; i < tb_output_count(call); i++) {
        start.tolerances[i] = tolerance_of(c, call, i);
        start.found.elements += tb_elements(&outputs[i]);
    }
    for (; c->golden && c->golden[start.skipped]; start.skipped++)
        if (!compare_with_golden(&start, start.skipped, c->golden[start.skipped],
                                 tb_kind_of(call->op)->multiplies, error))
            return false;
    comparison all = start;
    if (all.skipped < tb_output_count(call)) {
        if (!ready(call, c, &all, error))
            return false;
        compare_with_reference(call, &all, threads);
        if (!weigh_rounding(call, c, &start, &all, threads, error))
            return false;
    }
    *found = all.found;
    return true;
}
