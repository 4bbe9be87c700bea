/* Checks just the plans that the user names. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "bench/cli/check.h"
#include "bench/cli/check_results.h"
#include "bench/cli/cli.h"
#include "bench/cli/show_plan.h"
#include "bench/trial/plan_file.h"

enum { MOST_SHOWN = 10 };

int tally_status(check_tally n, const char *named) {
    bool each_counts = named && strcasecmp(named, "all") != 0;
    return n.faulty ? EXIT_WRONG : !n.sound || (n.unproved && each_counts) ? EXIT_USAGE : 0;
}

void show_unsound_plan(const trial *t) {
    show_heading(t);
    show_problems(t);
    if (t->verdict == TRIAL_FAULTY && t->configuration.job.tiling.policy)
        show_command(t);
}

/* Shows the first faulty plans, and the first request that has none. */
static void count_trial(const check_options *o, check_tally *n, const trial *t) {
    require_ability(t);
    int count = ++*(t->verdict == TRIAL_FAULTY  ? &n->faulty
                    : t->verdict == TRIAL_SOUND ? &n->sound
                                                : &n->unproved);
    add_plan_to_junit(o->junit, t);
    if (o->json) {
        print_plan_json(t);
    } else if (t->verdict != TRIAL_SOUND &&
               count <= (t->verdict == TRIAL_FAULTY ? MOST_SHOWN : 1)) {
        show_unsound_plan(t);
        putchar('\n');
    }
}

static int show_tally(const check_options *o, check_tally n) {
    if (!o->json) {
        printf("%d plan%s sound", n.sound, n.sound == 1 ? " is" : "s are");
        if (n.faulty)
            printf(", %d faulty", n.faulty);
        if (n.faulty > MOST_SHOWN)
            printf(" (%d shown)", MOST_SHOWN);
        if (n.unproved)
            printf(", %d infeasible", n.unproved);
        puts(".");
    }
    return tally_status(n, NULL);
}

int check_shapes(const check_options *o) {
    const axes *a = &o->axes;
    require_a_workload(a);
    check_tally n = {0};
    for (const workload *w = a->workloads; w < a->workloads + a->workload_count; w++) {
        trial *t = trial_open(w, o->criteria);
        t->estimates = o->json;
        configuration_range all = axes_configurations(a, w);
        for (const configuration *c = all.first; c < all.end; c++) {
            trial_plan(t, c);
            count_trial(o, &n, t);
        }
        trial_close(t);
    }
    return show_tally(o, n);
}

int check_file(const check_options *o, const char *path) {
    FILE *in = strcmp(path, "-") ? fopen(path, "r") : stdin;
    if (!in)
        die("cannot read %s: %s", path, strerror(errno));
    check_tally n = {0};
    int64_t count = 0;
    while (plan_follows(in)) {
        axes owner = {0};
        tb_error error;
        trial *t = plan_read(in, &owner, &error);
        count++;
        if (!t)
            die("%s: plan %" PRId64 ": %s", path, count, error.message);
        if (o->json && t->verdict == TRIAL_SOUND && t->configuration.job.tiling.target->timing)
            trial_make_estimate(t);
        count_trial(o, &n, t);
        trial_close(t);
        axes_free(&owner);
    }
    if (ferror(in))
        die("cannot read %s: %s", path, strerror(errno));
    if (!count)
        die("%s holds no plan; 'tilebench plan --json' shows the format", path);
    fclose(in);
    return show_tally(o, n);
}
