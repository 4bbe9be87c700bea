/* What several commands ask of their arguments. Each ends the program on bad ones. */
#ifndef BENCH_CLI_OPTIONS_H
#define BENCH_CLI_OPTIONS_H

#include <argp.h>

#include "bench/axes/axes.h"
#include "bench/results/run_file.h"
#include "bench/trial/judge.h"

/* --rtol, --atol and --checked. Its input is a `criteria` that starts as USUAL_CRITERIA. */
extern const struct argp criteria_argp;

/* The flags that repeat these criteria's tolerance, and the plug-ins. The caller frees them. */
char *judging_flags(const criteria *c);

/* A finite number from 0 to `most`. */
double amount_option(const char *flag, const char *text, double most);

/* Refuses the axes that bear only on timing. */
void refuse_timing_axes(const axes *a);

/* Refuses an output that is an input, cannot be written, or would replace a run file. */
void require_output(const char *flag, const char *path);

results load_runs(char *const *paths, int count);

/* Refuses a standard output that the shell has sent to one of the inputs. */
void require_separate_stdout(void);

#endif
