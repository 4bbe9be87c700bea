/* Where a kernel's estimated time goes, and what changes to it would gain. */
#ifndef KERNELS_MACHINE_EXPLANATION_H
#define KERNELS_MACHINE_EXPLANATION_H

#include <stddef.h>

#include "kernels/machine/timeline.h"

enum { TB_MOST_LINES = 256, TB_MOST_ADVICE = 8 };

/* A line's calls on one pipe of the slowest core. */
typedef struct {
    tb_site site;
    const char *call; /* the first of them; NULL if it is only scalar code that follows a call */
    tb_pipe pipe;
    int64_t calls;
    double busy_us;
    double wait_us;     /* for which the pipe stood idle before them */
    double critical_us; /* their part of the critical path; all parts add up to the core's time */
    double assumed_us;  /* of that */
} tb_line_time;

typedef struct {
    const char *kind; /* one word */
    char change[256];
    double estimate_us;
    bool assumed; /* most of the gain rests on assumed costs */
} tb_advice;

typedef struct {
    double sampled; /* the share of the slowest core's time that was recorded; the rest is taken to
                       be alike */
    int line_count, advice_count;
    tb_advice advice[TB_MOST_ADVICE];  /* best first */
    tb_line_time lines[TB_MOST_LINES]; /* as they first ran */
} tb_explanation;

/* How much of it is in use, for a copy. */
static inline size_t tb_explanation_bytes(const tb_explanation *e) {
    return (const char *)&e->lines[e->line_count] - (const char *)e;
}

static inline const char *tb_line_call(const tb_line_time *l) {
    return l->call ? l->call : "scalar code";
}

/* What the launch as a whole adds to its record. */
typedef struct {
    const tb_target *target;
    const tb_footprint *moved;
    tb_estimate estimate;
    int cores, most_cores; /* at once: the launch's, and the chip's */
    double balance;        /* the mean time of a core, over the slowest's */
} tb_launch_summary;

/* Leaves it empty if nothing was recorded, or there is no memory. */
void tb_explain(const struct tb_record *record, const tb_launch_summary *launch, tb_explanation *e);

#endif
