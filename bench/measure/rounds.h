/* Interleaved rounds. In a round every runner gives one sample, in a new random order, so that
 * whatever the machine does meanwhile falls on all of them alike. */
#ifndef BENCH_MEASURE_ROUNDS_H
#define BENCH_MEASURE_ROUNDS_H

#include "bench/base/random.h"
#include "bench/trial/trial.h"

enum { ARITHMETIC_LOOP = -1 }; /* a variant beside those of the limit loop; see roof.h */

/* A job or a limit loop, and what timing it has shown. */
typedef struct {
    planned_job job; /* without a configuration for a limit loop */
    int variant;     /* of the limit loop */
    int threads;
    tb_pin pin;
    cache_state cache;
    bool has_failed; /* and is timed no more */

    double *times;  /* seconds per call, one for each round */
    double *probes; /* the core probe around each of them */
    int count;
    unsigned flags;
    int64_t calls; /* in a sample */
    int *cpus;     /* of each thread */
    double work;   /* of one call of the arithmetic loop */
    double busy_s, waited_s;
} runner;

/* Adds one sample of calls that fill `min_time_s`, unless the verdict is another than sound. */
trial_verdict time_sample(runner *r, trial *t, double min_time_s);

void shuffle_runners(runner **runners, size_t count, generator *order);

/* Whether the samples leave their median in doubt by more than a few percent. */
bool is_noisy(const runner *r);

/* The FLAG_* warnings that its samples have earned. */
unsigned runner_flags(const runner *r);

/* Forgets the samples. The runner may then be timed afresh, or dropped. */
void runner_reset(runner *r);

#endif
