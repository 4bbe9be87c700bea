#include "bench/measure/rounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/base/statistics.h"
#include "bench/base/system.h"
#include "bench/measure/probe.h"
#include "bench/measure/roof.h"
#include "bench/measure/timer.h"
#include "bench/results/point.h"
#include "bench/trial/timed.h"
#include "kernels/model/limit.h"

static const double NOISY_ERROR = 0.03;  /* of a median, as a share of it */
static const double CROWDED_SHARE = 0.1; /* of the threads' time, spent waiting for a CPU */

/* One sample, which is taken wholly in the process that runs the job. */
typedef struct {
    runner runner;
    double min_time_s;
    trial *trial;
    operands *operands;
    bool has_failed;
    double seconds, probe;
    tb_team team;
} sample;

static void call_once(void *argument) {
    sample *s = argument;
    if (s->runner.cache == CACHE_COLD)
        operands_rotate(s->operands);
    if (s->runner.job.configuration)
        s->has_failed = s->has_failed || !trial_call_job(s->trial);
    else if (s->runner.variant == ARITHMETIC_LOOP)
        s->runner.work = run_arithmetic_loop(s->operands->call, s->runner.threads);
    else
        tb_limit_run(s->operands->call, s->runner.threads, s->runner.variant);
}

/* The runner before may have left the data anywhere: streaming stores drive it out, and another
 * split leaves it in the wrong core's cache. No call can warm data that far outgrows the caches. */
static void warm_up(sample *s) {
    if (s->operands->copy_bytes > 2 * cache_capacity())
        return;
    for (int64_t call = 0; call <= s->runner.calls / 8; call++)
        call_once(s);
}

/* Raises the number of calls until they fill the time. Later samples keep that number, and one
 * that comes out a little short still counts: dropping those would drop the fastest. */
static double time_filled(sample *s, int64_t *calls, double min_time_s) {
    double enough = *calls ? min_time_s / 2 : min_time_s;
    for (*calls = tb_max(*calls, 1);;) {
        double seconds = time_calls(call_once, s, *calls);
        if (seconds < 0 || s->has_failed)
            return -1;
        bool filled = seconds > 0 && seconds * (double)*calls >= enough;
        *calls = tb_max(*calls + !filled, (int64_t)ceil(min_time_s / fmax(seconds, 1e-9)));
        if (filled)
            return seconds;
    }
}

static double team_kept_waiting(int threads) {
    double seconds = 0;
#pragma omp parallel num_threads(threads) reduction(+ : seconds)
    seconds += seconds_kept_waiting();
    return seconds;
}

static bool take_sample(trial *t, operands *o, void *state) {
    sample *s = state;
    runner *r = &s->runner;
    s->trial = t;
    s->operands = o;
    const tb_team *team = pin_team(r->threads, r->pin, &t->why_not);
    if (!team)
        return false;
    s->team = *team;
    double start = seconds_now(), waited = team_kept_waiting(r->threads);
    double probe_before = probe_cores(r->threads);
    warm_up(s);
    s->seconds = time_filled(s, &r->calls, s->min_time_s);
    s->probe = (probe_before + probe_cores(r->threads)) / 2;
    r->waited_s += team_kept_waiting(r->threads) - waited;
    r->busy_s += (seconds_now() - start) * r->threads;
    return s->seconds >= 0 ||
           tb_fail(&t->why_not,
                   "Google Benchmark did not time the calls; unset the BENCHMARK_* variables");
}

trial_verdict time_sample(runner *r, trial *t, double min_time_s) {
    sample s = {*r, min_time_s};
    const timed_work work = {take_sample, &s, sizeof s, r->threads, 100 * min_time_s};
    if (trial_time(t, r->job.configuration ? &r->job : NULL, work) != TRIAL_SOUND)
        return t->verdict;
    *r = s.runner;
    if (!r->cpus)
        r->cpus = allocate(r->threads, sizeof *r->cpus);
    memcpy(r->cpus, s.team.cpus, r->threads * sizeof *r->cpus);
    if (r->pin != TB_PIN_NONE && !s.team.pinned)
        r->flags |= FLAG_UNPINNED;
    r->times = grow(r->times, r->count, sizeof *r->times);
    r->probes = grow(r->probes, r->count, sizeof *r->probes);
    r->times[r->count] = s.seconds;
    r->probes[r->count++] = s.probe;
    return TRIAL_SOUND;
}

void shuffle_runners(runner **runners, size_t count, generator *order) {
    for (size_t i = 1; i < count; i++) {
        size_t other = random_between(order, 0, (int64_t)i);
        runner *moved = runners[i];
        runners[i] = runners[other];
        runners[other] = moved;
    }
}

bool is_noisy(const runner *r) {
    estimate typical = log_ratio(r->times, NULL, r->count);
    return typical.freedom > 0 && typical.error > NOISY_ERROR;
}

unsigned runner_flags(const runner *r) {
    unsigned flags = r->flags | (is_noisy(r) ? FLAG_NOISY : 0);
    if (r->threads > this_machine()->host.cores || r->waited_s > CROWDED_SHARE * r->busy_s)
        flags |= FLAG_OVERSUBSCRIBED;
    for (int t = 0; t < r->threads; t++)
        if (frequency_scales(r->cpus[t]))
            return flags | FLAG_FREQUENCY_SCALING;
    return flags;
}

void runner_reset(runner *r) {
    free(r->times);
    free(r->probes);
    free(r->cpus);
    *r = (runner){r->job, r->variant, r->threads, r->pin, r->cache, r->has_failed};
}
