/* tilebench plan: shows how a policy cuts a tensor, and runs nothing. */

#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/show_plan.h"
#include "bench/trial/plan_file.h"

typedef struct {
    axes axes;
    bool json;
} arguments;

/* Returns whether any plan is faulty. */
static bool show_workload(const arguments *given, const workload *w) {
    const axes *a = &given->axes;
    if (!given->json && w != a->workloads)
        putchar('\n');
    trial *t = trial_open(w, USUAL_CRITERIA);
    t->estimates = true;
    configuration_range all = axes_configurations(a, w);
    bool as_table = !given->json && all.end - all.first > 1;
    bool faulty = as_table && show_plan_table(t, all.first, all.end - all.first);
    for (const configuration *c = all.first; !as_table && c < all.end; c++) {
        faulty |= trial_plan(t, c) >= TRIAL_FAULTY;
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
    add_options(
        {"json", NULL, "Write one JSON object for each plan, a line each", .on = &given.json});
    add_workload_options(&given.axes);
    need_no_reference();
    parse_arguments(
        argc, argv, NULL, 0,
        "Shows each core's share, the figures counted from the plan and, for a chip, the cost "
        "model's estimate. Several configurations come as a table. Runs nothing, except that an "
        "Ascend C kernel is launched once, checked.");
    expand_axes(&given.axes);
    require_a_workload(&given.axes);

    bool faulty = false;
    for (size_t w = 0; w < given.axes.workload_count; w++)
        faulty |= show_workload(&given, &given.axes.workloads[w]);
    axes_free(&given.axes);
    return faulty ? EXIT_WRONG : 0;
}
