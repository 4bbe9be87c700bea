#include "bench/cli/check_plans.h"

#include <errno.h>
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/units.h"
#include "bench/cli/cli.h"
#include "bench/cli/show_plan.h"
#include "bench/trial/guard.h"
#include "bench/trial/plan_file.h"
#include "bench/trial/plan_search.h"

enum { MOST_SHOWN = 10 };

static void show_failure(const trial *t) {
    show_heading(t);
    show_problems(t);
    if (t->configuration.job.tiling.policy)
        show_command(t);
}

static void show_search(const tb_policy *policy, const search_result *r) {
    if (r->failing_size) {
        printf("%s: FAULTY. The smallest failing case has a shape of %" PRId64 ":\n", policy->name,
               r->failing_size);
        trial *t = allocate(1, sizeof *t);
        if (trial_run(t, &r->workload, r->configuration) == TRIAL_FAULTY)
            show_failure(t);
        else
            puts("  It passed when planned again, and a policy must be a pure function.");
        free(t);
    } else if (r->plans) {
        printf("%s: sound in %" PRId64 " plans, and infeasible in %" PRId64 " cases\n",
               policy->name, r->plans, r->infeasible);
    } else {
        printf("%s: infeasible in every case, so nothing was proved: %s\n", policy->name,
               r->why_not.message);
    }
    fflush(stdout);
}

int verify_all_sizes(const axes *a) {
    require_a_workload(a);
    int status = 0;
    int64_t plans = 0;
    double start = omp_get_wtime();
    guard_start();
    for (int i = 0; i < a->lists[AXIS_POLICY].count; i++) {
        const tb_policy *policy = a->lists[AXIS_POLICY].values[i].item;
        search_result result = search_policy(a, policy);
        show_search(policy, &result);
        plans += result.plans;
        if (result.failing_size)
            status = EXIT_WRONG;
    }
    guard_stop();
    double seconds = omp_get_wtime() - start;
    printf("Checked %" PRId64 " plan%s in %s (%.0f plans/s): sizes 1 to %d, and the boundaries "
           "beyond.\n",
           plans, plans == 1 ? "" : "s", show_seconds(seconds).text, (double)plans / seconds,
           SEARCH_SMALL_SIZES);
    return status;
}

typedef struct {
    int64_t of[TRIAL_FAULTY + 1];
} tally;

/* Shows the first faulty plans, and the first request that has none. */
static void count_trial(tally *n, const trial *t) {
    int64_t count = ++n->of[t->verdict];
    if (t->verdict == TRIAL_FAULTY && count <= MOST_SHOWN) {
        show_failure(t);
        putchar('\n');
    } else if (t->verdict == TRIAL_INFEASIBLE && count == 1) {
        show_heading(t);
        show_problems(t);
        putchar('\n');
    }
}

static int conclude(const tally *n) {
    int64_t sound = n->of[TRIAL_SOUND], faulty = n->of[TRIAL_FAULTY];
    printf("%" PRId64 " plan%s sound", sound, sound == 1 ? " is" : "s are");
    if (faulty)
        printf(", %" PRId64 " faulty", faulty);
    if (faulty > MOST_SHOWN)
        printf(" (%d shown)", MOST_SHOWN);
    if (n->of[TRIAL_INFEASIBLE])
        printf(", %" PRId64 " infeasible", n->of[TRIAL_INFEASIBLE]);
    puts(".");
    return faulty || !sound ? EXIT_WRONG : 0;
}

int verify_shapes(const axes *a) {
    require_a_workload(a);
    trial *t = allocate(1, sizeof *t);
    tally n = {0};
    guard_start();
    for (size_t w = 0; w < a->workload_count; w++) {
        for (size_t c = 0; c < a->configuration_count; c++) {
            trial_run(t, &a->workloads[w], &a->configurations[c]);
            count_trial(&n, t);
        }
    }
    guard_stop();
    free(t);
    return conclude(&n);
}

int verify_file(const char *path) {
    FILE *in = strcmp(path, "-") ? fopen(path, "r") : stdin;
    if (!in)
        die("cannot read %s: %s", path, strerror(errno));
    trial *t = allocate(1, sizeof *t);
    tally n = {0};
    int64_t count = 0;
    while (plan_follows(in)) {
        axes owner = {0};
        tb_error error;
        count++;
        if (!plan_read(in, &owner, t, &error))
            die("%s: plan %" PRId64 ": %s", path, count, error.message);
        count_trial(&n, t);
        axes_free(&owner);
    }
    if (ferror(in))
        die("cannot read %s: %s", path, strerror(errno));
    if (!count)
        die("%s holds no plan; 'tilebench plan --json' shows the format", path);
    fclose(in);
    free(t);
    return conclude(&n);
}
