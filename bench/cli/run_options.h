/* The options that `sweep` and `tune` share: the axes, how to measure, and the run file. */
#ifndef BENCH_CLI_RUN_OPTIONS_H
#define BENCH_CLI_RUN_OPTIONS_H

#include "bench/cli/cli.h"
#include "bench/measure/settings.h"

typedef struct {
    axes axes;
    settings settings;
    char *output, *label; /* NULL unless given */
    bool force;
    bool asks_for_timing; /* some flag means something only to a measurement */
} run_options;

/* Adds these options to the command's own. `o` starts as zero but for the axes' defaults. */
void parse_run_arguments(run_options *o, int argc, char **argv, const char *about);

/* Expands the axes. Of a source's workloads, those that do not fit in memory are left out. */
void expand_run(run_options *o);

/* From now on SIGINT and SIGTERM end the program with 128 + N, and leave the run file whole. */
void exit_on_signals(void);

/* A positive time such as "0.5", "2ms" or "3 min", up to a day, into the row's context. */
void take_seconds(const option_row *row, char *text);

#endif
