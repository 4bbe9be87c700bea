#include "bench/trial/timed.h"

#include "bench/trial/front.h"

trial_verdict trial_prepare_timing(trial *t) {
    t->filled = 0;
    bool ready = pin_team(t->threads, t->pin, found_obstacle(t)) &&
                 trial_prepare(t, &(run){RUN_AS_TIMED, t->front->timed_data, FINITE_POISON});
    t->filled = 0;
    t->preparation++;
    return conclude(t, ready);
}

/* The worker keeps a private copy of the trial's shared ones, until it times others. */
static operands *operands_to_time(trial *t) {
    static operands private;
    static unsigned source;
    operands *o = t->is_isolated ? &private : &t->operands;
    if (t->is_isolated && (!private.base || source != t->operands.shared.serial)) {
        operands_free(&private);
        source = t->operands.shared.serial;
        if (!t->operands.base ||
            !operands_create(&private, &t->call, t->cache, false, found_obstacle(t)))
            return NULL;
    }
    o->call = &t->call;
    if (o->preparation != t->preparation) {
        if (!pin_team(t->threads, t->pin, found_obstacle(t)))
            return NULL;
        operands_copy(o, &t->operands, t->threads);
        o->preparation = t->preparation;
    }
    operands_move(o, o->base);
    return o;
}

static bool release(trial *t, void *unused) {
    (void)unused;
    return !operands_to_time(t);
}

void trial_end_timing(trial *t) {
    if (t->is_isolated && t->preparation && worker_is_used(t->worker))
        trial_call(t, true, (task){"tilebench"}, release);
}

bool trial_call_job(trial *t) {
    return t->front->call(t);
}

typedef struct {
    timed_work timed;
    bool has_job;
} request;

static bool work_here(trial *t, void *state) {
    const request *r = state;
    operands *o = operands_to_time(t);
    if (!o || (r->has_job && t->front->start && !t->front->start(t)))
        return false;
    t->diagnostic.fault.name = NULL;
    bool done = r->timed.work(t, o, r->timed.state);
    if (!done && !t->diagnostic.fault.name)
        *found_obstacle(t) = t->why_not;
    if (t->running)
        tb_job_destroy(t->running);
    t->running = NULL;
    return done && !t->diagnostic.fault.name;
}

trial_verdict trial_time(trial *t, const planned_job *j, timed_work work) {
    task kernel = {.what = "the kernel", .may_spoil = true};
    if (j && !trial_take(t, j, &kernel))
        return conclude(t, false);
    request r = {work, j};
    kernel.state = &r;
    kernel.bytes = sizeof r;
    kernel.seconds = work.threads * (run_seconds_at_most(t) + work.more_seconds);
    if (t->is_isolated)
        r.timed.state = worker_copy(t->worker, work.state, work.bytes);
    bool done = trial_call(t, t->is_isolated, kernel, work_here);
    if (t->is_isolated)
        memcpy(work.state, r.timed.state, work.bytes);
    return conclude(t, done);
}
