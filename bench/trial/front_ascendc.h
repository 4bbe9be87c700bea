/* What the files of the front for Ascend C share. */
#ifndef BENCH_TRIAL_FRONT_ASCENDC_H
#define BENCH_TRIAL_FRONT_ASCENDC_H

#include "bench/sources/ascendc/launch.h"
#include "bench/trial/front.h"

typedef struct {
    ascendc_tiling tiling;
    call_launch launch;
    launch_outcome outcome; /* of the latest checked launch */
    tb_counts counts;
    /* The earliest outputs that were right stand in for a missing reference. */
    void *first[TB_MAX_OUTPUTS];
    char *first_flags;
    bool tried_as_written; /* without --set and --tiling */
} project_state;

static inline project_state *state_of(const trial *t) {
    return t->state;
}

/* front_ascendc.c */
tb_host_chip chip_of(const trial *t);
/* Asks the tiling function, as if on this chip. */
trial_verdict tile_for(trial *t, tb_host_chip chip);
/* With a `sought` element, the outcome also blames the call behind it. */
bool launch_seeking(trial *t, const run *r, const mismatch *sought);

/* wrong_outputs.c */
void explain_wrong_element(trial *t, const run *r);
void explain_raw_write(trial *t, int operand, int64_t offset);
void suggest_output_shape(trial *t);

/* further_runs.c */
bool passes_further_runs(trial *t);
void forget_first(trial *t);

#endif
