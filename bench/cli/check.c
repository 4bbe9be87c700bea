/* tilebench check: proves a tiling sound, or names its fault. */
#include <string.h>

#include "bench/base/memory.h"
#include "bench/cli/check_plans.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/trial/kernel_search.h"

typedef struct {
    axes axes;
    const char *plan_file;
    bool checked;
} arguments;

/* Operands of one width and of two; a dtype of each size, and the one that some chips lack. */
static const char *const search_defaults[AXIS_COUNT] = {
    [AXIS_OP] = "add,less_equal", [AXIS_DTYPE] = "f16,f32,i8,i64,c128,bf16",
    [AXIS_TARGET] = "all",        [AXIS_CORES] = "1,2,3,8,all",
    [AXIS_POLICY] = "all",        [AXIS_TILE] = "auto,512",
    [AXIS_BUFFERS] = "2,1",
};

/* For kernels: one core and several, one tile and many. */
static const char *const kernel_defaults[AXIS_COUNT] = {
    [AXIS_OP] = "all",        [AXIS_DTYPE] = "all",   [AXIS_DIM] = "0,-1",
    [AXIS_TARGET] = "all",    [AXIS_CORES] = "1,3",   [AXIS_POLICY] = "balanced",
    [AXIS_TILE] = "auto,512", [AXIS_BUFFERS] = "2,1", [AXIS_PATH] = "staged",
};

enum { KEY_PLAN = 0x100, KEY_CHECKED };
enum { QUICK_ELEMENTS = 1 << 20 };

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *given = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &given->axes;
    else if (key == KEY_PLAN && given->plan_file)
        die("--plan takes one file; join several with cat, and give '--plan -'");
    else if (key == KEY_PLAN)
        given->plan_file = argument;
    else if (key == KEY_CHECKED)
        given->checked = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"plan", KEY_PLAN, "FILE", .doc = "Check the JSON plans in FILE; - is standard input"},
            {"checked", KEY_CHECKED, .doc = "Run the kernels even without --op, and at any shape"},
            {0}},
    .parser = parse_option,
    .doc = "Proves plans sound by arithmetic, or names their faults. Without --shape, it goes "
           "through every small size and the boundaries of blocks, tiles, cores and powers of two, "
           "and shows each policy's smallest failing case. With --shape, it checks the plans that "
           "'tilebench plan' shows, and takes that command's defaults. With --op, it then runs "
           "the operator's kernel under checked execution.",
    .children = (const struct argp_child[]){{.argp = &axes_argp}, {0}},
};

static int check_kernels(const axes *of_plans) {
    axes a = {0};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const char *fallback = of_plans->defaults[axis];
        a.defaults[axis] = fallback == search_defaults[axis] ? kernel_defaults[axis] : fallback;
        a.given[axis] = of_plans->given[axis] ? format_text("%s", of_plans->given[axis]) : NULL;
    }
    axes_expand(&a);
    int status = check_kernels_at_all_sizes(&a);
    axes_free(&a);
    return status;
}

static int check_axes(axes *a, bool checked) {
    bool all_sizes = !a->given[AXIS_SHAPE] && !a->defaults[AXIS_SHAPE];
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (!all_sizes && a->defaults[axis] == search_defaults[axis])
            a->defaults[axis] = NULL;
    if (a->given[AXIS_OP] && a->defaults[AXIS_DTYPE] == search_defaults[AXIS_DTYPE])
        a->defaults[AXIS_DTYPE] = kernel_defaults[AXIS_DTYPE]; /* it may take none of ours */
    axes_expand(a);
    int status = all_sizes ? verify_all_sizes(a) : verify_shapes(a);
    if (status || !(checked || a->given[AXIS_OP]))
        return status;
    return all_sizes ? check_kernels(a)
                     : check_kernels_at_shapes(a, checked ? INT64_MAX : QUICK_ELEMENTS);
}

int check_command(int argc, char **argv) {
    arguments given = {0};
    memcpy(given.axes.defaults, search_defaults, sizeof search_defaults);
    parse_arguments(&argp, argc, argv, &given);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (given.plan_file && given.axes.given[axis])
            die("--%s does not go with --plan, whose file says what was planned", axis_name(axis));
    if (given.plan_file && given.checked)
        die("--checked does not go with --plan, which runs no kernel");
    int status =
        given.plan_file ? verify_file(given.plan_file) : check_axes(&given.axes, given.checked);
    axes_free(&given.axes);
    return status;
}
