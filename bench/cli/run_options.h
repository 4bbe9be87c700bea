/* The options that `sweep` and `tune` share: the axes, how to measure, and the run file. */
#ifndef BENCH_CLI_RUN_OPTIONS_H
#define BENCH_CLI_RUN_OPTIONS_H

#include <argp.h>

#include "bench/axes/axes.h"
#include "bench/measure/settings.h"

typedef struct {
    axes axes;
    settings settings;
    const char *output, *label; /* NULL unless given */
    bool force;
} run_options;

/* A child parser, whose input is a run_options that is zero but for the axes' defaults. */
extern const struct argp run_argp;

/* Expands the axes. Of a source's workloads, those that do not fit in memory are left out. */
void expand_run(run_options *o);

/* From now on SIGINT and SIGTERM end the program with 128 + N, and leave the run file whole. */
void exit_on_signals(void);

/* A positive time such as "0.5", "2ms" or "3 min", up to a day; or the end of the program. */
double seconds_option(const char *flag, const char *text);

#endif
