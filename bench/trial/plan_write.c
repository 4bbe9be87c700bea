#include <stdlib.h>

#include "bench/results/point.h"
#include "bench/trial/plan_file.h"
#include "tiling/cost.h"

static void set_axis(json_t *record, const char *key, axis_id axis, const trial *t) {
    char *text = axis_text(axis, &t->workload, &t->configuration);
    if (*text)
        json_object_set_new(record, key, text_to_json(text));
    free(text);
}

static void add_request(json_t *record, const trial *t) {
    const workload *w = &t->workload;
    json_t *shape = json_array();
    for (int d = 0; d < w->shape.rank; d++)
        json_array_append_new(shape, json_integer(w->shape.sizes[d]));
    set_axis(record, "op", AXIS_OP, t);
    set_axis(record, "dtype", AXIS_DTYPE, t);
    json_object_set_new(record, "shape", shape);
    set_axis(record, "layout", AXIS_LAYOUT, t);
    if (w->inputs)
        json_object_update_new(record, json_pack("{sisi}", "inputs", w->inputs, "dim", w->dim));
    set_axis(record, "attrs", AXIS_ATTR, t);
    set_axis(record, "target", AXIS_TARGET, t);
    if (t->configuration.ub)
        json_object_set_new(record, "ub", json_integer(t->configuration.ub));
    set_axis(record, "policy", AXIS_POLICY, t);
    json_object_set_new(record, "buffers", json_integer(t->configuration.job.tiling.buffers));
}

static void add_shares(json_t *record, const tb_plan *plan) {
    json_t *cores = json_array();
    for (const tb_share *s = plan->shares; s < plan->shares + plan->cores; s++)
        json_array_append_new(cores, json_pack("{sIsIsIsI}", "start", (json_int_t)s->start,
                                               "length", (json_int_t)s->length, "tile",
                                               (json_int_t)s->tile, "step", (json_int_t)s->step));
    json_object_set_new(record, "cores", cores);
    if (plan->dynamic)
        json_object_set_new(record, "dynamic", json_true());
}

static void add_figures(json_t *record, const trial *t) {
    const tb_tiling *tiling = &t->configuration.job.tiling;
    const point p = {.counts = tb_plan_count(&t->footprint, tiling, &t->plan)};
    json_object_set_new(record, "tile_bytes", json_integer(p.counts.tile_bytes));
    json_object_set_new(record, "bytes",
                        json_integer(t->footprint.bytes_read + t->footprint.bytes_written));
    FOR_EACH_FIELD(f, fields_with(ROLE_COUNTED))
    json_object_set_new(record, f->name, field_to_json(f, &p));
    if (!tiling->target->timing)
        return;
    tb_estimate e = tb_plan_estimate(&t->footprint, tiling, &t->plan);
    json_t *parts =
        json_pack("{sfsfsfsfsfsf}", "launch", e.launch_us, "memory", e.memory_us, "core", e.core_us,
                  "copy_in", e.copy_in_us, "vector", e.vector_us, "copy_out", e.copy_out_us);
    json_object_update_new(record, json_pack("{sfsosssb}", "estimate_us", e.total_us,
                                             "estimate_parts_us", parts, "bottleneck", e.bottleneck,
                                             "calibrated", e.calibrated));
}

void plan_write(const trial *t, FILE *out) {
    static const char *const statuses[] = {
        [TRIAL_SOUND] = "ok", [TRIAL_INFEASIBLE] = "infeasible", [TRIAL_FAULTY] = "wrong"};
    json_t *record = json_object();
    add_request(record, t);
    json_object_set_new(record, "status", json_string(statuses[t->verdict]));
    if (t->verdict == TRIAL_SOUND) {
        add_figures(record, t);
    } else if (t->verdict == TRIAL_FAULTY) {
        json_object_set_new(record, "fault", json_string(t->faults[0].name));
        json_object_set_new(record, "reason", text_to_json(t->faults[0].detail.message));
    } else {
        json_object_set_new(record, "reason", text_to_json(t->why_not.message));
    }
    if (t->verdict != TRIAL_INFEASIBLE)
        add_shares(record, &t->plan);
    json_dumpf(record, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
    fputc('\n', out);
    json_decref(record);
}
