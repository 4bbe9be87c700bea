/* Progress on standard error: a bar on a terminal, and a plain line now and then elsewhere. */
#ifndef BENCH_MEASURE_PROGRESS_H
#define BENCH_MEASURE_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

/* Work is in any unit. */
typedef struct {
    size_t step, steps;
    double total, done, current; /* work: in all steps, in those finished, in this one */
    double started, shown;
    char name[64];
    bool terminal;
} progress;

progress progress_start(size_t steps, double total);

/* Ends the last step and begins the next. */
void progress_step(progress *p, const char *name, double work);

/* Takes a progress, and the share of its current step that is done. */
void progress_update(void *listener, double share);

/* Clears the bar, before other output. */
void progress_clear(const progress *p);

#endif
