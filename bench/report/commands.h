/* The shell commands that measure a sweep, or one of its points, again. Neither names a run file,
 * so each can be run any number of times. */
#ifndef BENCH_REPORT_COMMANDS_H
#define BENCH_REPORT_COMMANDS_H

#include "bench/results/run_file.h"

/* "" if the record has no command. */
const char *sweep_command_text(const run_record *run);

/* The point's fields as flags, and those of its sweep that load operators or set the method. */
const char *point_command_text(const point *p);

#endif
