#include "bench/tune/analysis.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/sources/profile/workloads.h"
#include "tiling/cost.h"
#include "tiling/policies.h"
#include "tiling/timing.h"

const char STREAM[] = "stream";

static const double CLOSE = 1.25; /* what the model and repeats of one kernel leave open */

static bool find_best_tiling(const tb_footprint *f, const tb_target *target, group_advice *a) {
    tb_share shares[TB_MAX_SHARES];
    a->estimate_us = INFINITY;
    for (int buffers = 2; buffers > 0; buffers--) {
        tb_tiling tiling = {target, &tb_policy_auto, .cores = target->cores, .buffers = buffers};
        tb_plan plan = {.shares = shares};
        tb_error why_not;
        if (!tb_plan_make(f, &tiling, &plan, &why_not))
            continue;
        tb_estimate e = tb_plan_estimate(f, &tiling, &plan);
        if (e.total_us >= a->estimate_us)
            continue;
        tb_counts counts = tb_plan_count(f, &tiling, &plan);
        a->estimate_us = e.total_us;
        a->warm_us = e.warm_us;
        a->flushed_us = e.flushed_us;
        a->cores = plan.cores;
        a->buffers = buffers;
        a->split = counts.split;
        a->tile_bytes = (int)counts.tile_bytes;
    }
    return isfinite(a->estimate_us);
}

static int cores_at_work(const kernel_group *g, const tb_target *target) {
    return g->cores ? (int)tb_min(g->cores, target->cores) : target->cores;
}

static const char *model(const kernel_group *g, const tb_target *target, group_advice *a) {
    pool storage = {0};
    workload w;
    tb_footprint f;
    bool has_op = group_workload(g, &storage, &w, &f) && find_best_tiling(&f, target, a);
    pool_free(&storage);
    if (has_op)
        return w.op->name;
    if (!stream_footprint(g, &f))
        return NULL;
    f.vector_steps = measured_steps(g, &f, cores_at_work(g, target), target->mhz);
    return find_best_tiling(&f, target, a) ? STREAM : NULL;
}

static const profiled_tensor *largest_tensor(tensor_list list, const profiled_tensor *so_far) {
    for (int i = 0; i < list.count; i++)
        if (!so_far || list.items[i].elements > so_far->elements)
            so_far = &list.items[i];
    return so_far;
}

/* The length of rows that do not fill whole blocks, in the largest tensor; or 0. */
static int64_t ragged_row_bytes(const kernel_group *g, const tb_target *target) {
    const profiled_tensor *t = largest_tensor(g->outputs, largest_tensor(g->inputs, NULL));
    if (!t || t->rank < 2 || t->sizes[t->rank - 1] == t->elements)
        return 0;
    int64_t bytes = t->sizes[t->rank - 1] * t->bits / 8;
    return bytes % target->block_bytes ? bytes : 0;
}

static slowness reason_for(const group_advice *a, const tb_target *target) {
    const kernel_group *g = a->group;
    const tb_timing *timing = target->timing;
    if (!g->has_shapes)
        return SLOW_UNKNOWN;
    int cores = cores_at_work(g, target);
    double launch = timing->launch_us + timing->core_launch_us * (cores - 1);
    double streaming = (double)(g->read + g->written) / timing->sustained_gbps / 1000;
    double bytes = (double)(g->read + g->written), at_limit = timing->launch_us + streaming;
    bool wants_cores = a->op
                           ? 3 * cores < 2 * a->cores && g->median_us > CLOSE * a->estimate_us
                           : 2 * cores < target->cores && bytes > (double)target->ub_bytes * cores;
    if (wants_cores && 2 * launch < g->median_us)
        return SLOW_FEW_CORES;
    if (2 * launch >= g->median_us && launch > streaming)
        return SLOW_LAUNCH;
    if (g->median_us < a->limit_us)
        return NOT_SLOW_WARM;
    if (g->median_us <= CLOSE * at_limit)
        return NOT_SLOW_AT_LIMIT;
    bool by_vector = 2 * g->pipe_us[PIPE_VECTOR] > g->median_us,
         by_scalar = 5 * g->pipe_us[PIPE_SCALAR] > 2 * g->median_us;
    if (by_vector || by_scalar)
        return g->pipe_us[PIPE_VECTOR] > g->pipe_us[PIPE_SCALAR] ? SLOW_VECTOR_WORK
                                                                 : SLOW_SCALAR_WORK;
    if (ragged_row_bytes(g, target))
        return SLOW_UNALIGNED;
    return 3 * launch > g->median_us || g->median_us < 5 * timing->launch_us ? SLOW_LAUNCH
                                                                             : SLOW_COPIES;
}

const char *reason_name(slowness reason) {
    static const char *const names[] = {
        [SLOW_UNKNOWN] = "no_shapes",       [SLOW_FEW_CORES] = "too_few_cores",
        [SLOW_LAUNCH] = "launch",           [NOT_SLOW_WARM] = "warm",
        [NOT_SLOW_AT_LIMIT] = "at_limit",   [SLOW_UNALIGNED] = "unaligned_rows",
        [SLOW_VECTOR_WORK] = "vector_work", [SLOW_SCALAR_WORK] = "scalar_work",
        [SLOW_COPIES] = "copies",
    };
    return names[reason];
}

const char *pipe_name(profiled_pipe pipe) {
    static const char *const names[PIPE_COUNT] = {"vector", "scalar", "mte2", "mte3"};
    return names[pipe];
}

static char *pipes_text(const kernel_group *g) {
    char *text = NULL;
    for (profiled_pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        if (g->pipe_us[pipe] > 0)
            append_text(&text, ", ", "%s %s", pipe_name(pipe), show_us(g->pipe_us[pipe]).text);
    return text ? text : format_text("no shapes were recorded");
}

char *slowness_text(const group_advice *a, const tb_target *target) {
    const kernel_group *g = a->group;
    int cores = cores_at_work(g, target);
    double copies_us = fmax(g->pipe_us[PIPE_COPY_IN], g->pipe_us[PIPE_COPY_OUT]);
    switch (a->reason) {
    case SLOW_FEW_CORES: return format_text("too few cores: %d of %d", cores, target->cores);
    case SLOW_LAUNCH:
        return a->op && 2 * a->cores <= cores
                   ? format_text("launch cost: it starts %d cores, and needs %d", cores, a->cores)
                   : format_text("launch cost: too little work; fuse it");
    case NOT_SLOW_WARM:
        return format_text("past the memory limit: %s",
                           g->read + g->written < 2 * target->shared_cache_bytes
                               ? "its operands are warm in the L2"
                               : "not all of its bytes reach memory");
    case NOT_SLOW_AT_LIMIT: return format_text("already at the limit that the memory sustains");
    case SLOW_UNALIGNED:
        return format_text("unaligned rows: %" PRId64 " B is no multiple of %d",
                           ragged_row_bytes(g, target), target->block_bytes);
    case SLOW_VECTOR_WORK:
        return format_text("vector work takes %.0f%% of it",
                           100 * g->pipe_us[PIPE_VECTOR] / g->median_us);
    case SLOW_SCALAR_WORK:
        return format_text("scalar work takes %.0f%% of it",
                           100 * g->pipe_us[PIPE_SCALAR] / g->median_us);
    case SLOW_COPIES:
        if (2 * copies_us > g->median_us)
            return format_text("copies %s take %.0f%% of it; they are short or scattered",
                               copies_us == g->pipe_us[PIPE_COPY_IN] ? "in" : "out",
                               100 * copies_us / g->median_us);
        return format_text(g->pipe_us[PIPE_VECTOR] + g->pipe_us[PIPE_SCALAR] > 0
                               ? "its copies are short or scattered, or wait for other work"
                               : "its copies or its arithmetic; no pipe times tell which");
    default: return pipes_text(g);
    }
}

char *best_tiling_text(const group_advice *a) {
    if (!a->op)
        return format_text("%s", "");
    char *text = format_text("%d core%s, %d x %s", a->cores, plural(a->cores), a->buffers,
                             show_bytes(a->tile_bytes).text);
    if (a->split > 1)
        append_text(&text, ", ", "split %d", a->split);
    return text;
}

/* Groups that nothing models come last. The profile's own order is by time. */
static int most_promising_first(const void *a, const void *b) {
    const group_advice *x = a, *y = b;
    if (!x->op != !y->op)
        return x->op ? -1 : 1;
    if (x->gain_us != y->gain_us)
        return x->gain_us < y->gain_us ? 1 : -1;
    return x->group->rank - y->group->rank;
}

void analyse_profile(analysis *a, profile p, const tb_target *target) {
    *a = (analysis){.profile = p};
    a->target = target ? chip_for(&a->profile, target) : guess_chip(&a->profile, &a->guessed_from);
    for (size_t i = 0; i < a->profile.count; i++)
        a->has_pipe_times |= a->profile.groups[i]->pipe_us[PIPE_VECTOR] > 0;
    a->groups = allocate(a->profile.count, sizeof *a->groups);
#pragma omp parallel for schedule(dynamic, 64) if (a->profile.count > 1000)
    for (size_t i = 0; i < a->profile.count; i++) {
        const kernel_group *g = a->profile.groups[i];
        group_advice *v = &a->groups[i];
        v->group = g;
        v->limit_us = (double)(g->read + g->written) / a->target->timing->memory_gbps / 1000;
        if ((v->op = model(g, a->target, v)))
            v->gain_us = fmax(g->median_us - v->estimate_us, 0) * (double)g->calls;
        v->reason = reason_for(v, a->target);
        /* So close to the limit, a gain cannot be told from the model's error. */
        v->gain_us = v->reason == NOT_SLOW_AT_LIMIT ? 0 : fmin(v->gain_us, g->total_us);
    }
    for (const group_advice *v = a->groups; v < a->groups + a->profile.count; v++) {
        if (v->op)
            *(v->op == STREAM ? &a->streamed_us : &a->operator_us) += v->group->total_us;
        a->modelled += v->op != NULL;
        a->gain_us += v->gain_us;
    }
    qsort(a->groups, a->profile.count, sizeof *a->groups, most_promising_first);
    a->step = survey_step(&a->profile, a->target);
    a->chains = find_chains(&a->profile, a->target);
}

void analysis_free(analysis *a) {
    profile_free(&a->profile);
    free(a->guessed_from);
    free(a->groups);
    step_free(&a->step);
    free(a->chains.items);
}
