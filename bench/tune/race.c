#include "bench/tune/race.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/clock.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/compare/winner.h"
#include "bench/measure/measure.h"

enum { FEWEST_FINALISTS = 3, MOST_FINALISTS = 8, CANDIDATES_PER_FINALIST = 40 };
static const double SURVIVING = 0.6;   /* the share that goes on to the next round */
static const double RACING_TIME = 0.6; /* the share of a budget; the final takes the rest */

/* While the field is large, a rough time is enough to tell its slower part. */
enum { FULL_SAMPLES_FIELD = 10 };
static const double SHORTEST_SAMPLE = 0.2; /* as a share of a full one */
static const double HOPELESS = 2;          /* times the leader's time */

static const double WIDEST_TIE = 1.1;

typedef struct {
    entry *entry;
    uint64_t work; /* equal for candidates that would do the very same thing */
    double seconds;
} racer;

typedef struct {
    batch *batch;
    const candidate_set *set;
    const configuration *baselines[BASELINES];
    racer *racers;
    size_t count;
    bool *dropped; /* for each entry, if the batch keeps them all */
    outcome outcome;
} race_state;

static int busy_threads(const entry *e) {
    return e->point.counts.cores_used > 1 ? e->runner.threads : 1;
}

static uint64_t work_of(const entry *e) {
    const configuration *c = e->configuration;
    uint64_t parts[] = {busy_threads(e),
                        e->joins_tiles,
                        c->job.tiling.buffers,
                        c->job.tiling.path,
                        e->runner.job.configuration ? e->runner.job.store : c->job.store,
                        c->pin,
                        (uintptr_t)c->job.isa,
                        e->point.calls ? (uintptr_t)c->job.tiling.policy : 0};
    return hash_bytes(e->plan_hash, parts, sizeof parts);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_work(const void *a, const void *b) {
    const racer *x = a, *y = b;
    return x->work != y->work ? ORDER(x->work, y->work) : ORDER(x->entry, y->entry);
}

static int by_seconds(const void *a, const void *b) {
    const racer *x = a, *y = b;
    return x->seconds != y->seconds ? ORDER(x->seconds, y->seconds) : ORDER(x->entry, y->entry);
}

static void enter_distinct(race_state *l) {
    size_t count = 0;
    l->racers = allocate(l->set->candidates, sizeof *l->racers);
    for (entry *e = l->batch->entries; e < l->batch->entries + l->set->candidates; e++)
        if (e->point.status == STATUS_OK)
            l->racers[count++] = (racer){e, work_of(e), 0};
    qsort(l->racers, count, sizeof *l->racers, by_work);
    for (size_t i = 0; i < count; i++)
        if (!l->count || l->racers[i].work != l->racers[l->count - 1].work)
            l->racers[l->count++] = l->racers[i];
    l->outcome.identical = count - l->count;
    l->outcome.raced = l->count;
}

/* A disturbance only ever adds time, so few samples are judged by their faster part. */
static void rank(race_state *l) {
    for (racer *r = l->racers; r < l->racers + l->count; r++) {
        const runner *timed = &r->entry->runner;
        r->seconds = r->entry->point.estimated ? seconds_of(&r->entry->point)
                     : timed->count && !timed->has_failed
                         ? quantile_of(timed->times, timed->count, 0.25)
                         : INFINITY;
    }
    qsort(l->racers, l->count, sizeof *l->racers, by_seconds);
}

/* Nearer to a baseline: on more cores; then with the policy's own tile, or else a longer one. */
static bool is_nearer(const entry *a, const entry *b) {
    bool a_own = a->configuration->job.tiling.tile_bytes == TB_TILE_AUTO;
    bool b_own = b->configuration->job.tiling.tile_bytes == TB_TILE_AUTO;
    return a->point.cores != b->point.cores ? a->point.cores > b->point.cores
           : a_own != b_own                 ? a_own
                                            : a->point.tile_bytes > b->point.tile_bytes;
}

/* Where a baseline is infeasible, the nearest candidate of its policy stands in. */
static const configuration *feasible_baseline(const race_state *l, const entry *own) {
    if (l->set->is_own)
        return own->configuration;
    const entry *nearest = own, *end = l->batch->entries + l->set->candidates;
    for (const entry *e = l->batch->entries; own->point.status == STATUS_INFEASIBLE && e < end; e++)
        if (e->point.status == STATUS_OK && e->point.policy == own->point.policy &&
            e->point.buffers == own->point.buffers && (nearest == own || is_nearer(e, nearest)))
            nearest = e;
    return nearest->configuration;
}

/* False if time ran out. Racers that fail drop out, as do those that the first round does not
 * reach. */
static bool race_round(race_state *l, double deadline) {
    batch *b = l->batch;
    runner **order = allocate(l->count, sizeof *order);
    for (size_t i = 0; i < l->count; i++)
        order[i] = &l->racers[i].entry->runner;
    shuffle_runners(order, l->count, &b->order);
    bool first = !order[0]->count;
    if (first || b->trial->footprint.in_place)
        batch_prepare(b);
    const settings *full = b->settings;
    settings brief = *full;
    brief.min_time_s *= fmin(fmax(FULL_SAMPLES_FIELD / (double)l->count, SHORTEST_SAMPLE), 1);
    b->settings = &brief;
    size_t timed = 0;
    while (timed < l->count && (!timed || seconds_now() < deadline))
        batch_sample(b, order[timed++]);
    b->settings = full;
    free(order);

    if (first) {
        l->outcome.untried = l->count - timed;
        l->outcome.raced = timed;
    }
    rank(l);
    while (l->count && isinf(l->racers[l->count - 1].seconds))
        l->count--;
    return seconds_now() < deadline;
}

/* A profile's totals need the best of every policy. */
static bool leads_a_policy(const race_state *l, size_t kept, const entry *e) {
    for (size_t i = 0; e->point.calls && i < kept; i++)
        if (l->racers[i].entry->configuration->job.tiling.policy ==
            e->configuration->job.tiling.policy)
            return false;
    return e->point.calls;
}

/* Keeps the first places, and the leader of every team size: what else runs on the machine can
 * favour one size for a while, and the final should have them all side by side. */
static void cut(race_state *l, size_t places) {
    bool seen[TB_MAX_THREADS + 1] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < l->count; i++) {
        int threads = busy_threads(l->racers[i].entry);
        if (i < places || !seen[threads] || leads_a_policy(l, kept, l->racers[i].entry))
            l->racers[kept++] = l->racers[i];
        seen[threads] = true;
    }
    l->count = kept;
}

static size_t count_hopeful(const race_state *l) {
    size_t count = 0;
    while (count < l->count && l->racers[count].seconds <= HOPELESS * l->racers->seconds)
        count++;
    return count;
}

static void eliminate(race_state *l) {
    double now = seconds_now(), deadline = now + RACING_TIME * (l->batch->deadline - now);
    size_t places = l->count;
    size_t finalists = tb_min(
        tb_max(l->set->candidates / CANDIDATES_PER_FINALIST, FEWEST_FINALISTS), MOST_FINALISTS);
    do {
        places = race_round(l, deadline) ? (size_t)(SURVIVING * (double)places) : 0;
        places = tb_min(places, count_hopeful(l));
        cut(l, tb_max(places, finalists));
    } while (places > finalists && l->count);
}

/* Estimates are exact figures of the model, so all that could tie with the best stay. */
static void rank_estimates(race_state *l) {
    rank(l);
    size_t close = 0;
    while (close < l->count &&
           l->racers[close].seconds <= l->racers[0].seconds * (1 + minimum_effect(BASIS_ESTIMATED)))
        close++;
    for (size_t i = close; i < l->count; i++)
        if (leads_a_policy(l, close, l->racers[i].entry))
            l->racers[close++] = l->racers[i];
    l->count = close;
}

static bool is_baseline(const race_state *l, const entry *e) {
    for (int b = 0; b < BASELINES; b++)
        if (e->configuration == l->baselines[b])
            return true;
    return false;
}

static void drop_the_rest(race_state *l) {
    batch *b = l->batch;
    bool *keep = allocate(b->count, sizeof *keep);
    for (size_t i = 0; i < b->count; i++)
        keep[i] = b->entries[i].point.status != STATUS_OK || is_baseline(l, &b->entries[i]);
    for (size_t i = 0; i < l->count; i++)
        keep[l->racers[i].entry - b->entries] = true;
    if (l->set->is_own) {
        for (size_t i = 0; i < b->count; i++)
            keep[i] = !keep[i];
        l->dropped = keep;
        return;
    }
    batch_keep(b, keep);
    free(keep);
}

/* A baseline that is a candidate may still win, even if it dropped out of the race. */
static void read_results(race_state *l) {
    outcome *o = &l->outcome;
    l->count = 0;
    for (entry *e = l->batch->entries; e < l->batch->entries + l->batch->count; e++) {
        for (int b = 0; b < BASELINES; b++)
            if (e->configuration == l->baselines[b])
                o->baselines[b] = &e->point;
        o->wrong += e->point.status == STATUS_WRONG;
        e->point.baseline_only = e->configuration >= l->set->configurations + l->set->candidates;
        if (e->point.baseline_only || (l->dropped && l->dropped[e - l->batch->entries]))
            continue;
        o->infeasible += e->point.status == STATUS_INFEASIBLE;
        if (e->point.status == STATUS_OK)
            l->racers[l->count++] = (racer){.entry = e, .seconds = seconds_of(&e->point)};
    }
    qsort(l->racers, l->count, sizeof *l->racers, by_seconds);
    o->finalists = (point_list){allocate(l->count, sizeof *o->finalists.points), l->count};
    for (size_t i = 0; i < l->count; i++)
        o->finalists.points[i] = &l->racers[i].entry->point;
    o->best = best_point(o->finalists);
}

/* A search has to cross the limits of the memories to find them. */
static void enter(batch *b, const configuration *c) {
    entry *e = batch_add(b, c);
    e->point.as_written = c->for_op && is_as_written(c);
    if (e->point.status != STATUS_WRONG || !c->for_op)
        return;
    const char *last_word = strrchr(b->trial->diagnostic.fault.name, '-');
    if (last_word && !strcmp(last_word, "-overflow"))
        e->point.status = STATUS_INFEASIBLE;
}

/* Nobody claimed that the kernel works on the numbers of cores that we propose. A fault counts only
 * in the source as it is, or if it shows on all of them. */
static void excuse_proposals(race_state *l) {
    entry *all = l->batch->entries, *end = all + l->batch->count;
    for (entry *e = all; l->set->proposes_cores && e < end; e++) {
        for (entry *other = all; e->point.status == STATUS_WRONG && other < end; other++)
            if (!e->point.as_written && is_ok(&other->point) &&
                differ_only_in_cores(l->set, e->configuration, other->configuration))
                e->point.status = STATUS_INFEASIBLE;
    }
}

outcome race(batch *b, const candidate_set *c) {
    race_state l = {.batch = b, .set = c};
    b->searching = true;
    for (size_t i = 0; i < c->count; i++)
        enter(b, &c->configurations[i]);
    batch_confirm_estimates(b);
    excuse_proposals(&l);
    batch_make_jobs(b);
    for (int i = 0; i < BASELINES; i++)
        l.baselines[i] = feasible_baseline(&l, &b->entries[c->baselines[i]]);
    enter_distinct(&l);
    if (b->settings->estimate)
        rank_estimates(&l);
    else if (l.count && !is_stuck(b))
        eliminate(&l);
    drop_the_rest(&l);
    batch_measure(b);
    read_results(&l);
    free(l.dropped);
    free(l.racers);
    return l.outcome;
}

bool is_unbeaten(const outcome *o, const point *finalist) {
    return finalist != o->best && speedup_of(finalist, o->best).verdict != VERDICT_FASTER;
}

bool ties_with_best(const outcome *o, const point *finalist) {
    return is_unbeaten(o, finalist) && seconds_of(finalist) <= WIDEST_TIE * seconds_of(o->best);
}
