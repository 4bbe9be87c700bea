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

static bool add_workloads(axes *a, const profile *p, const char *path, tb_error *error) {
    if (!p->has_shapes)
        return tb_fail(error, "%s has no shapes, so it gives no workloads; %s", path,
                       HOW_TO_RECORD_SHAPES);
    double us = 0;
    for (size_t i = 0; i < p->count && (!a->top || a->workload_count < a->top); i++) {
        pool storage = {0};
        workload w;
        tb_footprint footprint;
        if (group_workload(p->groups[i], &storage, &w, &footprint) && is_wanted(a, w.op)) {
            size_t index = axes_add_workload(a, w);
            a->workloads[index].calls += p->groups[i]->calls;
            us += p->groups[i]->total_us;
        }
        pool_free(&storage);
    }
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
