#include <inttypes.h>
#include <stdlib.h>

#include "bench/base/json.h"
#include "bench/base/text.h"
#include "bench/cli/check.h"
#include "bench/cli/options.h"
#include "bench/cli/show_own.h"
#include "bench/trial/open_search.h"

static void show_failure(const trial *t, bool is_smallest) {
    const tb_fault *fault = &t->diagnostic.fault;
    char *text = trial_reason(t, "\n  "), *more = judging_flags(&t->criteria);
    char *flags = axes_flags(&t->workload, &t->configuration);
    printf("%s: FAULTY kernel.", t->call.op->name);
    if (is_smallest)
        show_smallest(&t->workload);
    if (t->own)
        printf("\n%s\n  see it: tilebench plan %s%s\n", text, flags, more);
    else
        printf("\n%s\n  see it: tilebench trace %s%s --dump %d:%" PRId64 "\n", text, flags, more,
               (int)tb_max(fault->core, 0), tb_max(fault->tile, 0));
    free(flags);
    free(more);
    free(text);
}

static void show_search(const kernel_search *s, const tb_op *op) {
    if (s->doubt.message[0])
        printf("%s: NOT PROVED: %s\n", op->name, s->doubt.message);
    else if (s->runs)
        printf("%s: the kernel is sound in %" PRId64 " checked run%s\n", op->name, s->runs,
               plural(s->runs));
    if (s->too_large)
        printf("%s: the kernel was not run above %" PRId64 " elements; --checked runs it\n",
               op->name, s->most_elements);
    if (!s->runs && !s->too_large)
        printf("%s: the kernel could not run in any case: %s\n", op->name, s->why_not.message);
    else if (s->infeasible)
        printf("  and infeasible in %" PRId64 " case%s, such as: %s\n", s->infeasible,
               plural(s->infeasible), s->why_not.message);
}

static void add_failure(json_t *record, const trial *t) {
    const tb_diagnostic *d = &t->diagnostic;
    const tb_fault *fault = t->verdict == TRIAL_FAULTY ? t->faults : &d->fault;
    char *flags = axes_flags(&t->workload, &t->configuration);
    /* clang-format off */
    add_members(record, json_pack("{so ss so so* so* so* so* ss* so}",
        "shape", sizes_to_json(t->workload.shape.sizes, t->workload.shape.rank),
        "fault", fault->name,
        "reason", text_to_json(fault->detail.message),
        "file", d->site.file ? text_to_json(d->site.file) : NULL,
        "line", d->site.file ? json_integer(d->site.line) : NULL,
        "core", fault->core >= 0 ? json_integer(fault->core) : NULL,
        "tile", fault->tile >= 0 ? json_integer(fault->tile) : NULL,
        "hint", d->hint,
        "flags", text_to_json(flags)));
    /* clang-format on */
    free(flags);
}

static void print_search_json(const kernel_search *s, const tb_op *op, const size_rule *rule) {
    const char *status = s->failing            ? "wrong"
                         : s->doubt.message[0] ? "unproved"
                         : s->runs             ? "ok"
                         : s->too_large        ? "not_run"
                                               : "infeasible";
    json_t *record =
        json_pack("{ss ss sI sI sI}", "op", op->name, "status", status, "runs", (json_int_t)s->runs,
                  "infeasible", (json_int_t)s->infeasible, "too_large", (json_int_t)s->too_large);
    if (s->failing)
        add_failure(record, s->failing);
    else if (s->doubt.message[0])
        json_object_set_new(record, "reason", text_to_json(s->doubt.message));
    else if (!s->runs && !s->too_large)
        json_object_set_new(record, "reason", text_to_json(s->why_not.message));
    add_rule(record, rule);
    if (!s->failing)
        add_members(record, json_pack("{so* so*}", "keys_not_run", keys_not_run(op), "not_followed",
                                      s->not_followed ? json_integer(s->not_followed) : NULL));
    print_json(record);
}

int check_kernels(const check_options *o, bool all_sizes, int64_t most_elements) {
    const axes *a = &o->axes;
    require_threads(a->configurations, a->configuration_count);
    check_tally n = {0};
    const workload *last = a->workloads + a->workload_count, *end;
    for (const workload *first = a->workloads; first < last; first = end) {
        for (end = first; end < last && end->op == first->op;)
            end++;
        kernel_search s = {a->configurations,
                           a->configuration_count,
                           o->criteria,
                           most_elements,
                           .path_chosen = a->given[AXIS_PATH],
                           .split_chosen = a->given[AXIS_SPLIT]};
        s.criteria.checked = true;
        fflush(stdout); /* the kernel may crash */
        size_rule rule = {""};
        pool storage = {0};
        if (is_open(first))
            search_open_kernel(&s, first, end, &storage, &rule);
        else
            (all_sizes ? search_all_sizes : search_shapes)(&s, first, end);
        if (all_sizes && !is_open(first) && has_tiling_function(first->op))
            search_own_shapes(&s, first, end);
        if (o->json)
            print_search_json(&s, first->op, &rule);
        else if (s.failing)
            show_failure(s.failing, all_sizes);
        else
            show_search(&s, first->op);
        if (!o->json)
            show_rule(&rule);
        if (!o->json && !s.failing && s.runs) {
            show_what_was_not_compared(first, s.criteria);
            show_keys_not_run(first->op);
        }
        bool is_proved = (s.runs || s.too_large) && !s.doubt.message[0];
        ++*(s.failing ? &n.faulty : is_proved ? &n.sound : &n.unproved);
        if (s.failing)
            trial_close(s.failing);
        pool_free(&storage);
    }
    return tally_status(n, a->given[AXIS_OP]);
}
