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

static profile p; /* read once, for profiled_chip() and then for load() */

static void read_once(const char *path) {
    if (!p.count)
        profile_read(&p, (char *const[]){(char *)path}, 1);
}

const char *profiled_chip(const char *path) {
    read_once(path);
    return chip_for(&p, NULL)->name;
}

static void load(axes *a, const char *path) {
    read_once(path);
    if (!p.has_shapes)
        die("%s has no shapes, so it gives no workloads; %s", path, HOW_TO_RECORD_SHAPES);
    double us = 0;
    for (size_t i = 0; i < p.count && (!a->top || a->workload_count < a->top); i++) {
        pool storage = {0};
        workload w;
        tb_footprint footprint;
        if (group_workload(p.groups[i], &storage, &w, &footprint) && is_wanted(a, w.op)) {
            size_t index = axes_add_workload(a, w);
            a->workloads[index].calls += p.groups[i]->calls;
            us += p.groups[i]->total_us;
        }
        pool_free(&storage);
    }
    if (!a->workload_count)
        die("%s has no kernel that %s models", path,
            a->given[AXIS_OP] ? a->given[AXIS_OP] : "an operator");
    if (us < 0.995 * p.total_us)
        warning("the %zu workload%s from %s hold%s %.0f%% of its vector time: %s, as measured",
                a->workload_count, plural(a->workload_count), path,
                a->workload_count == 1 ? "s" : "", 100 * us / p.total_us,
                show_seconds(1e-6 * us).text);
    profile_free(&p);
    p = (profile){0};
}

const workload_source profile_source = {
    "profile", "Take the workloads from a profiler's CSV, and weigh them by their calls", load};
