/* The axes and the sources of workloads as command-line options. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/options.h"
#include "bench/sources/sources.h"

/* Clear of the keys that commands give their own options. */
enum { FIRST_KEY = 0x1000, DEFAULT_KEY = FIRST_KEY + AXIS_COUNT };

static struct argp_option options[AXIS_COUNT + 3];

__attribute__((constructor)) static void list_options(void) {
    options[0] = (struct argp_option){
        .doc = "Axes. Each takes a comma list; 256..64K doubles, and 1..48:1 counts in steps:",
        .group = 10};
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        options[1 + axis] = (struct argp_option){axis_name(axis), FIRST_KEY + axis, "LIST",
                                                 .doc = axis_table[axis].help, .group = 10};
    options[1 + AXIS_COUNT] =
        (struct argp_option){"default", DEFAULT_KEY, "AXIS=LIST", .group = 11,
                             .doc = "For scripts: values that the axis's own flag replaces"};
}

static void set_default(axes *a, const char *setting) {
    size_t length = strcspn(setting, "=");
    char *names = NULL;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const char *name = axis_name(axis);
        if (setting[length] && strlen(name) == length && !strncasecmp(setting, name, length)) {
            a->defaults[axis] = setting + length + 1;
            a->scripted[axis] = true;
            free(names);
            return;
        }
        append_text(&names, ", ", "%s", name);
    }
    die("--default '%s' is not AXIS=LIST; the axes are %s", setting, names);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    axes *a = state->input;
    if (key == DEFAULT_KEY)
        set_default(a, argument);
    else if (key >= FIRST_KEY && key < DEFAULT_KEY)
        append_text(&a->given[key - FIRST_KEY], ",", "%s", argument);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static char *add_values_to_help(int key, const char *text, void *input) {
    const axes *a = input;
    if (key < FIRST_KEY || key >= DEFAULT_KEY)
        return (char *)text;
    tb_error error;
    die_unless(find_machine(&error), &error);
    axis_id axis = key - FIRST_KEY;
    const char *fallback = a && a->defaults[axis] ? a->defaults[axis] : axis_table[axis].usual;
    char *help = format_text("%s: %s", text, axis_allowed(a ? a : &(axes){0}, axis).text);
    if (fallback)
        append_text(&help, " ", "(default %s)", fallback);
    return help;
}

const struct argp axes_argp = {options, parse_option, .help_filter = add_values_to_help};
const struct argp configuration_argp = {options + 1 + AXIS_TARGET, parse_option,
                                        .help_filter = add_values_to_help};

static const workload_source *const sources[] = {&case_source, &profile_source};

enum { KEY_TOP = 0x2fff, FIRST_SOURCE };

static struct argp_option source_options[COUNT_OF(sources) + 2] = {
    [COUNT_OF(sources)] = {"top", KEY_TOP, "N",
                           .doc = "Of a profile, only the N with the most time"},
};

__attribute__((constructor)) static void list_sources(void) {
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        source_options[i] = (struct argp_option){sources[i]->flag, FIRST_SOURCE + (int)i, "FILE",
                                                 .doc = sources[i]->help};
}

static error_t parse_source(int key, char *argument, struct argp_state *state) {
    axes *a = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = a;
    if (key == KEY_TOP) {
        a->top = number_option("--top", argument, 1, MAX_WORKLOADS);
        return 0;
    }
    if ((size_t)key - FIRST_SOURCE >= COUNT_OF(sources))
        return ARGP_ERR_UNKNOWN;
    if (a->source && a->source != sources[key - FIRST_SOURCE])
        die("--%s and --%s both give the workloads; give only one", a->source->flag,
            sources[key - FIRST_SOURCE]->flag);
    a->source = sources[key - FIRST_SOURCE];
    a->source_path = argument;
    return 0;
}

const struct argp workloads_argp = {source_options, parse_source,
                                    .children =
                                        (const struct argp_child[]){{.argp = &axes_argp}, {0}}};

void expand_axes(axes *a) {
    tb_error error;
    if (a->top && a->source != &profile_source)
        die("--top needs --profile");
    die_unless(find_machine(&error) && ascendc_adjust_axes(given_projects(), a, &error) &&
                   axes_expand(a, &error),
               &error);
    require_separate_stdout();
}

axis_value single_value(axes *a, axis_id axis, const char *text) {
    axis_list kept = a->lists[axis];
    a->lists[axis] = (axis_list){0};
    tb_error error;
    die_unless(find_machine(&error) && axis_parse(a, axis, text, &error), &error);
    if (a->lists[axis].count != 1)
        die("--%s '%s' names %d values; give one", axis_name(axis), text, a->lists[axis].count);
    axis_value value = a->lists[axis].values[0];
    free(a->lists[axis].values);
    a->lists[axis] = kept;
    return value;
}
