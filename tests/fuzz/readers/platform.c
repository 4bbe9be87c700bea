/* Platform .ini files. On any target that one yields, every built-in policy must be sound. */
#include <math.h>

#include "bench/trial/trial.h"
#include "tests/fuzz/harness.h"
#include "tiling/cost.h"
#include "tiling/policies.h"

static void plan_on(const tb_target *target, const char *op, int64_t elements) {
    static tb_share shares[TB_MAX_CORES];
    workload w = workload_of(tb_op_find(op), TB_F16, (extents){1, {elements}});
    tb_footprint footprint;
    tb_error error;
    require(workload_footprint(&w, &footprint, &error), "a footprint");
    for (int i = 0; tb_policy_at(i); i++) {
        tb_tiling tiling = {target,       tb_policy_at(i),
                            TB_TILE_AUTO, .cores = target->cores,
                            .buffers = 2, .path = TB_PATH_STAGED};
        tb_plan plan = {.shares = shares};
        tb_fault fault;
        if (!tb_plan_make(&footprint, &tiling, &plan, &error))
            continue;
        require(tb_plan_check(&footprint, target, 2, &plan, &fault), fault.detail.message);
        double time = tb_plan_estimate(&footprint, &tiling, &plan).total_us;
        require(isfinite(time) && time > 0, "an estimate");
    }
}

bool read_and_use(FILE *stream, tb_error *error) {
    tb_target target;
    bool ok = __real_tb_target_read(file_of(stream), &target, error);
    if (ok) {
        plan_on(&target, "add", 1999);
        plan_on(&target, "less_equal_select", INT64_C(1) << 33);
    }
    return ok;
}
