#include "bench/sources/sources.h"

#include "bench/base/errors.h"
#include "bench/base/memory.h"

static const workload_source *const sources[] = {&case_source, &profile_source};

enum { KEY_TOP = 0x2fff, FIRST_KEY };

static struct argp_option options[COUNT_OF(sources) + 2] = {
    [COUNT_OF(sources)] = {"top", KEY_TOP, "N",
                           .doc = "Of a profile, only the N with the most time"},
};

__attribute__((constructor)) static void list_options(void) {
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        options[i] = (struct argp_option){sources[i]->flag, FIRST_KEY + (int)i, "FILE",
                                          .doc = sources[i]->help};
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    axes *a = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = a;
    if (key == KEY_TOP) {
        a->top = number_option("--top", argument, 1, MAX_WORKLOADS);
        return 0;
    }
    if ((size_t)key - FIRST_KEY >= COUNT_OF(sources))
        return ARGP_ERR_UNKNOWN;
    if (a->source && a->source != sources[key - FIRST_KEY])
        die("--%s and --%s both give the workloads; give only one", a->source->flag,
            sources[key - FIRST_KEY]->flag);
    a->source = sources[key - FIRST_KEY];
    a->source_path = argument;
    return 0;
}

const struct argp workloads_argp = {
    options, parse_option, .children = (const struct argp_child[]){{.argp = &axes_argp}, {0}}};

void expand_with_source(axes *a) {
    for (axis_id axis = AXIS_OP + 1; a->source && axis < AXIS_TARGET; axis++)
        if (a->given[axis])
            die("--%s does not go with --%s, whose file gives the workloads", axis_name(axis),
                a->source->flag);
    if (a->top && a->source != &profile_source)
        die("--top needs --profile");
    axes_expand(a);
    if (a->source)
        a->source->load(a, a->source_path);
}
