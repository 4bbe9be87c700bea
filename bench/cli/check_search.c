/* Starts the search for each policy or operator, and prints what it found. */
#include <inttypes.h>

#include "bench/base/clock.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/cli/check.h"
#include "bench/cli/cli.h"
#include "bench/cli/options.h"
#include "bench/cli/show_ascendc.h"
#include "bench/search/search.h"

static search_result search_or_die(const search_request *request) {
    search_result r;
    tb_error error;
    fflush(stdout);
    die_unless(search_run(request, &r, &error), &error);
    return r;
}

static void count_result(check_tally *n, const search_result *r) {
    bool is_proved = (r->checked || r->too_large) && !*r->doubt.message;
    ++*(has_failed(r) ? &n->faulty : is_proved ? &n->sound : &n->unproved);
}

static json_t *failure_to_json(const search_result *r) {
    const tb_diagnostic *d = &r->failure.diagnostic;
    autofree char *flags = axes_flags(&r->workload, r->failure.where.configuration);
    /* clang-format off */
    json_t *members = json_pack("{so ss so so* so* so* so* ss* so}",
        "shape", sizes_to_json(r->workload.shape.sizes, r->workload.shape.rank),
        "fault", d->fault.name,
        "reason", text_to_json(d->fault.detail.message),
        "file", d->site.file ? text_to_json(d->site.file) : NULL,
        "line", d->site.file ? json_integer(d->site.line) : NULL,
        "core", d->fault.core >= 0 ? json_integer(d->fault.core) : NULL,
        "tile", d->fault.tile >= 0 ? json_integer(d->fault.tile) : NULL,
        "hint", d->hint,
        "flags", text_to_json(flags));
    /* clang-format on */
    return members;
}

/* The keys say what was searched, and what was counted. */
static json_t *result_to_json(const search_result *r, const char *subject_key, const char *subject,
                              const char *count_key) {
    const char *status = has_failed(r)       ? "wrong"
                         : *r->doubt.message ? "unproved"
                         : r->checked        ? "ok"
                         : r->too_large      ? "not_run"
                                             : "infeasible";
    json_t *record = json_pack("{ss ss sI sI}", subject_key, subject, "status", status, count_key,
                               (json_int_t)r->checked, "infeasible", (json_int_t)r->infeasible);
    if (has_failed(r))
        add_members(record, failure_to_json(r));
    else if (*r->doubt.message || !(r->checked || r->too_large))
        json_object_set_new(
            record, "reason",
            text_to_json(*r->doubt.message ? r->doubt.message : r->why_not.message));
    if (*r->sound_when.text)
        json_object_set_new(record, "sound_when", json_string(r->sound_when.text));
    return record;
}

static void show_smallest(const workload *w) {
    autofree char *shape = w->shape.rank == 1 && !w->shapes.count
                               ? format_text("%" PRId64, w->shape.sizes[0])
                               : axis_text(AXIS_SHAPE, w, NULL);
    printf(" The smallest failing case has a shape of %s:", shape);
}

static void show_rule(const search_result *r) {
    if (*r->sound_when.text)
        printf("  Of the sizes tried, it is sound when %s.\n", r->sound_when.text);
}

static void show_policy(const tb_policy *policy, const search_result *r) {
    if (has_failed(r)) {
        printf("%s: FAULTY.", policy->name);
        show_smallest(&r->workload);
        putchar('\n');
        trial *t = trial_open(&r->workload, USUAL_CRITERIA);
        if (trial_plan(t, r->failure.where.configuration) == TRIAL_FAULTY)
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
            print_json(result_to_json(&r, "policy", policy->name, "plans"));
        else
            show_policy(policy, &r);
        plans += r.checked;
        count_result(&n, &r);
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

static void show_wrong_kernel(const search_request *request, const search_result *r) {
    const tb_fault *fault = &r->failure.diagnostic.fault;
    autofree char *flags = axes_flags(&r->workload, r->failure.where.configuration);
    autofree char *more = judging_flags(&request->criteria);
    printf("%s: FAULTY kernel.", r->workload.op->name);
    if (!request->keeps_shapes)
        show_smallest(&r->workload);
    printf("\n%s\n  see it: tilebench ", r->failure.reason);
    if (has_tiling_function(r->workload.op))
        printf("plan %s%s\n", flags, more);
    else
        printf("trace %s%s --dump %d:%" PRId64 "\n", flags, more, (int)tb_max(fault->core, 0),
               tb_max(fault->tile, 0));
    show_rule(r);
}

/* An array; or NULL if there are none. */
static json_t *keys_not_run(const search_result *r) {
    json_t *keys = NULL;
    for (size_t i = 0; i < r->key_count; i++) {
        if (r->keys[i].has_run)
            continue;
        keys = keys ? keys : json_array();
        json_array_append_new(keys, json_integer((json_int_t)r->keys[i].key));
    }
    return keys;
}

static void show_what_was_left_out(const search_result *r) {
    if (r->has_uncompared_output)
        show_that_values_go_unchecked();
    autofree char *keys = NULL;
    for (size_t i = 0; i < r->key_count; i++)
        if (!r->keys[i].has_run)
            append_text(&keys, ", ", "%" PRIu64, r->keys[i].key);
    if (keys)
        printf("  No run had the tiling key %s, so that code goes unchecked; choose --shape, "
               "--dtype or --attr to reach it.\n",
               keys);
}

static void show_kernel(const search_request *request, const search_result *r) {
    const tb_op *op = request->workloads->op;
    if (*r->doubt.message)
        printf("%s: NOT PROVED: %s\n", op->name, r->doubt.message);
    else if (r->checked)
        printf("%s: the kernel is sound in %" PRId64 " checked run%s\n", op->name, r->checked,
               plural(r->checked));
    if (r->too_large)
        printf("%s: the kernel was not run above %" PRId64 " elements; --checked runs it\n",
               op->name, request->most_elements);
    if (!r->checked && !r->too_large)
        printf("%s: the kernel could not run in any case: %s\n", op->name, r->why_not.message);
    else if (r->infeasible)
        printf("  and infeasible in %" PRId64 " case%s, such as: %s\n", r->infeasible,
               plural(r->infeasible), r->why_not.message);
    if (r->checked)
        show_what_was_left_out(r);
}

static void print_kernel_json(const tb_op *op, const search_result *r) {
    json_t *record = result_to_json(r, "op", op->name, "runs");
    json_object_set_new(record, "too_large", json_integer(r->too_large));
    if (!has_failed(r))
        add_members(record, json_pack("{so* so*}", "keys_not_run", keys_not_run(r), "not_followed",
                                      r->not_followed ? json_integer(r->not_followed) : NULL));
    print_json(record);
}

int check_kernels(const check_options *o, bool all_sizes, int64_t most_elements) {
    const axes *a = &o->axes;
    require_threads(a->configurations, a->configuration_count);
    search_request request = {.configurations = a->configurations,
                              .configuration_count = a->configuration_count,
                              .runs_kernels = true,
                              .keeps_shapes = !all_sizes,
                              .criteria = o->criteria,
                              .most_elements = most_elements,
                              .path_chosen = a->given[AXIS_PATH],
                              .split_chosen = a->given[AXIS_SPLIT]};
    request.criteria.checked = true;
    check_tally n = {0};
    for (const workload *w = a->workloads, *end = w + a->workload_count; w < end;) {
        const tb_op *op = w->op;
        request.workloads = w;
        for (request.workload_count = 0; w < end && w->op == op; w++)
            request.workload_count++;
        search_result r = search_or_die(&request);
        if (o->json)
            print_kernel_json(op, &r);
        else
            (has_failed(&r) ? show_wrong_kernel : show_kernel)(&request, &r);
        count_result(&n, &r);
        search_result_free(&r);
    }
    return tally_status(n, a->given[AXIS_OP]);
}
