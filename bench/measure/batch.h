/* A batch is one workload's points, taken from their plans to their samples:
 *
 *     batch_start(&b, &workload, &settings);
 *     for each configuration:  batch_add(&b, &configuration);
 *     batch_measure(&b);       from measure.h, unless the points are estimates
 *     ... b.entries[i].point ...
 *     batch_free(&b); */
#ifndef BENCH_MEASURE_BATCH_H
#define BENCH_MEASURE_BATCH_H

#include "bench/base/pool.h"
#include "bench/measure/rounds.h"
#include "bench/measure/settings.h"
#include "bench/results/group.h"

typedef struct {
    const configuration *configuration;
    point point;
    uint64_t plan_hash; /* of the plan that was checked */
    tb_mnk block;       /* of that plan, if it is a matmul's */
    bool joins_tiles;   /* see tb_may_join_tiles() */
    bool unconfirmed;   /* an estimate of an Ascend C kernel that has not run on data */
    runner runner;
    const runner *timed; /* its own, or that of an identical entry; see batch_find_identical() */
} entry;

static inline entry *entry_of(const point *p) {
    return (entry *)((char *)p - offsetof(entry, point));
}

typedef struct {
    trial *trial;
    const settings *settings;
    point blank; /* the fields that all of its points share; a `reason` if the workload has one */
    entry *entries; /* these move when one is added */
    size_t count;
    size_t recent[256]; /* by plan_hash: 1 + the index of an entry, or 0 */

    generator order;
    pool storage;
    tb_error obstacle; /* what tilebench lacks to go on, so that no point counts; or empty */

    /* For the caller to set, if it wishes. */
    double deadline; /* by seconds_now(): no more than a few rounds start after it */
    double fill_s;   /* rounds go on for this long, if max_repetitions allows */
    bool searching;  /* the cores are ours to vary, so a policy that needs more is not at fault */
    void (*on_progress)(void *listener, double share_done);
    void *listener;
} batch;

static inline bool is_stuck(const batch *b) {
    return *b->obstacle.message;
}

/* The batch borrows its workload, settings and configurations, and must not move. */
void batch_start(batch *b, const workload *w, const settings *s);
void batch_free(batch *b);

/* Makes it a run's batch of this number, before any point is added. It borrows the record. */
void batch_join(batch *b, const json_t *run, int64_t number);

/* A point with only the fields that name it. It lasts as long as the batch. */
point batch_point(batch *b, const configuration *c);

/* Makes the plan, checks it and counts it. The point is then infeasible, wrong or, so far, ok. With
 * settings.estimate it also has the cost model's figures, and is complete. */
entry *batch_add(batch *b, const configuration *c);

/* Gives the point the verdict of the batch's trial, which was not TRIAL_SOUND. */
void batch_reject(batch *b, entry *e);

/* A large kernel is estimated from its addresses. This runs the best such point on data, and the
 * next if it is wrong, so that none is recommended unjudged. */
void batch_confirm_estimates(batch *b);

/* Sets `timed` for every ok point, so that identical ones share their samples. That holds until an
 * entry is added, dropped or rejected. */
void batch_find_identical(batch *b);

static inline bool is_timed_itself(const entry *e) {
    return is_measured(&e->point) && e->timed == &e->runner;
}

/* The memory that measuring would take; 0 if no point is ok. */
int64_t batch_bytes(const batch *b);

/* Gives each ok point its job, unless it has one. False if no point is left to run. */
bool batch_make_jobs(batch *b);

/* Fills the operands for timing. */
void batch_prepare(batch *b);

/* Adds a sample to the runner; or else rejects its points. */
void batch_sample(batch *b, runner *r);

/* A user's kernel may have stopped working while it was timed, so it is judged once more. */
void batch_verify_timed(batch *b);

/* Keeps only the entries whose `keep` is true. */
void batch_keep(batch *b, const bool *keep);

/* All of its points. The caller frees the list's `points`. */
point_list batch_points(const batch *b);

#endif
