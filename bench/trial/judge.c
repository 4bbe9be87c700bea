#include "bench/trial/judge.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/data/bin_file.h"
#include "bench/data/data.h"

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
    int poison, skipped; /* the outputs below `skipped` are not the reference's to judge */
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
    tb_tolerance t = c->tolerances[run->output];
    bool finite = is_finite(a) && is_finite(b);
    double scale = run->scales ? run->scales[i] : b.im != 0 ? hypot(b.re, b.im) : fabs(b.re);
    if (finite && dtype != TB_BOOL && (t.absolute > 0 || t.relative > 0)
            ? distance(dtype, a, b) <= t.absolute + t.relative * scale
            : tb_first_difference(dtype, actual, expected, 1) < 0)
        return;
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
        for (int64_t i = 0; i < (equal ? 1 : count); i++)
            compare_element(c, run, at + i, (char *)actual + i * size);
        c->found.nans += equal ? (c->found.nans - nans) * (count - 1) : 0;
    }
}

static bool compare_with_golden(comparison *c, int output, const char *path, tb_error *error) {
    tb_tensor golden = c->outputs[output];
    golden.data = allocate(tensor_bytes(&golden), 1);
    bool was_read = bin_read(path, &golden, error);
    if (was_read)
        compare_run(&c->sink,
                    &(tb_expected){output, 0, 1, tb_elements(&golden), golden.data, NULL});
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
}

bool judge_outputs(const tb_call *call, const tb_tensor *outputs, const criteria *c, int poison,
                   int threads, mismatches *found, tb_error *error) {
    comparison all = {{compare_run}, outputs, .poison = poison};
    for (int i = 0; i < tb_output_count(call); i++) {
        all.tolerances[i] = tolerance_of(c, call, i);
        all.found.elements += tb_elements(&outputs[i]);
    }
    for (; c->golden && c->golden[all.skipped]; all.skipped++)
        if (!compare_with_golden(&all, all.skipped, c->golden[all.skipped], error))
            return false;
    *found = all.found;
    all.found = (mismatches){0};
    if (all.skipped == tb_output_count(call))
        return true;
#pragma omp parallel num_threads(threads) firstprivate(all)
    {
        tb_kind_of(call->op)->reference(call, omp_get_thread_num(), omp_get_num_threads(),
                                        &all.sink);
#pragma omp critical
        merge(found, &all.found);
    }
    return true;
}
