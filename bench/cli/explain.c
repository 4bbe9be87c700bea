/* tilebench explain: where an Ascend C kernel's estimated time goes, and what to change next. */
#include <stdlib.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/show_explanation.h"

static void require_ascendc_on_a_chip(const axes *a) {
    for (size_t i = 0; i < a->workload_count; i++)
        if (!has_tiling_function(a->workloads[i].op))
            die("explain needs an Ascend C project, from --ascendc; for %s, plan shows the "
                "estimate's parts",
                a->workloads[i].op->name);
    for (size_t i = 0; i < a->configuration_count; i++)
        if (!a->configurations[i].job.tiling.target->timing)
            die("explain estimates for a chip; name one with --target");
}

/* Adds each point's verdict to the counts. */
static void explain_workload(const axes *a, const workload *w, bool json, int *verdicts) {
    trial *t = trial_open(w, USUAL_CRITERIA);
    t->estimates = t->launches_once = true;
    t->explanation = allocate(1, sizeof *t->explanation);
    configuration_range all = axes_configurations(a, w);
    for (const configuration *c = all.first; c < all.end; c++) {
        verdicts[trial_plan(t, c)]++;
        require_ability(t);
        if (!json && (w != a->workloads || c != all.first))
            putchar('\n');
        (json ? print_explanation_json : show_explanation)(t);
    }
    trial_close(t);
}

int explain_command(int argc, char **argv) {
    axes a = {0};
    bool json = false;
    add_options({"json", NULL, "Write one JSON object for each point, a line each", .on = &json});
    add_workload_options(&a);
    need_no_reference();
    parse_arguments(argc, argv, NULL, 0,
                    "Shows where an Ascend C kernel's estimated time goes, line by line. Then it "
                    "replays the kernel with one thing changed at a time, and lists the changes "
                    "that would gain most. Nothing is measured on a chip.");
    expand_axes(&a);
    require_a_workload(&a);
    require_ascendc_on_a_chip(&a);
    int verdicts[TRIAL_UNABLE + 1] = {0};
    for (size_t w = 0; w < a.workload_count; w++)
        explain_workload(&a, &a.workloads[w], json, verdicts);
    axes_free(&a);
    if (verdicts[TRIAL_FAULTY] || verdicts[TRIAL_WRONG])
        return EXIT_WRONG;
    if (!verdicts[TRIAL_SOUND])
        die("no point is feasible, so there is nothing to explain");
    return 0;
}
