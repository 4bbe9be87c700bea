/* tilebench plan: shows how a policy cuts a tensor, and runs nothing. */
#include <stdlib.h>

#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/show_plan.h"
#include "bench/trial/plan_file.h"

typedef struct {
    axes axes;
    bool json;
} arguments;

enum { KEY_JSON = 0x100 };

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    (void)argument;
    arguments *given = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &given->axes;
    else if (key == KEY_JSON)
        given->json = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"json", KEY_JSON, .doc = "Write one JSON object for each plan, a line each"}, {0}},
    .parser = parse_option,
    .doc = "Shows each core's share, the figures counted from the plan and, for a chip, the cost "
           "model's estimate. Several configurations come as a table. Runs nothing, except that an "
           "Ascend C kernel is launched once, checked.",
    .children = (const struct argp_child[]){{.argp = &workloads_argp}, {0}},
};

/* Returns whether any plan is faulty. */
static bool show_workload(const arguments *given, const workload *w) {
    const axes *a = &given->axes;
    if (!given->json && w != a->workloads)
        putchar('\n');
    trial *t = trial_open(w, USUAL_CRITERIA);
    t->estimates = true;
    bool as_table = !given->json && a->configuration_count > 1;
    bool faulty = as_table && show_plan_table(t, a->configurations, a->configuration_count);
    for (size_t c = 0; !as_table && c < a->configuration_count; c++) {
        faulty |= trial_plan(t, &a->configurations[c]) >= TRIAL_FAULTY;
        require_ability(t);
        if (given->json)
            print_plan_json(t);
        else
            show_plan(t);
    }
    trial_close(t);
    return faulty;
}

int plan_command(int argc, char **argv) {
    arguments given = {0};
    parse_arguments(&argp, argc, argv, &given);
    expand_axes(&given.axes);
    require_a_workload(&given.axes);

    bool faulty = false;
    for (size_t w = 0; w < given.axes.workload_count; w++)
        faulty |= show_workload(&given, &given.axes.workloads[w]);
    axes_free(&given.axes);
    return faulty ? EXIT_WRONG : 0;
}
