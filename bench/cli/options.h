/* What several commands ask of their arguments. Each ends the program on bad ones. */
#ifndef BENCH_CLI_OPTIONS_H
#define BENCH_CLI_OPTIONS_H

#include "bench/cli/cli.h"
#include "bench/results/run_file.h"
#include "bench/sources/profile/profile.h"
#include "bench/trial/judge.h"

/* --rtol, --atol and --checked. The criteria start as the usual ones. */
void add_criteria_options(criteria *c);

/* The flags that repeat these criteria's tolerance, and the plug-ins. The caller frees them. */
char *judging_flags(const criteria *c);

/* A finite number from 0 to `most`. */
double amount_option(const char *flag, const char *text, double most);

/* Refuses the axes that bear only on timing. */
void refuse_timing_axes(const axes *a);

/* Refuses an output that is an input, cannot be written, or would replace a run file. */
void require_output(const char *flag, const char *path);

/* The one chip that this text names; NULL for NULL. It borrows from `owner`. */
const tb_target *chip_option(axes *owner, const char *text);

profile load_profile(word_list files);
results load_runs(char *const *paths, int count);

/* Refuses a standard output that the shell has sent to one of the inputs. */
void require_separate_stdout(void);

#endif
