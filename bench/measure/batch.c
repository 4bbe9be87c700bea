#include "bench/measure/batch.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/compare/winner.h"
#include "bench/results/identity.h"
#include "bench/results/shares.h"
#include "bench/trial/timed.h"
#include "tiling/cost.h"
#include "tiling/matmul/matmul.h"

void batch_start(batch *b, const workload *w, const settings *s) {
    *b = (batch){trial_open(w, s->criteria), s, .blank.estimated = s->estimate,
                 .order.seed = s->criteria.seed, .deadline = INFINITY};
    b->trial->pins = true;
    if (s->estimate && b->trial->tiling) {
        b->trial->estimates = true;
        b->trial->explanation = allocate(1, sizeof *b->trial->explanation);
    }
    point_set_workload(&b->blank, w, &b->storage);
    b->blank.bytes = b->trial->footprint.bytes_read + b->trial->footprint.bytes_written;
    b->blank.flops = tb_flops(&b->trial->footprint);
}

void batch_join(batch *b, const json_t *run, int64_t number) {
    b->blank.run = json_string_value(json_object_get(run, "id"));
    b->blank.host = json_string_value(json_object_get(json_object_get(run, "machine"), "host"));
    b->blank.batch = number;
    b->order.seed += number;
}

void batch_free(batch *b) {
    for (size_t i = 0; i < b->count; i++)
        runner_reset(&b->entries[i].runner);
    free(b->entries);
    trial_close(b->trial);
    pool_free(&b->storage);
}

point batch_point(batch *b, const configuration *c) {
    point p = b->blank;
    point_set_configuration(&p, c, &b->storage);
    return p;
}

void batch_reject(batch *b, entry *e) {
    trial *t = b->trial;
    if (b->searching && t->verdict == TRIAL_FAULTY && t->plan.excess) {
        t->verdict = TRIAL_INFEASIBLE;
        t->why_not = t->faults->detail;
    }
    if (t->verdict == TRIAL_UNABLE && !is_stuck(b))
        b->obstacle = t->why_not;
    char *reason = trial_reason(t, "; ");
    e->runner.has_failed = true;
    e->point.status = t->verdict == TRIAL_INFEASIBLE ? STATUS_INFEASIBLE : STATUS_WRONG;
    e->point.reason = pool_text(&b->storage, reason);
    free(reason);
}

static int by_critical_time(const void *a, const void *b) {
    double x = ((const line_time *)a)->critical_us, y = ((const line_time *)b)->critical_us;
    return (x < y) - (x > y);
}

static void keep_explanation(point *p, const tb_explanation *e, pool *storage) {
    enum { KEPT_LINES = 8 };
    line_time all[TB_MOST_LINES];
    for (int i = 0; i < e->line_count; i++) {
        const tb_line_time *l = &e->lines[i];
        all[i] = (line_time){l->site.file, tb_line_call(l), tb_pipes[l->pipe].name, l->site.line,
                             l->busy_us,   l->wait_us,      l->critical_us};
    }
    qsort(all, e->line_count, sizeof *all, by_critical_time);
    int count = (int)tb_min(e->line_count, KEPT_LINES);
    line_time *kept = pool_allocate(storage, count, sizeof *kept);
    p->lines = (line_times){memcpy(kept, all, count * sizeof *kept), count};
    p->advice = pool_text(storage, e->advice_count ? e->advice->change : "");
    p->advice_estimate_us = e->advice_count ? e->advice->estimate_us : 0;
}

static void count_plan(batch *b, entry *e) {
    trial *t = b->trial;
    e->point.counts = trial_counts(t);
    if (b->settings->estimate && trial_make_estimate(t) != TRIAL_SOUND) {
        batch_reject(b, e);
    } else if (b->settings->estimate) {
        tb_estimate cost = trial_estimate(t);
        e->point.estimate_us = cost.total_us;
        e->point.estimate_warm_us = cost.warm_us;
        e->point.estimate_flushed_us = cost.flushed_us;
        e->point.calibrated = cost.calibrated;
        e->point.bottleneck = cost.bottleneck;
        if (t->explanation)
            keep_explanation(&e->point, t->explanation, &b->storage);
    }
}

/* Policies often agree, and counting a plan takes far longer than making it. */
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
    e->point.estimate_warm_us = known->point.estimate_warm_us;
    e->point.estimate_flushed_us = known->point.estimate_flushed_us;
    e->point.lines = known->point.lines;
    e->point.advice = known->point.advice;
    e->point.advice_estimate_us = known->point.advice_estimate_us;
    e->point.calibrated = known->point.calibrated;
    e->point.bottleneck = known->point.bottleneck;
    return true;
}

static const char *shares_text(batch *b, const tb_share *shares, int count) {
    char *text = write_shares(shares, count);
    const char *kept = pool_text(&b->storage, text);
    free(text);
    return kept;
}

static void describe_plan(batch *b, entry *e) {
    const tb_plan *plan = &b->trial->plan;
    char id[17];
    snprintf(id, sizeof id, "%016" PRIx64, e->plan_hash + e->joins_tiles);
    e->point.plan_id = pool_text(&b->storage, id);
    if (tb_plan_rank(plan) == TB_MATMUL_RANK) {
        e->block = tb_plan_block(plan);
        point_set_matmul_plan(&e->point, plan, &b->storage);
        return;
    }
    e->point.shares = shares_text(b, plan->shares, plan->cores);
    if (plan->columns)
        e->point.column_shares =
            shares_text(b, plan->columns, tb_min(e->point.counts.split, plan->cores));
}

static void plan_entry(batch *b, entry *e) {
    if (trial_plan(b->trial, e->configuration) != TRIAL_SOUND) {
        batch_reject(b, e);
        return;
    }
    e->plan_hash = plan_hash(&b->trial->plan);
    e->joins_tiles = tb_may_join_tiles(&b->trial->footprint, &e->configuration->job.tiling);
    size_t *recent = &b->recent[(e->plan_hash + e->point.buffers) % COUNT_OF(b->recent)];
    if (!recall_plan(b, e, *recent))
        count_plan(b, e);
    *recent = b->count;
    e->unconfirmed = b->settings->estimate && b->trial->on_addresses;
    e->point.uncompared = b->settings->estimate && !is_fully_compared(b->trial);
    describe_plan(b, e);
    e->point.tile_bytes = e->point.counts.tile_bytes;
}

entry *batch_add(batch *b, const configuration *c) {
    b->entries = grow(b->entries, b->count, sizeof *b->entries);
    entry *e = &b->entries[b->count++];
    *e = (entry){c, batch_point(b, c),
                 .runner = {.threads = c->job.threads, .pin = c->pin, .cache = c->cache}};
    plan_entry(b, e);
    if (is_measured(&e->point) && c->cache == CACHE_COLD)
        b->trial->cache = CACHE_COLD;
    return e;
}

void batch_confirm_estimates(batch *b) {
    bool any = false;
    for (size_t i = 0; i < b->count; i++)
        any |= b->entries[i].unconfirmed;
    if (!any)
        return;
    point_list all = batch_points(b);
    grouping rivals = group_points(all, rival_fields());
    for (const point_list *g = rivals.groups; g < rivals.groups + rivals.count; g++) {
        for (const point *best; (best = best_point(*g)) && entry_of(best)->unconfirmed;) {
            entry *e = entry_of(best);
            e->unconfirmed = false;
            if (trial_confirm(b->trial, e->configuration) != TRIAL_SOUND)
                batch_reject(b, e);
        }
    }
    grouping_free(&rivals);
    free(all.points);
}

void batch_find_identical(batch *b) {
    point_list all = batch_points(b), measured = filter_points(all, is_measured);
    grouping same = group_points(measured, execution_fields());
    for (const point_list *g = same.groups; g < same.groups + same.count; g++) {
        for (size_t i = 0; i < g->count; i++) {
            bool shared = !b->settings->time_identical && are_identical(*g->points, g->points[i]);
            entry_of(g->points[i])->timed = &entry_of(g->points[shared ? 0 : i])->runner;
        }
    }
    grouping_free(&same);
    free(measured.points);
    free(all.points);
}

int64_t batch_bytes(const batch *b) {
    for (size_t i = 0; i < b->count; i++)
        if (is_measured(&b->entries[i].point))
            return trial_bytes(b->trial);
    return 0;
}

static bool make_job(batch *b, entry *e) {
    planned_job *job = &e->runner.job;
    if (!job->configuration &&
        trial_job(b->trial, e->configuration, e->plan_hash, job) != TRIAL_SOUND)
        batch_reject(b, e);
    else
        e->point.store = axis_word_for(AXIS_STORE, job->store);
    return is_measured(&e->point);
}

bool batch_make_jobs(batch *b) {
    if (!batch_bytes(b))
        return false;
    trial *t = b->trial;
    int threads = 0;
    for (entry *e = b->entries; e < b->entries + b->count; e++) {
        if (is_measured(&e->point) && make_job(b, e) && e->runner.threads > threads) {
            t->threads = threads = e->runner.threads;
            t->pin = e->runner.pin;
        }
    }
    return threads && !is_stuck(b);
}

/* Without a job to blame, a failure is every point's. */
static void reject_timed(batch *b, const runner *r) {
    for (entry *e = b->entries; e < b->entries + b->count; e++)
        if (is_measured(&e->point) &&
            (!r || !r->job.configuration || is_stuck(b) || e->timed == r || &e->runner == r))
            batch_reject(b, e);
}

void batch_prepare(batch *b) {
    if (!is_stuck(b) && trial_prepare_timing(b->trial) != TRIAL_SOUND)
        reject_timed(b, NULL);
}

void batch_sample(batch *b, runner *r) {
    if (r->has_failed || is_stuck(b) ||
        time_sample(r, b->trial, b->settings->min_time_s) == TRIAL_SOUND)
        return;
    r->has_failed = true;
    reject_timed(b, r);
}

void batch_verify_timed(batch *b) {
    for (entry *e = b->entries; b->trial->is_isolated && e < b->entries + b->count; e++)
        if (!is_stuck(b) && is_timed_itself(e) &&
            trial_pass(b->trial, &e->runner.job, 0) != TRIAL_SOUND)
            reject_timed(b, &e->runner);
}

void batch_keep(batch *b, const bool *keep) {
    size_t kept = 0;
    for (size_t i = 0; i < b->count; i++) {
        if (keep[i])
            b->entries[kept++] = b->entries[i];
        else
            runner_reset(&b->entries[i].runner);
    }
    b->count = kept;
}

point_list batch_points(const batch *b) {
    point_list list = {allocate(b->count, sizeof *list.points), b->count};
    for (size_t i = 0; i < b->count; i++)
        list.points[i] = &b->entries[i].point;
    return list;
}
