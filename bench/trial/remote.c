/* Takes a trial to the worker. Its twin there has copies of all that it points to. */
#include <string.h>

#include "bench/trial/front.h"
#include "tiling/policies.h"
#include "tiling/timing.h"

/* Each process has its own registries, so their members go by name. */
typedef struct {
    trial *twin;
    const char *op, *policy;
    trial_work *work;
    void *state;
    bool succeeded;
} request;

static const tb_target *copy_target(worker *w, const tb_target *original) {
    tb_target *target = worker_copy(w, original, sizeof *target);
    tb_timing *timing = target ? worker_copy(w, target->timing, sizeof *timing) : NULL;
    if (timing) {
        WORKER_COPY(w, timing->in, 1);
        WORKER_COPY(w, timing->out, 1);
    }
    if (target) {
        target->name = worker_text(w, target->name);
        target->timing = timing;
    }
    return target;
}

/* Only the shares that are in use. A policy may have left any count. */
static void copy_plan(trial *to, const trial *from) {
    const tb_plan *plan = &from->plan;
    size_t bytes = tb_min(tb_max(plan->cores, 0), TB_MAX_CORES) * sizeof *plan->shares;
    to->plan = *plan;
    to->plan.shares = memcpy(to->shares, from->shares, bytes);
    tb_plan_set_rank(&to->plan, tb_plan_rank(plan), TB_MAX_CORES);
    for (int side = 1; side < tb_plan_rank(plan); side++)
        memcpy(tb_plan_side(&to->plan, side), tb_plan_side(plan, side), bytes);
}

static trial *make_twin(worker *w, const trial *t) {
    trial *twin = memcpy(worker_room(w, sizeof *t), t, offsetof(trial, shares));
    WORKER_COPY(w, twin->call.op, 1);
    WORKER_COPY(w, twin->call.inputs, t->call.input_count);
    WORKER_COPY(w, twin->call.more_outs, t->call.more_count);
    WORKER_COPY(w, twin->operands.offsets, t->operands.count);
    twin->operands.call = &twin->call;
    twin->launch = worker_copy(w, t->launch, t->launch_bytes);
    twin->watcher = worker_copy(w, t->watcher, t->watcher_bytes);
    twin->configuration.job.tiling.target = copy_target(w, t->configuration.job.tiling.target);
    copy_plan(twin, t);
    int count = 0;
    while (t->criteria.golden && t->criteria.golden[count])
        count++;
    const char **golden = worker_copy(w, t->criteria.golden, (count + 1) * sizeof *golden);
    while (count--)
        golden[count] = worker_text(w, golden[count]);
    twin->criteria.golden = golden;
    return twin;
}

static void serve_twin(void *state, void *entry) {
    request *r = state;
    trial *t = r->twin;
    t->call.op = r->op ? tb_op_find(r->op) : t->call.op;
    t->configuration.job.tiling.policy = r->policy ? tb_policy_find(r->policy) : NULL;
    t->entry = entry;
    t->diagnostic = (tb_diagnostic){0};
    if (t->operands.base)
        operands_move(&t->operands, worker_address(t->worker, t->operands.base));
    r->succeeded = r->work(t, r->state);
    worker_keep_texts(t->worker, &t->diagnostic);
}

static void serve_here(void *state, void *entry) {
    (void)entry;
    request *r = state;
    r->succeeded = r->work(r->twin, r->state);
}

static bool call(trial *t, task about, trial_work *work, bool plans) {
    worker *w = t->worker;
    request r = {t, .work = work, .state = about.state};
    void *state = about.state;
    size_t bytes = about.bytes;
    about.run = serve_here;
    about.state = &r;
    about.bytes = sizeof r;
    if (is_in_worker(w))
        return worker_run(w, &about, &t->diagnostic) && r.succeeded;

    const tb_policy *policy = t->configuration.job.tiling.policy;
    r.twin = make_twin(w, t);
    r.op = tb_op_find(t->call.op->name) == t->call.op ? worker_text(w, t->call.op->name) : NULL;
    r.policy = policy ? worker_text(w, policy->name) : NULL;
    r.state = worker_copy(w, state, bytes);
    about.run = serve_twin;
    about.memory = t->operands.shared;
    if (!worker_run(w, &about, &t->diagnostic))
        return false;
    if (bytes)
        memcpy(state, r.state, bytes);
    if (r.twin->diagnostic.fault.name)
        t->diagnostic = r.twin->diagnostic;
    if (plans) {
        t->why_not = r.twin->why_not;
        copy_plan(t, r.twin);
    }
    return r.succeeded;
}

bool trial_call(trial *t, bool is_users, task about, trial_work *work) {
    return is_users ? call(t, about, work, false) : work(t, about.state);
}

bool trial_call_for_plan(trial *t, task about, trial_work *work) {
    return call(t, about, work, true);
}

typedef struct {
    void (*work)(void *state);
    void *state;
} bulk;

static void serve_bulk(void *state, void *unused) {
    (void)unused;
    const bulk *b = state;
    b->work(b->state);
}

bool trial_in_worker(void (*work)(void *state), void *state, size_t bytes) {
    worker *w = main_worker();
    worker_stop(w); /* so that the next knows all that the state points to */
    bulk b = {work, worker_copy(w, state, bytes)};
    bool ended =
        worker_run(w, &(task){"the search", serve_bulk, &b, sizeof b}, &(tb_diagnostic){0});
    if (ended)
        memcpy(state, b.state, bytes);
    worker_stop(w); /* it goes on after a policy's crash */
    return ended;
}
