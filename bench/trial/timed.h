/* Runs a trial's jobs for a stopwatch, in the process where their code runs. The operands are
 * private to that process and lie on huge pages. */
#ifndef BENCH_TRIAL_TIMED_H
#define BENCH_TRIAL_TIMED_H

#include "bench/trial/trial.h"

/* Fills the operands for timing. */
trial_verdict trial_prepare_timing(trial *t);

typedef struct {
    /* Gets a trial whose job trial_call_job() runs. False with the reason in its `why_not`. */
    bool (*work)(trial *t, operands *o, void *state);
    void *state; /* copied there and back */
    size_t bytes;
    int threads;
    double more_seconds; /* that each thread may take, beyond one call's */
} timed_work;

/* `j` is NULL for work that runs no job. */
trial_verdict trial_time(trial *t, const planned_job *j, timed_work work);

/* Within such work. A failure becomes the verdict. */
bool trial_call_job(trial *t);

#endif
