/* The shapes at which only a kernel with its own tiling goes wrong: those of several dimensions,
 * those that fill the UB of every core or get another tiling key, and those that overflow 32 bits.
 */
#include "bench/base/clock.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/trial/own.h"

enum { FILLING = 3000017, MOST_ON_DATA = 1 << 27, NARROWING_SECONDS = 2 };
static const int64_t WRAP = INT64_C(1) << 32;

/* More rows than cores and fewer; rows that are ragged, whole blocks, and longer than a repeat. */
static const extents SHAPES[] = {{2, {2, 1}},    {2, {2, 17}},   {3, {2, 3, 17}}, {2, {50, 33}},
                                 {2, {3, 1999}}, {2, {8, 2048}}, {2, {301, 64}},  {2, {101, 1001}}};

static trial *open_at(const kernel_search *s, workload w, int64_t size) {
    w.shape = (extents){1, {size}};
    return trial_open(&w, s->criteria);
}

static trial_verdict keep_if_wrong(kernel_search *s, trial *t) {
    trial_verdict verdict = t->verdict;
    s->runs += verdict != TRIAL_INFEASIBLE;
    if (verdict == TRIAL_WRONG && s->failing)
        trial_close(s->failing);
    if (verdict == TRIAL_WRONG)
        s->failing = t;
    else
        trial_close(t);
    return verdict;
}

static trial_verdict try_size(kernel_search *s, const workload *w, const configuration *c,
                              int64_t size, probe_kind probe) {
    trial *t = open_at(s, *w, size);
    t->own->probe = probe;
    trial_run(t, c);
    return keep_if_wrong(s, t);
}

/* Doubles up from a size that passed, and then halves the gap while there is time. */
static void narrow(kernel_search *s, int64_t passes) {
    workload w = s->failing->workload;
    configuration c = s->failing->configuration;
    probe_kind probe = s->failing->own->probe ? PROBE_BRIEF : PROBE_NONE;
    double deadline = seconds_now() + NARROWING_SECONDS;
    for (int64_t gap; (gap = s->failing->workload.shape.sizes[0] - passes) > 1;) {
        int64_t size = passes + tb_min(gap / 2, passes);
        if (seconds_now() > deadline)
            return;
        if (try_size(s, &w, &c, size, probe) != TRIAL_WRONG)
            passes = size;
    }
}

/* What the tiling function makes of this size; all zeros if it makes nothing. */
static tb_host_tiling tiling_at(const kernel_search *s, const workload *w, const configuration *c,
                                int64_t size) {
    trial *t = open_at(s, *w, size);
    t->configuration = *c;
    own_tiling tiling;
    bool made = t->exists && retile(t, chip_of(c), &tiling) == TRIAL_SOUND;
    trial_close(t);
    return made ? tiling.result : (tb_host_tiling){0};
}

static void try_other_keys(kernel_search *s, const workload *w, const configuration *c) {
    for (int64_t size = 3 * (int64_t)FILLING; size < MOST_ON_DATA && !s->failing; size *= 3) {
        tb_host_tiling tiling = tiling_at(s, w, c, size);
        if (tiling.cores && !has_key_run(w->op, tiling.key))
            try_size(s, w, c, size, PROBE_NONE);
    }
}

/* The size is such that even the last core's share starts beyond 2^32. It is not 2^32 times a whole
 * number, which wraps to a 0 that the tiling function may well refuse. If that core gets there, so
 * do the others; if not, only following them all can tell why. */
static void try_wrapping(kernel_search *s, const workload *w, const configuration *c) {
    int64_t cores = tiling_at(s, w, c, FILLING).cores;
    int64_t size = WRAP + (cores > 1 ? WRAP / (cores - 1) : 0) + (1 << 24);
    trial *t = open_at(s, *w, size);
    t->own->probe = PROBE_LAST_CORE;
    bool fails_alone = trial_run(t, c) == TRIAL_WRONG;
    bool is_suspect = fails_alone && strcmp(t->diagnostic.fault.name, "deadlock") != 0;
    if (fails_alone) {
        t->own->probe = is_suspect ? PROBE_PATIENT : PROBE_BRIEF;
        trial_run(t, c);
    }
    if (t->own->gave_up && is_suspect)
        tb_fail(&s->doubt,
                "its last core behaves as if a 32-bit offset wraps, and following all cores takes "
                "long; --shape %dM --time-limit 600 does that",
                (int)(size >> 20));
    else if (t->own->gave_up && !s->not_followed++)
        warning("%s was not followed past 2^32 elements, which takes long; --shape %dM tries that",
                w->op->name, (int)(size >> 20));
    keep_if_wrong(s, t);
}

static void search_large_sizes(kernel_search *s, const workload *w, const configuration *c) {
    if (try_size(s, w, c, FILLING, PROBE_NONE) == TRIAL_WRONG) {
        narrow(s, UB_FILLING_BYTES / tb_dtype_size(w->dtype));
        return;
    }
    try_other_keys(s, w, c);
    if (!s->failing)
        try_wrapping(s, w, c);
    if (s->failing)
        narrow(s, FILLING);
}

void search_own_shapes(kernel_search *s, const workload *first, const workload *end) {
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        for (const workload *w = first; w < end && !s->failing; w++) {
            workload shaped = *w;
            shaped.shape = SHAPES[i];
            search_shapes(s, &shaped, &shaped + 1);
        }
    }
    for (const workload *w = first; w < end && s->runs && !s->doubt.message[0]; w++)
        for (size_t i = 0; i < s->configuration_count && !s->failing; i++)
            search_large_sizes(s, w, &s->configurations[i]);
}
