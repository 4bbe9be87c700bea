/* What every command shares: option parsing. */
#ifndef BENCH_CLI_CLI_H
#define BENCH_CLI_CLI_H

#include <argp.h>

#include "bench/base/errors.h"
#include "bench/sources/ascendc/options.h"

/* Parses a command's arguments; argv[0] is "tilebench COMMAND". An unknown option or a stray
 * argument ends the program with one line. Parsers call die() on a bad value. */
void parse_arguments(const struct argp *argp, int argc, char **argv, void *input);

/* Ends the program with the error's message. */
static inline void die_unless(bool ok, const tb_error *error) {
    if (!ok)
        die("%s", error->message);
}

/* Each ends the program: if no workload can exist, if OpenMP cannot start a configuration's
 * threads, or after TRIAL_UNABLE. */
void require_a_workload(const axes *a);
void require_threads(const configuration *configurations, size_t count);
struct trial;
void require_ability(const struct trial *t);

/* The flags that a command needs in order to repeat this one, as " --plugin FILE", quoted for a
 * shell; or "". */
const char *plugin_flags(void);
void repeat_flag(const char *flag, const char *value);

/* A whole number from `low` to `high`. */
int64_t number_option(const char *flag, const char *text, int64_t low, int64_t high);

/* Child parsers whose input is an `axes`: the axes' flags; those of a configuration alone; and the
 * axes' with the sources'. They only collect text. */
extern const struct argp axes_argp, configuration_argp, workloads_argp;

/* Expands the axes, with the projects and the source that were named. */
void expand_axes(axes *a);

/* The one value of an axis in this text. It borrows from `a`. */
axis_value single_value(axes *a, axis_id axis, const char *text);

/* --ascendc and the flags that go with it. The projects are open after parse_arguments(). */
extern const struct argp ascendc_argp;
void open_projects(void);
const ascendc_options *given_projects(void);

#endif
