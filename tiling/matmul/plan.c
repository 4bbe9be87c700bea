/* From a policy's cut to each core's shares. */
#include <inttypes.h>
#include <math.h>

#include "tiling/kind.h"
#include "tiling/matmul/cube.h"
#include "tiling/matmul/cut.h"

tb_mnk tb_share_units(const tb_matmul_shape *shape, const tb_target *target) {
    return target->is_host ? shape->grain : tb_fractal_units(shape);
}

/* Part `index` of `parts`. Each is whole units, and the first ones have one more than the rest. */
static tb_share part_of(int64_t length, int64_t unit, int64_t parts, int64_t index, int64_t tile) {
    if (parts == 1)
        return (tb_share){0, length, tile, tile};
    int64_t units = tb_ceil_div(length, unit), each = units / parts, longer = units % parts;
    int64_t start = (index * each + tb_min(index, longer)) * unit;
    return (tb_share){start, tb_min((each + (index < longer)) * unit, length - start), tile, tile};
}

static int64_t longest_part(int64_t length, int64_t unit, int64_t parts) {
    return part_of(length, unit, parts, 0, 0).length;
}

tb_mnk tb_largest_box(const tb_request *request, const tb_cut *cut) {
    const tb_matmul_shape *shape = &request->footprint->matmul;
    tb_mnk unit = tb_share_units(shape, request->target);
    return (tb_mnk){longest_part(shape->size.m, unit.m, cut->cores.m),
                    longest_part(shape->size.n, unit.n, cut->cores.n),
                    longest_part(tb_planned_depth(shape), unit.k, cut->cores.k)};
}

/* For each term of K, a box costs a multiplication for each of its elements, and a read for each of
 * its rows and columns. A read takes as long as about this many multiplications. */
enum { READ_COST = 32 };

tb_cut tb_even_grid(const tb_request *request, int cores, int split, bool cuts_columns) {
    const tb_tiling *asked = request->tiling;
    int64_t batches = request->footprint->matmul.batches, groups = tb_max(cores / split, 1);
    tb_cut best = {1, {1, 1, split}, asked->block, asked->order}, cut = best;
    if (asked->grid.m) {
        best.cores = (tb_mnk){asked->grid.m, asked->grid.n, split};
        best.batches = tb_max(groups / (asked->grid.m * asked->grid.n), 1);
        return best;
    }
    double least = INFINITY;
    for (cut.batches = tb_min(groups, batches); groups > 1 && cut.batches; cut.batches--) {
        int64_t each = groups / cut.batches;
        for (cut.cores.n = 1; cut.cores.n <= (cuts_columns ? each : 1); cut.cores.n++) {
            cut.cores.m = each / cut.cores.n;
            tb_mnk box = tb_largest_box(request, &cut);
            double cost = (double)tb_ceil_div(batches, cut.batches) *
                          (double)(box.m * box.n + READ_COST * (box.m + box.n));
            if (cost < least) {
                least = cost;
                best = cut;
            }
        }
    }
    return best;
}

static void add_box(tb_plan *plan, const tb_box *box) {
    int core = plan->cores++;
    tb_plan_side(plan, TB_BATCHES)[core] = box->batches;
    tb_plan_side(plan, TB_ROWS)[core] = box->m;
    tb_plan_side(plan, TB_COLUMNS)[core] = box->n;
    tb_plan_side(plan, TB_DEPTH)[core] = box->k;
    tb_plan_side(plan, TB_STEPS)[core] = box->steps;
}

static void deal_box(const tb_cut *cut, tb_box box, tb_plan *plan) {
    int64_t steps = tb_box_steps(&box), along_k = tb_ceil_div(box.k.length, box.k.tile);
    int64_t unit = cut->deal == TB_DEAL_BLOCKS ? along_k : 1;
    int64_t cores = cut->deal == TB_DEAL_BOXES ? 1 : tb_min(cut->dealt_cores, steps / unit);
    for (int64_t core = 0; core < cores; core++) {
        box.steps = part_of(steps, unit, cores, core, 1);
        add_box(plan, &box);
    }
}

static void deal_boxes(const tb_matmul_shape *shape, tb_mnk unit, const tb_cut *cut,
                       tb_plan *plan) {
    tb_mnk size = {shape->size.m, shape->size.n, tb_planned_depth(shape)};
    int64_t batches = tb_min(cut->batches, shape->batches);
    tb_mnk cores = {tb_min(cut->cores.m, tb_ceil_div(size.m, unit.m)),
                    tb_min(cut->cores.n, tb_ceil_div(size.n, unit.n)),
                    tb_min(cut->cores.k, tb_ceil_div(size.k, unit.k))};
    for (int64_t b = 0; b < batches; b++)
        for (int64_t m = 0; m < cores.m; m++)
            for (int64_t n = 0; n < cores.n; n++)
                for (int64_t k = 0; k < cores.k; k++)
                    deal_box(cut,
                             (tb_box){.batches = part_of(shape->batches, 1, batches, b, 1),
                                      .m = part_of(size.m, unit.m, cores.m, m, cut->block.m),
                                      .n = part_of(size.n, unit.n, cores.n, n, cut->block.n),
                                      .k = part_of(size.k, unit.k, cores.k, k, cut->block.k)},
                             plan);
}

bool tb_plan_cut(const tb_request *request, tb_cut cut, tb_plan *plan, tb_error *why_not) {
    const tb_matmul_shape *shape = &request->footprint->matmul;
    const tb_target *target = request->target;
    if (!cut.block.m)
        cut.block = (target->is_host ? tb_host_block
                                     : tb_cube_block)(request, tb_largest_box(request, &cut));
    if (!target->is_host) {
        tb_staging staging = tb_usual_staging(shape, target, cut.block,
                                              tb_largest_box(request, &cut).k, request->buffers);
        if (!tb_fits_cube(shape, target, cut.block, &staging, why_not))
            return false;
        plan->l1_blocks[0] = staging.l1_a;
        plan->l1_blocks[1] = staging.l1_b;
    }
    plan->order = cut.order ? cut.order : TB_ORDER_ROWS;
    deal_boxes(shape, tb_share_units(shape, target), &cut, plan);
    return true;
}

bool tb_matmul_plan_make(tb_request *request, const tb_tiling *tiling, tb_plan *plan,
                         tb_error *why_not) {
    const tb_matmul_shape *shape = &request->footprint->matmul;
    int64_t grid = tiling->grid.m ? tiling->grid.m * tiling->grid.n : 1;
    if (tiling->tile_bytes)
        return tb_fail(why_not, "a matmul's tile has three sides: give --block MxNxK, not --tile");
    if (tiling->split < 0 || grid * tb_max(tiling->split, 1) > tiling->cores)
        return tb_fail(why_not, "the grid and the split need %" PRId64 " cores, and there are %d",
                       grid * tb_max(tiling->split, 1), tiling->cores);
    if (tb_matmul_terms(shape) > (double)TB_MAX_TERMS)
        return tb_fail(why_not, "%.3g multiplications are more than the limit of 2^60",
                       tb_matmul_terms(shape));
    request->tiling = tiling;
    tb_plan_set_rank(plan, TB_MATMUL_RANK, plan->room);
    return !request->elements || tiling->policy->plan(request, plan, why_not);
}
