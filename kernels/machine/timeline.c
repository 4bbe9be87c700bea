#include "kernels/machine/timeline.h"

#include "kernels/machine/record.h"
#include "tiling/timing.h"

static double later(double a, double b) {
    return a > b ? a : b;
}

static tb_pipe_event *logged(const tb_timeline *t, tb_pipe_event_kind kind, tb_pipe pipe) {
    return t->log ? tb_log_event(t->log, kind, pipe) : NULL;
}

static void log_other_core(const tb_timeline *t, tb_pipe pipe, double ns) {
    tb_pipe_event *e = logged(t, TB_OTHER_CORE_EVENT, pipe);
    if (e)
        e->delay_ns = (float)(ns - tb_timeline_end(t));
}

void tb_timeline_begin(tb_timeline *t, const tb_target *target, int core, tb_span_sink *sink) {
    t->log = NULL;
    tb_signal start = tb_signal_after(t, TB_ALL_PIPES);
    *t = (tb_timeline){target, sink, core, .cycle_ns = target->timing ? 1000.0 / target->mhz : 0};
    start.event = 0;
    memcpy(t->issued, start.done, sizeof start.done);
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        t->next[pipe] = start;
}

int32_t tb_log_raise(const tb_timeline *t, tb_pipe pipe) {
    return logged(t, TB_RAISE_EVENT, pipe) ? t->log->count : 0;
}

void tb_log_wait(const tb_timeline *t, tb_pipe pipe, const tb_signal *signal) {
    tb_pipe_event *e;
    if (!signal->event && signal->ns > 0)
        log_other_core(t, pipe, signal->ns);
    else if ((e = logged(t, TB_WAIT_EVENT, pipe)))
        e->number = signal->event;
}

tb_signal tb_signal_after(const tb_timeline *t, tb_pipe pipe) {
    tb_signal signal;
    tb_raise(t, pipe, &signal);
    return signal;
}

void tb_await(tb_timeline *t, tb_pipe pipe) {
    tb_signal finished = tb_signal_after(t, pipe);
    tb_wait_for(t, TB_PIPE_S, &finished);
}

double tb_timeline_end(const tb_timeline *t) {
    double end = 0;
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        end = later(end, t->next[pipe].ns);
    return end;
}

/* Each call pays for its own start, so a barrier of one pipe takes no more time. */
void tb_pipe_barrier(tb_timeline *t, tb_pipe pipe) {
    logged(t, TB_BARRIER_EVENT, pipe);
    if (pipe != TB_ALL_PIPES) {
        t->next[pipe].done[pipe] = t->issued[pipe];
        return;
    }
    tb_signal all = tb_signal_after(t, pipe);
    all.ns = tb_timeline_end(t) + TB_SIGNAL_CYCLES * t->cycle_ns;
    for (int each = 0; each < TB_PIPE_COUNT; each++) {
        t->drained_ns[each] += all.ns - t->next[each].ns;
        t->next[each] = all;
    }
}

void tb_wait_until(tb_timeline *t, double ns) {
    /* The news goes out to memory, and comes back in. */
    const tb_timing *timing = t->target->timing;
    double before = t->next[TB_PIPE_S].ns;
    double after =
        later(before, ns) + (timing ? timing->out->latency_ns + timing->in->latency_ns : 0);
    t->synced_ns += after - before;
    log_other_core(t, TB_PIPE_S, after);
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        t->next[pipe].ns = after;
}

static void occupy(tb_timeline *t, tb_pipe_event_kind kind, tb_pipe pipe, const tb_cost *cost) {
    tb_duration d = tb_duration_of(t->target, pipe, cost);
    t->next[pipe].ns += d.ns;
    t->busy_ns[pipe] += d.ns;
    t->overhead_ns[pipe] += d.overhead_ns;
    tb_pipe_event *e = logged(t, kind, pipe);
    if (e) {
        e->number = t->issued[pipe];
        e->cost = *cost;
    }
}

void tb_spend(tb_timeline *t, tb_pipe_span *span, const tb_cost *cost) {
    if (!t->target->timing)
        return;
    span->core = t->core;
    span->begin_ns = t->next[span->pipe].ns;
    occupy(t, TB_CALL_EVENT, span->pipe, cost);
    span->end_ns = t->next[span->pipe].ns;
    if (t->sink)
        t->sink->add(t->sink, span);
}

void tb_run_scalar_code(tb_timeline *t, int64_t basic_blocks) {
    float cycles = (float)(TB_BASIC_BLOCK_CYCLES * basic_blocks);
    if (t->target->timing)
        occupy(t, TB_CODE_EVENT, TB_PIPE_S, &(tb_cost){.cycles = cycles, .assumed = true});
}

void tb_timeline_append(tb_timeline *sum, const tb_timeline *block, double times) {
    sum->target = block->target;
    sum->next[TB_PIPE_S].ns += times * tb_timeline_end(block);
    sum->synced_ns += times * block->synced_ns;
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++) {
        sum->busy_ns[pipe] += times * block->busy_ns[pipe];
        sum->overhead_ns[pipe] += times * block->overhead_ns[pipe];
        sum->drained_ns[pipe] += times * block->drained_ns[pipe];
    }
}

/* What holds a core up, where the cost model's own words would mislead; else NULL. Only a replay
 * can tell why pipes wait for each other. */
static const char *own_bottleneck(const tb_timeline *t, int cores) {
    int all = t->busy_ns[TB_PIPE_M] > 0 ? tb_cube_cores(t->target) : t->target->cores;
    tb_pipe busiest = TB_PIPE_S;
    for (tb_pipe pipe = TB_PIPE_S; pipe < TB_PIPE_COUNT; pipe++)
        busiest = t->busy_ns[pipe] > t->busy_ns[busiest] ? pipe : busiest;
    double busy = t->busy_ns[busiest], idle = tb_timeline_end(t) - busy;
    if (idle > busy / 3 && t->synced_ns > idle / 2)
        return "waiting for other cores";
    if (idle > busy / 3 && later(t->drained_ns[busiest], t->drained_ns[TB_PIPE_MTE2]) > idle / 2)
        return TB_IN_CORE("pipes that stand idle at barriers of all pipes", cores, all);
    if (idle > busy / 3 && busiest != TB_PIPE_S)
        return TB_IN_CORE("pipes that wait for each other", cores, all);
    switch (tb_pipes[busiest].work) {
    case TB_SCALAR_WORK: return TB_IN_CORE("scalar work on the slowest core", cores, all);
    case TB_LOAD_WORK: return TB_IN_CORE("loads to L0 on the slowest core", cores, all);
    case TB_CUBE_WORK: return TB_IN_CORE("the Cube of the slowest core", cores, all);
    case TB_VECTOR_WORK:
        return t->overhead_ns[busiest] > busy / 2
                   ? TB_IN_CORE("the start-up of short vector calls", cores, all)
                   : NULL;
    default: return NULL;
    }
}

tb_estimate tb_timeline_estimate(const tb_timeline *t, int cores, const tb_footprint *footprint) {
    const double *busy = t->busy_ns;
    tb_pipe out = busy[TB_PIPE_FIX] > busy[TB_PIPE_MTE3] ? TB_PIPE_FIX : TB_PIPE_MTE3;
    tb_pipe copy = busy[TB_PIPE_MTE2] >= busy[out] ? TB_PIPE_MTE2 : out;
    tb_estimate core = {.copy_in_us = busy[TB_PIPE_MTE2] * 1e-3,
                        .vector_us = busy[TB_PIPE_V] * 1e-3,
                        .copy_out_us = busy[out] * 1e-3,
                        .load_us = busy[TB_PIPE_MTE1] * 1e-3,
                        .cube_us = busy[TB_PIPE_M] * 1e-3,
                        .core_us = tb_timeline_end(t) * 1e-3};
    tb_target chip = *t->target;
    chip.cores = core.cube_us > 0 ? tb_cube_cores(&chip) : chip.cores;
    tb_estimate e = tb_core_estimate(footprint, &chip, cores, core, t->overhead_ns[copy] * 1e-3);
    if (tb_is_core_bound(&e) && own_bottleneck(t, cores))
        e.bottleneck = own_bottleneck(t, cores);
    return e;
}
