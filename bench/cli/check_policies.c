/* Starts the search for each policy, and prints what it found. */
#include <inttypes.h>

#include "bench/base/clock.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/cli/check.h"
#include "bench/cli/check_results.h"
#include "bench/cli/cli.h"

static void show_policy(const tb_policy *policy, const search_result *r) {
    if (is_faulty(r)) {
        printf("%s: FAULTY.", policy->name);
        show_smallest(&r->findings->workload);
        putchar('\n');
        trial *t = trial_open(&r->findings->workload, USUAL_CRITERIA);
        if (trial_plan(t, &r->findings->configuration) == TRIAL_FAULTY)
            show_unsound_plan(t);
        else
            puts("  It passed when planned again, and a policy must be a pure function.");
        trial_close(t);
    } else if (r->checked) {
        printf("%s: sound in %" PRId64 " plans, and infeasible in %" PRId64 " cases\n",
               policy->name, r->checked, r->infeasible);
    } else {
        printf("%s: infeasible in every case, so nothing was proved: %s\n", policy->name,
               r->why_not.message);
    }
    show_rule(r);
}

int check_policies(const check_options *o) {
    const axes *a = &o->axes;
    bool any_letters = false;
    for (size_t i = 0; i < a->workload_count; i++)
        any_letters |= has_letters(&a->workloads[i]);
    if (!any_letters)
        require_a_workload(a);
    check_tally n = {0};
    int64_t plans = 0;
    double start = seconds_now();
    autofree configuration *chosen = allocate(a->configuration_count, sizeof *chosen);
    for (int p = 0; p < a->lists[AXIS_POLICY].count; p++) {
        const tb_policy *policy = a->lists[AXIS_POLICY].values[p].item;
        search_request request = {a->workloads, a->workload_count, .configurations = chosen};
        for (size_t i = 0; i < a->configuration_count; i++)
            if (a->configurations[i].job.tiling.policy == policy)
                chosen[request.configuration_count++] = a->configurations[i];
        if (!request.configuration_count) /* it is for another kind of operator */
            continue;
        search_result r = search_or_die(&request);
        if (!r.checked && !r.infeasible)
            die("%s", r.why_not.message);
        if (o->json)
            print_json(result_to_json(&r, r.findings, "policy", policy->name, "plans"));
        else
            show_policy(policy, &r);
        plans += r.checked;
        count_result(&n, &r);
        add_to_junit(o->junit, policy->name, &r);
        search_result_free(&r);
    }
    double seconds = seconds_now() - start;
    tb_error tried = {"for each letter, small sizes"};
    if (!any_letters)
        tb_fail(&tried, "sizes 1 to %d", EVERY_PLAN_SIZE);
    if (!o->json)
        printf("Checked %" PRId64 " plan%s in %s (%.0f plans/s): %s, and the boundaries beyond.\n",
               plans, plural(plans), show_seconds(seconds).text, (double)plans / seconds,
               tried.message);
    return tally_status(n, a->given[AXIS_POLICY]);
}
