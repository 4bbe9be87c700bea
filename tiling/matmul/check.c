/* What a matmul's plan is held to: each term of each element once, and blocks that fit. */
#include "tiling/kind.h"
#include "tiling/matmul/cube.h"

static int64_t steps_of(const tb_plan *plan, int core) {
    tb_box box = tb_box_of(plan, core);
    return tb_box_steps(&box);
}

static void check_buffers(const tb_matmul_shape *shape, const tb_target *target, int buffers,
                          const tb_plan *plan, tb_findings *findings) {
    tb_staging staging = tb_plan_staging(shape, target, plan, buffers);
    int before = findings->count;
    for (int core = 0; core < plan->cores && findings->count == before; core++) {
        tb_box box = tb_box_of(plan, core);
        if (!tb_is_idle(plan, core))
            tb_check_cube(shape, target, (tb_mnk){box.m.tile, box.n.tile, box.k.tile}, &staging,
                          core, findings);
    }
}

void tb_check_matmul(const tb_footprint *footprint, const tb_target *target, int buffers,
                     const tb_plan *plan, tb_findings *findings) {
    const tb_matmul_shape *shape = &footprint->matmul;
    if (!footprint->elements && !plan->cores)
        return;
    if (tb_matmul_terms(shape) > (double)TB_MAX_TERMS) {
        tb_fail(tb_found(findings, "unsupported", -1, -1),
                "%.3g multiplications are more than the limit of 2^60", tb_matmul_terms(shape));
        return;
    }
    const tb_factor factors[TB_MATMUL_RANK] = {
        {TB_BATCHES, "product", shape->batches},    {TB_ROWS, "row", shape->size.m},
        {TB_COLUMNS, "column", shape->size.n},      {TB_DEPTH, "term", tb_planned_depth(shape)},
        {TB_STEPS, "step", .length_for = steps_of},
    };
    if (!tb_check_product(footprint, target, plan, factors, findings))
        return;
    if (!target->is_host)
        check_buffers(shape, target, buffers, plan, findings);
    if (plan->dynamic)
        tb_fail(tb_found(findings, "unsupported", -1, -1),
                "a matmul's cores take no blocks from a shared counter");
}
