#include "bench/measure/batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/sources/plugins/crash.h"
#include "tiling/check.h"
#include "tiling/cost.h"

void batch_start(batch *b, const workload *w, const settings *s) {
    *b = (batch){.workload = w, .settings = s, .order = {.seed = s->seed}, .deadline = INFINITY};
    char *attrs = workload_attrs(w);
    b->blank = (point){
        .op = w->op->name,
        .dtype = tb_dtype_name(w->dtype),
        .layout = axis_word_for(AXIS_LAYOUT, w->layout),
        .rank = w->shape.rank,
        .inputs = w->inputs,
        .dim = w->dim,
        .attrs = pool_text(&b->storage, attrs),
        .estimated = s->estimate,
    };
    free(attrs);
    memcpy(b->blank.shape, w->shape.sizes, sizeof b->blank.shape);

    tb_error why_not;
    if (!workload_call(w, &b->call, &why_not)) {
        b->blank.status = STATUS_INFEASIBLE;
        b->blank.reason = pool_text(&b->storage, why_not.message);
        return;
    }
    tb_call_footprint(&b->call, &b->footprint);
    b->blank.bytes = b->footprint.bytes_read + b->footprint.bytes_written;
}

void batch_join(batch *b, const json_t *run, int64_t number) {
    b->blank.run = json_string_value(json_object_get(run, "id"));
    b->blank.host = json_string_value(json_object_get(json_object_get(run, "machine"), "host"));
    b->blank.batch = number;
    b->order.seed += number;
}

void batch_blame(const batch *b, const entry *e, const char *activity) {
    crash_blame(activity, b->workload, e ? e->configuration : NULL);
}

static void entry_free(entry *e) {
    runner_reset(&e->runner);
    if (e->runner.job)
        tb_job_destroy((tb_job *)e->runner.job);
}

void batch_free(batch *b) {
    for (size_t i = 0; i < b->count; i++)
        entry_free(&b->entries[i]);
    free(b->entries);
    operands_free(&b->operands);
    call_free(&b->call);
    pool_free(&b->storage);
}

point batch_point(const batch *b, const configuration *c) {
    const tb_tiling *tiling = &c->job.tiling;
    point p = b->blank;
    p.target = tiling->target->name;
    p.ub = tiling->target->ub_bytes;
    p.policy = tiling->policy->name;
    p.tile_bytes = tb_max(tiling->tile_bytes, 0);
    p.tile = p.tile_bytes ? c->tile_digits : axis_word_for(AXIS_TILE, tiling->tile_bytes);
    p.cores = tiling->cores;
    p.threads = c->job.threads;
    p.buffers = tiling->buffers;
    p.path = axis_word_for(AXIS_PATH, c->job.tiling.path);
    p.store = p.store_choice = axis_word_for(AXIS_STORE, c->job.store);
    p.cache = axis_word_for(AXIS_CACHE, c->cache);
    p.pin = axis_word_for(AXIS_PIN, c->pin);
    p.isa = c->job.isa->name;
    return p;
}

void batch_reject(batch *b, entry *e, point_status status, const char *reason) {
    e->point.status = status;
    e->point.reason = pool_text(&b->storage, reason);
}

static void assess_plan(batch *b, entry *e, const tb_plan *plan) {
    const tb_tiling *tiling = &e->configuration->job.tiling;
    tb_fault fault;
    if (!tb_plan_check(&b->footprint, tiling->target, tiling->buffers, plan, &fault)) {
        tb_error error;
        tb_fail(&error, "faulty plan, %s: %s", fault.name, fault.detail.message);
        batch_reject(b, e, STATUS_WRONG, error.message);
        return;
    }
    e->point.counts = tb_plan_count(&b->footprint, tiling, plan);
    if (b->settings->estimate) {
        tb_estimate cost = tb_plan_estimate(&b->footprint, tiling, plan);
        e->point.estimate_us = cost.total_us;
        e->point.calibrated = cost.calibrated;
        e->point.bottleneck = cost.bottleneck;
    }
}

/* Policies often agree, and assessing a plan takes far longer than making it. */
static bool recall_plan(const batch *b, entry *e, size_t recent) {
    if (!recent || recent >= b->count)
        return false;
    const entry *known = &b->entries[recent - 1];
    const tb_tiling *x = &known->configuration->job.tiling, *y = &e->configuration->job.tiling;
    if (known->plan_hash != e->plan_hash || known->point.status != STATUS_OK ||
        x->target != y->target || x->cores != y->cores || x->buffers != y->buffers)
        return false;
    e->point.counts = known->point.counts;
    e->point.estimate_us = known->point.estimate_us;
    e->point.calibrated = known->point.calibrated;
    e->point.bottleneck = known->point.bottleneck;
    return true;
}

static void plan_entry(batch *b, entry *e) {
    tb_share shares[TB_MAX_CORES];
    tb_plan plan = {.shares = shares};
    tb_error why_not;
    if (!tb_plan_make(&b->footprint, &e->configuration->job.tiling, &plan, &why_not)) {
        batch_reject(b, e, STATUS_INFEASIBLE, why_not.message);
        return;
    }
    uint64_t kind = 2 * e->point.buffers + plan.dynamic;
    e->plan_hash = hash_bytes(kind, shares, plan.cores * sizeof *shares);
    size_t *recent = &b->recent[e->plan_hash % COUNT_OF(b->recent)];
    if (!recall_plan(b, e, *recent))
        assess_plan(b, e, &plan);
    *recent = b->count;
    if (e->point.status == STATUS_OK)
        e->point.tile_bytes = e->point.counts.tile_bytes;
}

entry *batch_add(batch *b, const configuration *c) {
    b->entries = grow(b->entries, b->count, sizeof *b->entries);
    entry *e = &b->entries[b->count++];
    *e = (entry){c, batch_point(b, c),
                 .runner = {.threads = c->job.threads,
                            .pin = c->pin,
                            .cache = c->cache,
                            .workload = b->workload,
                            .configuration = c}};
    batch_blame(b, e, "planning");
    if (e->point.status == STATUS_OK)
        plan_entry(b, e);
    batch_blame(b, NULL, NULL);
    return e;
}

static cache_state coldest(const batch *b) {
    for (size_t i = 0; i < b->count; i++)
        if (is_measured(&b->entries[i].point) && b->entries[i].runner.cache == CACHE_COLD)
            return CACHE_COLD;
    return CACHE_WARM;
}

int64_t batch_bytes(const batch *b) {
    for (size_t i = 0; i < b->count; i++)
        if (is_measured(&b->entries[i].point))
            return operands_bytes(&b->call, coldest(b));
    return 0;
}

static bool equip_entry(batch *b, entry *e) {
    tb_error why_not;
    if (!e->runner.job)
        e->runner.job = tb_job_create(&b->call, &e->configuration->job, &why_not);
    if (e->runner.job)
        e->point.store = axis_word_for(AXIS_STORE, tb_job_store(e->runner.job));
    else
        batch_reject(b, e, STATUS_INFEASIBLE, why_not.message);
    return e->runner.job;
}

bool batch_equip(batch *b) {
    if (!batch_bytes(b))
        return false;
    if (!b->operands.call)
        operands_create(&b->operands, &b->call, coldest(b), b->settings->seed);
    b->threads = 0;
    for (entry *e = b->entries; e < b->entries + b->count; e++) {
        if (is_measured(&e->point) && equip_entry(b, e) && e->runner.threads > b->threads) {
            b->threads = e->runner.threads;
            b->pin = e->runner.pin;
        }
    }
    return b->threads > 0;
}

void batch_prepare(batch *b) {
    pin_team(b->threads, b->pin);
    operands_prepare(&b->operands, b->threads);
}

void batch_keep(batch *b, const bool *keep) {
    size_t kept = 0;
    for (size_t i = 0; i < b->count; i++) {
        if (keep[i])
            b->entries[kept++] = b->entries[i];
        else
            entry_free(&b->entries[i]);
    }
    b->count = kept;
}

point_list batch_points(const batch *b) {
    point_list list = {allocate(b->count, sizeof *list.points), b->count};
    for (size_t i = 0; i < b->count; i++)
        list.points[i] = &b->entries[i].point;
    return list;
}
