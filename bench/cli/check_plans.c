#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/clock.h"
#include "bench/base/errors.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/cli/check.h"
#include "bench/cli/show_plan.h"
#include "bench/trial/open_search.h"
#include "bench/trial/plan_file.h"

enum { MOST_SHOWN = 10 };

int tally_status(check_tally n, const char *named) {
    bool each_counts = named && strcasecmp(named, "all") != 0;
    return n.faulty ? EXIT_WRONG : !n.sound || (n.unproved && each_counts) ? EXIT_USAGE : 0;
}

static void show_failure(const trial *t) {
    show_heading(t);
    show_problems(t);
    if (t->verdict == TRIAL_FAULTY && t->configuration.job.tiling.policy)
        show_command(t);
}

void show_smallest(const workload *w) {
    char *shape = w->shape.rank == 1 && !w->shapes.count
                      ? format_text("%" PRId64, w->shape.sizes[0])
                      : axis_text(AXIS_SHAPE, w, NULL);
    printf(" The smallest failing case has a shape of %s:", shape);
    free(shape);
}

void show_rule(const size_rule *sound_when) {
    if (*sound_when->text)
        printf("  Of the sizes tried, it is sound when %s.\n", sound_when->text);
}

void add_rule(json_t *record, const size_rule *sound_when) {
    if (*sound_when->text)
        json_object_set_new(record, "sound_when", json_string(sound_when->text));
}

static void show_search(const tb_policy *policy, const search_result *r, const size_rule *rule) {
    if (r->failing_size) {
        printf("%s: FAULTY.", policy->name);
        show_smallest(&r->workload);
        putchar('\n');
        trial *t = trial_open(&r->workload, USUAL_CRITERIA);
        if (trial_plan(t, r->configuration) == TRIAL_FAULTY)
            show_failure(t);
        else
            puts("  It passed when planned again, and a policy must be a pure function.");
        trial_close(t);
    } else if (r->plans) {
        printf("%s: sound in %" PRId64 " plans, and infeasible in %" PRId64 " cases\n",
               policy->name, r->plans, r->infeasible);
    } else {
        printf("%s: infeasible in every case, so nothing was proved: %s\n", policy->name,
               r->why_not.message);
    }
    show_rule(rule);
    fflush(stdout);
}

static void print_search_json(const tb_policy *policy, const search_result *r,
                              const size_rule *rule) {
    json_t *record =
        json_pack("{ss ss sI sI}", "policy", policy->name, "status",
                  r->failing_size ? "wrong"
                  : r->plans      ? "ok"
                                  : "infeasible",
                  "plans", (json_int_t)r->plans, "infeasible", (json_int_t)r->infeasible);
    if (r->failing_size) {
        char *flags = axes_flags(&r->workload, r->configuration);
        add_members(record,
                    json_pack("{so ss so so}", "shape",
                              sizes_to_json(r->workload.shape.sizes, r->workload.shape.rank),
                              "fault", r->fault.name, "reason",
                              text_to_json(r->fault.detail.message), "flags", text_to_json(flags)));
        free(flags);
    } else if (!r->plans) {
        json_object_set_new(record, "reason", text_to_json(r->why_not.message));
    }
    add_rule(record, rule);
    print_json(record);
}

int check_policies(const check_options *o) {
    const axes *a = &o->axes;
    bool open = letters_of(a->workloads, a->workloads + a->workload_count).count;
    if (!open)
        require_a_workload(a);
    check_tally n = {0};
    int64_t plans = 0;
    double start = seconds_now();
    for (int i = 0; i < a->lists[AXIS_POLICY].count; i++) {
        const tb_policy *policy = a->lists[AXIS_POLICY].values[i].item;
        search_result result = search_policy(a, policy);
        size_rule rule = {""};
        pool storage = {0};
        search_open_policy(a, policy, &storage, &result, &rule);
        if (open && !result.plans && !result.infeasible)
            die("%s", result.why_not.message);
        (o->json ? print_search_json : show_search)(policy, &result, &rule);
        pool_free(&storage);
        plans += result.plans;
        ++*(result.failing_size ? &n.faulty : result.plans ? &n.sound : &n.unproved);
    }
    double seconds = seconds_now() - start;
    tb_error tried = {"for each letter, small sizes"};
    if (!open)
        tb_fail(&tried, "sizes 1 to %d", SEARCH_SMALL_SIZES);
    if (!o->json)
        printf("Checked %" PRId64 " plan%s in %s (%.0f plans/s): %s, and the boundaries beyond.\n",
               plans, plural(plans), show_seconds(seconds).text, (double)plans / seconds,
               tried.message);
    return tally_status(n, a->given[AXIS_POLICY]);
}

/* Shows the first faulty plans, and the first request that has none. */
static void count_trial(const check_options *o, check_tally *n, const trial *t) {
    int count = ++*(t->verdict == TRIAL_FAULTY  ? &n->faulty
                    : t->verdict == TRIAL_SOUND ? &n->sound
                                                : &n->unproved);
    if (o->json) {
        print_plan_json(t);
    } else if (t->verdict != TRIAL_SOUND &&
               count <= (t->verdict == TRIAL_FAULTY ? MOST_SHOWN : 1)) {
        show_failure(t);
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
        for (size_t c = 0; c < a->configuration_count; c++) {
            trial_plan(t, &a->configurations[c]);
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
