/* tilebench check: proves a tiling sound, or names its fault. */
#include <string.h>

#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/plans/verify.h"

typedef struct {
    axes axes;
    const char *plan_file;
} arguments;

/* Operands of one width and of two; a dtype of each size, and the one that some chips lack. */
static const char *const search_defaults[AXIS_COUNT] = {
    [AXIS_OP] = "add,less_equal", [AXIS_DTYPE] = "f16,f32,i8,i64,c128,bf16",
    [AXIS_TARGET] = "all",        [AXIS_CORES] = "1,2,3,8,all",
    [AXIS_POLICY] = "all",        [AXIS_TILE] = "auto,512",
    [AXIS_BUFFERS] = "2,1",
};

enum { KEY_PLAN = 0x100 };

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *given = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &given->axes;
    else if (key == KEY_PLAN && given->plan_file)
        die("--plan takes one file; join several with cat, and give '--plan -'");
    else if (key == KEY_PLAN)
        given->plan_file = argument;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"plan", KEY_PLAN, "FILE", .doc = "Check the JSON plans in FILE; - is standard input"},
            {0}},
    .parser = parse_option,
    .doc = "Proves plans sound by arithmetic, or names their faults. Without --shape, it goes "
           "through every small size and the boundaries of blocks, tiles, cores and powers of two, "
           "and shows each policy's smallest failing case. With --shape, it checks the plans that "
           "'tilebench plan' shows, and takes that command's defaults.",
    .children = (const struct argp_child[]){{.argp = &axes_argp}, {0}},
};

static int check_axes(axes *a) {
    bool all_sizes = !a->given[AXIS_SHAPE] && !a->defaults[AXIS_SHAPE];
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (!all_sizes && a->defaults[axis] == search_defaults[axis])
            a->defaults[axis] = NULL;
    axes_expand(a);
    return all_sizes ? verify_all_sizes(a) : verify_shapes(a);
}

int check_command(int argc, char **argv) {
    arguments given = {0};
    memcpy(given.axes.defaults, search_defaults, sizeof search_defaults);
    parse_arguments(&argp, argc, argv, &given);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (given.plan_file && given.axes.given[axis])
            die("--%s does not go with --plan, whose file says what was planned", axis_name(axis));
    int status = given.plan_file ? verify_file(given.plan_file) : check_axes(&given.axes);
    axes_free(&given.axes);
    return status;
}
