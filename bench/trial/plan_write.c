
#include "bench/base/memory.h"
#include "bench/results/identity.h"
#include "bench/sources/ascendc/tiling.h"
#include "bench/trial/plan_file.h"
#include "tiling/cost.h"

/* A plan that was made has its shares under "cores", and without one that is their number. */
static void add_request(json_t *record, const trial *t) {
    pool storage = {0};
    point p = {0};
    point_set_workload(&p, &t->workload, &storage);
    point_set_configuration(&p, &t->configuration, &storage);
    p.ub = t->configuration.ub;
    field_set fields = fields_with(ROLE_WORKLOAD) | FIELD(target) | FIELD(ub) | FIELD(policy) |
                       FIELD(tile) | FIELD(split_choice) | FIELD(buffers) | FIELD(set) |
                       FIELD(block) | FIELD(grid) | FIELD(order);
    if (t->verdict == TRIAL_INFEASIBLE || t->tiling)
        fields |= FIELD(cores) | FIELD(tile_bytes);
    add_members(record, fields_to_json(&p, fields));
    pool_free(&storage);
}

static json_t *share_to_json(const tb_share *s) {
    return json_pack("{sIsIsIsI}", "start", (json_int_t)s->start, "length", (json_int_t)s->length,
                     "tile", (json_int_t)s->tile, "step", (json_int_t)s->step);
}

static void add_shares(json_t *record, const tb_plan *plan) {
    int rank = tb_plan_rank(plan);
    json_t *cores = json_array();
    for (int core = 0; core < plan->cores; core++) {
        json_t *shares = rank == 1 ? share_to_json(&plan->shares[core]) : json_object();
        for (int side = 0; rank > 1 && side < rank; side++)
            json_object_set_new(shares, side_keys[side],
                                share_to_json(&tb_plan_side(plan, side)[core]));
        json_array_append_new(cores, shares);
    }
    if (plan->l1_blocks[0])
        json_object_set_new(
            record, "l1_blocks",
            json_pack("[II]", (json_int_t)plan->l1_blocks[0], (json_int_t)plan->l1_blocks[1]));
    json_object_set_new(record, "cores", cores);
    if (plan->dynamic)
        json_object_set_new(record, "dynamic", json_true());
}

static void add_figures(json_t *record, const trial *t) {
    const tb_tiling *tiling = &t->configuration.job.tiling;
    point p = {.counts = trial_counts(t),
               .bytes = t->footprint.bytes_read + t->footprint.bytes_written};
    p.tile_bytes = p.counts.tile_bytes;
    p.flops = tb_flops(&t->footprint);
    pool storage = {0};
    if (p.flops)
        point_set_matmul_plan(&p, &t->plan, &storage);
    field_set in_short =
        FIELD(shares) | FIELD(column_shares) | FIELD(depth_shares) | FIELD(step_shares);
    add_members(record, fields_to_json(&p, FIELD(tile_bytes) | FIELD(bytes) | FIELD(flops) |
                                               (fields_with(ROLE_COUNTED) & ~in_short)));
    pool_free(&storage);
    if (!tiling->target->timing)
        return;
    tb_estimate e = trial_estimate(t);
    json_t *parts =
        json_pack("{sfsfsfsfsfsf}", "launch", e.launch_us, "memory", e.memory_us, "core", e.core_us,
                  "copy_in", e.copy_in_us, "vector", e.vector_us, "copy_out", e.copy_out_us);
    if (tb_is_matmul(&t->footprint))
        add_members(parts, json_pack("{sfsf}", "load", e.load_us, "cube", e.cube_us));
    add_members(record,
                json_pack("{sfsfsfsosssb}", "estimate_us", e.total_us, "estimate_warm_us",
                          e.warm_us, "estimate_flushed_us", e.flushed_us, "estimate_parts_us",
                          parts, "bottleneck", e.bottleneck, "calibrated", e.calibrated));
}

static void add_tiling(json_t *record, const ascendc_tiling *tiling) {
    const tb_host_tiling *r = &tiling->result;
    if (tiling->kernel)
        add_members(record,
                    json_pack("{sI sI sI so}", "block_dim", (json_int_t)r->cores, "tiling_key",
                              (json_int_t)r->key, "workspace_bytes", (json_int_t)r->workspace_bytes,
                              "tiling_data", tiling_to_json(tiling)));
}

json_t *plan_to_json(const trial *t) {
    static const char *const statuses[] = {[TRIAL_SOUND] = "ok",
                                           [TRIAL_INFEASIBLE] = "infeasible",
                                           [TRIAL_FAULTY] = "wrong",
                                           [TRIAL_WRONG] = "wrong"};
    json_t *record = json_object();
    add_request(record, t);
    json_object_set_new(record, "status", json_string(statuses[t->verdict]));
    if (t->verdict == TRIAL_SOUND) {
        add_figures(record, t);
    } else if (t->verdict == TRIAL_FAULTY) {
        json_object_set_new(record, "fault", json_string(t->faults[0].name));
        json_object_set_new(record, "reason", text_to_json(t->faults[0].detail.message));
    } else if (t->verdict == TRIAL_WRONG) {
        autofree char *reason = trial_reason(t, "; ");
        json_object_set_new(record, "fault", json_string(t->diagnostic.fault.name));
        json_object_set_new(record, "reason", text_to_json(reason));
    } else {
        json_object_set_new(record, "reason", text_to_json(t->why_not.message));
    }
    if (t->tiling)
        add_tiling(record, t->tiling);
    else if (t->verdict != TRIAL_INFEASIBLE)
        add_shares(record, &t->plan);
    return record;
}

void print_plan_json(const trial *t) {
    print_rounded_json(plan_to_json(t), 9);
}
