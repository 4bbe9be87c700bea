/* What every command shares. A command adds its options, as rows of a table, and then parses its
 * arguments. Here, bad input ends the program with one line. */
#ifndef BENCH_CLI_CLI_H
#define BENCH_CLI_CLI_H

#include "bench/base/errors.h"
#include "bench/sources/ascendc/options.h"

/* A row without a name is a heading in the help. */
typedef struct option_row {
    const char *name, *value, *help; /* "output", "FILE" or NULL, and a sentence */
    char letter;
    int group; /* in the help; 0 for that of the row above */

    /* Where its value goes. Texts and lists last as long as the program. */
    bool *on;
    char **text;     /* the last one */
    char **joined;   /* all of them, with commas between; the caller frees it */
    word_list *list; /* all of them, and then NULL */
    void *number;    /* see NUMBER_IN() */
    size_t size;
    int64_t low, high;

    void (*take)(const struct option_row *row, char *text);
    char *(*full_help)(const struct option_row *row);
    void *context; /* for those two */
    int index;
} option_row;

#define NUMBER_IN(variable, least, most)                                                           \
    .number = &(variable), .size = sizeof(variable), .low = (least), .high = (most)

#define add_options(...) add_option_rows((const option_row[]){__VA_ARGS__, {0}})
void add_option_rows(const option_row *rows);

/* argv[0] is "tilebench COMMAND". Returns the arguments that are no options, of which there may be
 * `most`. `usage` names those for the help, or is NULL. */
word_list parse_arguments(int argc, char **argv, const char *usage, int most, const char *about);

/* Prints the message as one line, and exits with EXIT_USAGE. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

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

/* The axes' flags from `first` on; and all of them with the sources'. They only collect text. */
void add_axis_options(axes *a, axis_id first);
void add_workload_options(axes *a);

/* Expands the axes, with the projects and the source that were named. */
void expand_axes(axes *a);

/* The one value of an axis in this text. It borrows from `a`. */
axis_value single_value(axes *a, axis_id axis, const char *text);

/* The waivers.txt beside an operator's op_host, or NULL. The caller frees it. */
char *usual_waivers(const tb_op *op);

/* The chip that --target names, also as the toolkit spells it. */
const tb_target *chip_named(const char *name);

/* --ascendc and the flags that go with it. The projects are open after parse_arguments(). */
void add_ascendc_options(bool with_heading);
void allow_versions(void);        /* several projects may define one operator */
word_list *only_host_files(void); /* for an option that narrows the projects to these sources */
void open_projects(void);
void need_no_reference(void); /* so a spec whose reference cannot run is worth no warning */
const ascendc_options *given_projects(void);

#endif
