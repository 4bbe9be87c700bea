/* --profile: the groups that an operator models, each weighed by its calls. */
#include "bench/base/errors.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/sources/profile/workloads.h"
#include "bench/sources/sources.h"

static bool is_wanted(const axes *a, const tb_op *op) {
    for (int i = 0; i < a->lists[AXIS_OP].count; i++)
        if (a->lists[AXIS_OP].values[i].item == op)
            return true;
    return !a->given[AXIS_OP];
}

static bool names_a_built_in(const axes *a, const kernel_group *g, pool *storage, workload *w) {
    tb_footprint footprint;
    return (a->given[AXIS_OP] || !a->added.count) && group_workload(g, storage, w, &footprint) &&
           is_wanted(a, w->op);
}

static void add_calls(axes *a, const workload *w, const kernel_group *g) {
    size_t index = axes_add_workload(a, *w);
    a->workloads[index].calls += g->calls;
}

/* For the projects' operators that stand for it, and for the built-in one. `taken` tells whether
 * there was any. */
static bool add_group(axes *a, const kernel_group *g, bool *taken, tb_error *error) {
    const tb_op *model = g->known && g->known->op ? tb_op_find(g->known->op) : NULL;
    pool storage = {0};
    workload w;
    bool ok = true;
    *taken = false;
    for (int i = 0; ok && i < a->added.count; i++) {
        const tb_op *op = a->added.each[i];
        if (is_wanted(a, op) && front_of(op)->stands_for(op, g->type, model) &&
            (ok = prepare_op(op, error)) && group_workload_for(op, g, &storage, &w)) {
            add_calls(a, &w, g);
            *taken = true;
        }
    }
    if (ok && names_a_built_in(a, g, &storage, &w)) {
        add_calls(a, &w, g);
        *taken = true;
    }
    pool_free(&storage);
    return ok;
}

/* One that --op names; or, without that, any if there is no workload at all. */
static const tb_op *project_op_without_work(const axes *a) {
    for (int i = 0; i < a->added.count; i++) {
        const tb_op *op = a->added.each[i];
        bool has_work = !is_wanted(a, op) || (!a->given[AXIS_OP] && a->workload_count);
        for (size_t w = 0; !has_work && w < a->workload_count; w++)
            has_work = a->workloads[w].op == op;
        if (!has_work)
            return op;
    }
    return NULL;
}

static bool add_workloads(axes *a, const profile *p, const char *path, tb_error *error) {
    if (!p->has_shapes)
        return tb_fail(error, "%s has no shapes, so it gives no workloads; %s", path,
                       HOW_TO_RECORD_SHAPES);
    double us = 0;
    size_t kernels = 0;
    for (size_t i = 0; i < p->count && (!a->top || kernels < a->top); i++) {
        size_t before = a->workload_count;
        bool taken;
        if (!add_group(a, p->groups[i], &taken, error))
            return false;
        us += taken ? p->groups[i]->total_us : 0;
        kernels += a->workload_count > before;
    }
    const tb_op *idle = project_op_without_work(a);
    if (idle)
        return tb_fail(error,
                       "%s has no kernel of the type of %s with inputs that it takes%s; --like OP "
                       "gives it the kernels that a built-in operator models",
                       path, idle->name, a->top ? ", among the --top" : "");
    if (!a->workload_count)
        return tb_fail(error, "%s has no kernel that %s models", path,
                       a->given[AXIS_OP] ? a->given[AXIS_OP] : "an operator");
    if (a->takes_its_chip && !a->given[AXIS_TARGET]) {
        a->lists[AXIS_TARGET].values->item = chip_for(p, NULL);
        a->lists[AXIS_TARGET].count = 1;
    }
    if (us < 0.995 * p->total_us)
        warning("the %zu workload%s from %s hold%s %.0f%% of its vector time: %s, as measured",
                a->workload_count, plural(a->workload_count), path,
                a->workload_count == 1 ? "s" : "", 100 * us / p->total_us,
                show_seconds(1e-6 * us).text);
    return true;
}

static bool load(axes *a, const char *path, tb_error *error) {
    profile p;
    bool loaded = profile_read(&p, (char *const[]){(char *)path}, 1, error) &&
                  add_workloads(a, &p, path, error);
    profile_free(&p);
    return loaded;
}

const workload_source profile_source = {
    "profile", "Take the workloads from a profiler's CSV, and weigh them by their calls", load};
