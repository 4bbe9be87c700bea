#include "bench/measure/forecast.h"

#include <math.h>
#include <stdlib.h>

#include "bench/axes/axes.h"
#include "bench/base/units.h"
#include "bench/measure/measure.h"
#include "bench/results/describe.h"
#include "kernels/model/limit.h"

/* Of one thread on an ordinary server. */
static const double CACHE_RATE = 25e9, MEMORY_RATE = 12e9; /* bytes per second */
static const double FLOP_RATE = 60e9;
static const double TILE_S = 30e-9, GATHER_S = 1e-9, REFERENCE_S = 60e-9, SAMPLE_S = 100e-6;
static const double ESTIMATE_S = 20e-6;

static double call_seconds(const batch *b, const entry *e, int threads) {
    bool cached = e->runner.cache == CACHE_WARM && e->point.bytes < cache_capacity();
    double alone =
        (double)e->point.bytes / (cached ? CACHE_RATE : MEMORY_RATE) +
        (double)e->point.flops / FLOP_RATE + (double)e->point.counts.tiles * TILE_S +
        (b->trial->footprint.gathers ? (double)b->trial->footprint.elements * GATHER_S : 0);
    return alone / threads;
}

double expected_seconds(const batch *b) {
    const settings *s = b->settings;
    double round = 0, verifying = 0;
    int runners = 0, most_threads = 1;
    for (const entry *e = b->entries; e < b->entries + b->count; e++) {
        if (!is_timed_itself(e))
            continue;
        int threads = tb_min(e->runner.threads, this_machine()->host.cores);
        double call = call_seconds(b, e, tb_min(threads, e->point.counts.cores_used));
        double warm_up = e->point.bytes > 2 * cache_capacity() ? 0 : call + s->min_time_s / 8;
        round += SAMPLE_S + warm_up + call * fmax(ceil(s->min_time_s / call), 1);
        verifying += 6 * call;
        most_threads = tb_max(most_threads, threads);
        runners++;
    }
    if (!runners)
        return (double)b->count * ESTIMATE_S;
    double sample = round / runners, with_limit = sample * (runners + TB_LIMIT_VARIANTS);
    double rounds = fmin(fmax(b->fill_s / with_limit, s->repetitions), s->max_repetitions);
    int finalists = runners > 1 ? tb_min(runners, FINALISTS) : 0;
    return with_limit * rounds + sample * finalists * s->repetitions + verifying +
           (double)b->trial->footprint.elements * REFERENCE_S / most_threads;
}

bool fits_in_memory(const batch *b, int64_t available, tb_error *error) {
    if (is_stuck(b))
        return tb_fail(error, "%s", b->obstacle.message);
    if (batch_bytes(b) <= available)
        return true;
    char *name = describe_workload(&b->blank);
    tb_fail(error, "%s needs %s of memory, and %s are free; choose a smaller --shape", name,
            show_bytes(batch_bytes(b)).text, show_bytes(available).text);
    free(name);
    return false;
}

bool is_runnable(size_t workloads, const configuration *configurations, size_t count,
                 const settings *s, tb_error *error) {
    if (workloads * count > MAX_POINTS)
        return tb_fail(
            error,
            "%zu workloads of %zu configurations are more than the limit of %d points; give the "
            "axes fewer values",
            workloads, count, MAX_POINTS);
    for (const configuration *c = configurations; c < configurations + count; c++)
        if (s->estimate && !c->job.tiling.target->timing)
            return tb_fail(
                error,
                "--estimate has no cost model for --target %s; name a chip or a platform file",
                c->job.tiling.target->name);
    return s->estimate || has_threads_for(configurations, count, error);
}
