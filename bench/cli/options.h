/* What several commands ask of their arguments. Each ends the program on bad ones. */
#ifndef BENCH_CLI_OPTIONS_H
#define BENCH_CLI_OPTIONS_H

#include <argp.h>

#include "bench/axes/axes.h"
#include "bench/trial/judge.h"

/* --rtol, --atol and --checked. Its input is a `criteria` that starts as USUAL_CRITERIA. */
extern const struct argp criteria_argp;

/* The flags that repeat these criteria's tolerance, and the plug-ins. The caller frees them. */
char *judging_flags(const criteria *c);

/* A finite number from 0 to `most`. */
double amount_option(const char *flag, const char *text, double most);

/* Refuses the axes that bear only on timing. */
void refuse_timing_axes(const axes *a);

/* Refuses an output that is the same file as an input, which may be NULL. */
void refuse_overwriting(const char *flag, const char *output, const char *input);

/* Refuses a file that cannot be written. It leaves what is there, and creates nothing. */
void require_writable(const char *path);

/* The same for an output that is no run file, and so must not replace one. */
void require_output(const char *flag, const char *path);

#endif
