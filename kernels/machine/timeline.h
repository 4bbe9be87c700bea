/* A core's pipes. Each runs its calls in order, and beside the others. Only signals pass from
 * one to another, and they carry both what is known to have finished and when it did. So the same
 * clocks find races and estimate a kernel's time on a chip. */
#ifndef KERNELS_MACHINE_TIMELINE_H
#define KERNELS_MACHINE_TIMELINE_H

#include <string.h>

#include "kernels/machine/costs.h"
#include "kernels/machine/diagnostic.h"

struct tb_record;

/* One call, in estimated nanoseconds from its core's start. */
typedef struct {
    int core;
    tb_pipe pipe;
    const char *name;
    tb_site site;
    int64_t bytes;
    double begin_ns, end_ns;
    int cube_core; /* 1 + its number among Cube cores, which follow the vector cores; or 0 */
} tb_pipe_span;

typedef struct tb_span_sink {
    void (*add)(struct tb_span_sink *self, const tb_pipe_span *span);
} tb_span_sink;

/* A call's number for each pipe. The last is spare, so that they fill whole vectors. */
enum { TB_CLOCKS = TB_PIPE_COUNT + 1 };
typedef int32_t tb_clocks[TB_CLOCKS];

typedef struct {
    tb_clocks done; /* the last call of each pipe that has finished by then */
    int32_t event;  /* in a log, the one that raised it; in a replay, the one that set its time */
    double ns;
} tb_signal;

typedef struct {
    const tb_target *target; /* without `timing`, no time passes */
    tb_span_sink *sink;
    int core;
    double cycle_ns;
    tb_clocks issued;
    tb_signal next[TB_PIPE_COUNT]; /* what each pipe's next call comes after */
    double busy_ns[TB_PIPE_COUNT];
    double overhead_ns[TB_PIPE_COUNT]; /* of that; see tb_duration */
    double drained_ns[TB_PIPE_COUNT];  /* idle at barriers of all pipes */
    double synced_ns;                  /* waiting for other cores */
    double served_ns;                  /* of that, for its Cube core to carry out a job */
    int64_t copies[2];                 /* out and in, so far */
    uint16_t contended[2];             /* a bit for each of the first of those */
    struct tb_log *log;                /* NULL unless it is recorded */
} tb_timeline;

/* Calls are numbered on from the timeline's last core, all of whose calls have finished. */
void tb_timeline_begin(tb_timeline *t, const tb_target *target, int core, tb_span_sink *sink);

/* These record what the inline functions below do. */
int32_t tb_log_raise(const tb_timeline *t, tb_pipe pipe);
void tb_log_wait(const tb_timeline *t, tb_pipe pipe, const tb_signal *signal);

/* The later of two signals. `into` may be the first. */
static inline void tb_join(tb_signal *into, const tb_signal *a, const tb_signal *b) {
#pragma omp simd
    for (int pipe = 0; pipe < TB_CLOCKS; pipe++)
        into->done[pipe] = a->done[pipe] > b->done[pipe] ? a->done[pipe] : b->done[pipe];
    const tb_signal *later = b->ns > a->ns ? b : a;
    into->event = later->event;
    into->ns = later->ns;
}

/* The signal rises when the pipe's calls so far have finished. That of all pipes stands for an
 * order that the chip may or may not keep, and takes no time. */
static inline void tb_raise(const tb_timeline *t, tb_pipe pipe, tb_signal *signal) {
    if (pipe == TB_ALL_PIPES) {
        *signal = (tb_signal){.event = t->next[TB_PIPE_S].event};
        memcpy(signal->done, t->issued, sizeof signal->done);
    } else {
        tb_join(signal, &t->next[pipe], &t->next[TB_PIPE_S]);
        signal->done[pipe] = t->issued[pipe];
        signal->ns += TB_SIGNAL_CYCLES * t->cycle_ns;
    }
    if (t->log)
        signal->event = tb_log_raise(t, pipe);
}

static inline void tb_wait_for(tb_timeline *t, tb_pipe pipe, const tb_signal *signal) {
    pipe = pipe == TB_ALL_PIPES ? TB_PIPE_S : pipe;
    if (t->log)
        tb_log_wait(t, pipe, signal);
    tb_join(&t->next[pipe], &t->next[pipe], signal);
}

/* Starts a call on a pipe, and returns its number. */
static inline int32_t tb_issue(tb_timeline *t, tb_pipe pipe) {
    tb_join(&t->next[pipe], &t->next[pipe], &t->next[TB_PIPE_S]);
    return ++t->issued[pipe];
}

/* tb_raise(), for a signal that has no place of its own. */
tb_signal tb_signal_after(const tb_timeline *t, tb_pipe pipe);
/* Holds the scalar unit, and so every later call, until the pipe has finished. */
void tb_await(tb_timeline *t, tb_pipe pipe);
void tb_pipe_barrier(tb_timeline *t, tb_pipe pipe);
/* Holds every pipe until another core's signal. */
void tb_wait_until(tb_timeline *t, double ns);

/* Gives a call its time. The span comes with its pipe, name, site and bytes. */
void tb_spend(tb_timeline *t, tb_pipe_span *span, const tb_cost *cost);
/* The same for the kernel's own code between two calls, which has no span. */
void tb_run_scalar_code(tb_timeline *t, int64_t basic_blocks);

/* When the last pipe finishes. */
double tb_timeline_end(const tb_timeline *t);

/* Adds a block that runs so many times after those in `sum`, which starts as zeros. */
void tb_timeline_append(tb_timeline *sum, const tb_timeline *block, double times);

/* For a kernel on `cores` cores, of which this one is the slowest. Of the footprint, only
 * the bytes read and written count. */
tb_estimate tb_timeline_estimate(const tb_timeline *t, int cores, const tb_footprint *footprint);

#endif
