#include "kernels/machine/timeline.h"

#include <string.h>

#include "tiling/timing.h"

/* Two signals and one vector call make up the handover that was fitted to a published timing. How
 * it divides among them is assumed, as is the scalar access. */
enum { SIGNAL_CYCLES = 40, CALL_CYCLES = 20, SCALAR_CYCLES = 10 };

static double later(double a, double b) {
    return a > b ? a : b;
}

#define PIPE(name, title, work, overtakes) {#name, title, TB_##work##_WORK, overtakes},
const tb_pipe_info tb_pipes[TB_PIPE_COUNT] = {TB_PIPES(PIPE)};

void tb_timeline_begin(tb_timeline *t, const tb_target *target, int core, tb_span_sink *sink) {
    tb_signal start = tb_signal_after(t, TB_ALL_PIPES);
    *t = (tb_timeline){target, sink, core, .cycle_ns = target->timing ? 1000.0 / target->mhz : 0};
    memcpy(t->issued, start.done, sizeof start.done);
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        t->next[pipe] = start;
}

static void join(tb_signal *into, const tb_signal *other) {
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        into->done[pipe] = (int32_t)tb_max(into->done[pipe], other->done[pipe]);
    into->ns = later(into->ns, other->ns);
}

tb_signal tb_signal_after(const tb_timeline *t, tb_pipe pipe) {
    bool all = pipe == TB_ALL_PIPES;
    const tb_signal *issuer = &t->next[TB_PIPE_S], *own = &t->next[all ? TB_PIPE_S : pipe];
    tb_signal signal = {.ns = all ? 0 : later(issuer->ns, own->ns) + SIGNAL_CYCLES * t->cycle_ns};
#pragma omp simd
    for (int p = 0; p < TB_PIPE_COUNT; p++) {
        int32_t known = issuer->done[p] > own->done[p] ? issuer->done[p] : own->done[p];
        int32_t issued = t->issued[p];
        signal.done[p] = (all | (p == (int)pipe)) ? issued : known;
    }
    return signal;
}

void tb_wait_for(tb_timeline *t, tb_pipe pipe, const tb_signal *signal) {
    join(&t->next[pipe == TB_ALL_PIPES ? TB_PIPE_S : pipe], signal);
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

void tb_pipe_barrier(tb_timeline *t, tb_pipe pipe) {
    if (pipe != TB_ALL_PIPES) {
        t->next[pipe].done[pipe] = t->issued[pipe];
        t->next[pipe].ns += CALL_CYCLES * t->cycle_ns;
        return;
    }
    tb_signal all = tb_signal_after(t, pipe);
    all.ns = tb_timeline_end(t) + SIGNAL_CYCLES * t->cycle_ns;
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
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        t->next[pipe].ns = after;
}

int32_t tb_issue(tb_timeline *t, tb_pipe pipe) {
    join(&t->next[pipe], &t->next[TB_PIPE_S]);
    return ++t->issued[pipe];
}

typedef struct {
    int64_t bytes;
    double fixed_ns, ns;
} cost;

static cost cost_of(const tb_timeline *t, tb_work work, const tb_region *r, int cycles) {
    const tb_timing *timing = t->target->timing;
    if (work == TB_SCALAR_WORK) {
        bool far = r->memory == TB_GM && !r->cached;
        return (cost){r->bytes, 0, far ? timing->in->latency_ns : SCALAR_CYCLES * t->cycle_ns};
    }
    if (work == TB_VECTOR_WORK) {
        int64_t repeats = r->bursts * tb_ceil_div(r->bytes, TB_AC_REPEAT);
        return (cost){repeats * TB_AC_REPEAT, CALL_CYCLES * t->cycle_ns,
                      (double)(CALL_CYCLES + repeats * cycles) * t->cycle_ns};
    }
    const tb_dma *dma = work == TB_COPY_IN_WORK ? timing->in : timing->out;
    int64_t bytes = r->bursts * tb_round_up(r->bytes, TB_AC_BLOCK);
    int64_t starts = r->at | (r->bursts > 1 && r->stride != r->bytes ? r->stride : 0);
    double penalty = starts % t->target->burst_bytes ? 1 + timing->unaligned_cost : 1;
    return (cost){bytes, penalty * dma->latency_ns, penalty * tb_copies_ns(dma, 1, (double)bytes)};
}

void tb_spend(tb_timeline *t, tb_pipe_span *span, const tb_region *access, int cycles) {
    if (!t->target->timing)
        return;
    cost c = cost_of(t, tb_pipes[span->pipe].work, access, cycles);
    span->core = t->core;
    span->bytes = c.bytes;
    span->begin_ns = t->next[span->pipe].ns;
    span->end_ns = t->next[span->pipe].ns += c.ns;
    t->busy_ns[span->pipe] += c.ns;
    t->fixed_ns[span->pipe] += c.fixed_ns;
    if (t->sink)
        t->sink->add(t->sink, span);
}

void tb_timeline_append(tb_timeline *sum, const tb_timeline *block, double times) {
    sum->target = block->target;
    sum->next[TB_PIPE_S].ns += times * tb_timeline_end(block);
    sum->synced_ns += times * block->synced_ns;
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++) {
        sum->busy_ns[pipe] += times * block->busy_ns[pipe];
        sum->fixed_ns[pipe] += times * block->fixed_ns[pipe];
        sum->drained_ns[pipe] += times * block->drained_ns[pipe];
    }
}

/* What holds a core up, where the cost model's own words would mislead; else NULL. */
static const char *own_bottleneck(const tb_timeline *t) {
    tb_pipe busiest = TB_PIPE_S;
    for (tb_pipe pipe = TB_PIPE_S; pipe < TB_PIPE_COUNT; pipe++)
        busiest = t->busy_ns[pipe] > t->busy_ns[busiest] ? pipe : busiest;
    double busy = t->busy_ns[busiest], idle = tb_timeline_end(t) - busy;
    if (idle > busy / 3) {
        if (t->synced_ns > idle / 2)
            return "waiting for other cores";
        if (t->drained_ns[busiest] > idle / 2)
            return "barriers of all pipes, which keep copies and vector work from overlapping";
        if (busiest != TB_PIPE_S)
            return "pipes that wait for each other: too few buffers or tiles to overlap them";
    }
    if (busiest == TB_PIPE_S)
        return "scalar access, an element at a time, on the slowest core";
    return busiest == TB_PIPE_V && t->fixed_ns[busiest] > busy / 2
               ? "the start-up of short vector calls on the slowest core"
               : NULL;
}

tb_estimate tb_timeline_estimate(const tb_timeline *t, int cores, const tb_footprint *footprint) {
    const double *busy = t->busy_ns;
    tb_pipe copy = busy[TB_PIPE_MTE2] >= busy[TB_PIPE_MTE3] ? TB_PIPE_MTE2 : TB_PIPE_MTE3;
    tb_estimate core = {.copy_in_us = busy[TB_PIPE_MTE2] * 1e-3,
                        .vector_us = busy[TB_PIPE_V] * 1e-3,
                        .copy_out_us = busy[TB_PIPE_MTE3] * 1e-3,
                        .core_us = tb_timeline_end(t) * 1e-3};
    tb_estimate e = tb_core_estimate(footprint, t->target, cores, core, t->fixed_ns[copy] * 1e-3);
    if (e.core_us > later(e.launch_us, e.memory_us) && own_bottleneck(t))
        e.bottleneck = own_bottleneck(t);
    return e;
}
