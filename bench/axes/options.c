/* The axes as command-line options, in both directions. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/axes/own_kernel.h"
#include "bench/axes/table.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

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

static bool scripted[AXIS_COUNT];

bool has_scripted_default(axis_id axis) {
    return scripted[axis];
}

static void set_default(axes *a, const char *setting) {
    size_t length = strcspn(setting, "=");
    char *names = NULL;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const char *name = axis_name(axis);
        if (setting[length] && strlen(name) == length && !strncasecmp(setting, name, length)) {
            a->defaults[axis] = setting + length + 1;
            scripted[axis] = true;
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
    axis_id axis = key - FIRST_KEY;
    const char *fallback = a && a->defaults[axis] ? a->defaults[axis] : axis_table[axis].usual;
    char *help = format_text("%s: %s", text, axis_allowed(axis).text);
    if (fallback)
        append_text(&help, " ", "(default %s)", fallback);
    return help;
}

const struct argp axes_argp = {options, parse_option, .help_filter = add_values_to_help};
const struct argp configuration_argp = {options + 1 + AXIS_TARGET, parse_option,
                                        .help_filter = add_values_to_help};

static bool goes_without_saying(axis_id axis, const char *text, const workload *w,
                                const configuration *c) {
    if (w && !axis_applies(axis, w))
        return true;
    if (axis == AXIS_THREADS)
        return c->job.threads == usual_threads(c->job.tiling.cores);
    if (axis == AXIS_ISA)
        return c->job.isa == tb_isa_best();
    const axis_row *row = &axis_table[axis];
    return !row->always_shown && !strcmp(text, row->usual ? row->usual : "");
}

char *axes_flags(const workload *w, const configuration *c) {
    char *flags = format_text("%s", "");
    for (int i = w ? 0 : AXIS_TARGET; i < (c ? AXIS_COUNT : AXIS_TARGET); i++) {
        axis_id axis = i < AXIS_TARGET ? (axis_id)i : configuration_axis(i - AXIS_TARGET);
        char *text = axis_text(axis, w, c), *quoted = shell_word(text);
        if (!goes_without_saying(axis, text, w, c))
            append_text(&flags, " ", "--%s %s", axis_name(axis), quoted);
        free(quoted);
        free(text);
    }
    return flags;
}
