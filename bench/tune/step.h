/* A profile as a whole: its time by kind and by type of kernel, and its matmuls' rooflines. */
#ifndef BENCH_TUNE_STEP_H
#define BENCH_TUNE_STEP_H

#include "bench/sources/profile/profile.h"

typedef struct {
    const char *type; /* NULL for all of a kind */
    kernel_kind kind;
    int64_t calls;
    double total_us;
} time_share;

typedef struct {
    const kernel_group *group;
    double cube_us, memory_us; /* a call at each peak; the roofline is the longer */
    const kernel_group *rival; /* of equal work and clearly faster, if there is one */
    double gain_us;            /* over all calls, at the rival's speed */
} profiled_matmul;

/* Each list has the longest total first. */
typedef struct {
    time_share kinds[KERNEL_KINDS], *types;
    profiled_matmul *matmuls;
    size_t type_count, matmul_count;
    double total_us;
    double span_us, idle_us; /* from first start to last end, in each file; 0 without start times */
} step_survey;

step_survey survey_step(const profile *p, const tb_target *chip);
void step_free(step_survey *s);

#endif
