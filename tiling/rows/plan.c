/* Asks a policy to cut the rows, and multiplies its plan by one over the columns. */
#include <inttypes.h>
#include <string.h>

#include "tiling/kind.h"
#include "tiling/policies.h"
#include "tiling/policies/auto.h"
#include "tiling/rows/rows.h"
#include "tiling/split.h"

void tb_plan_add_rows(tb_plan *plan, tb_share rows, tb_share columns) {
    int core = plan->cores;
    if (!rows.length || !columns.length)
        return;
    tb_plan_add(plan, rows.start, rows.length, rows.tile, rows.step);
    if (plan->columns && plan->cores > core) {
        columns.step = columns.step ? columns.step : columns.tile;
        plan->columns[core] = columns;
    }
}

int tb_plan_split(const tb_plan *plan) {
    int most = 1;
    for (int first = 0; plan->columns && first + most < plan->cores; first++) {
        int count = 1;
        for (int core = first + 1; core < plan->cores; core++)
            count += tb_same_share(&plan->shares[first], &plan->shares[core]);
        most = (int)tb_max(most, count);
    }
    return most;
}

/* Where a block of rows is more than a tile holds, a core gathers a block's results over several
 * tiles. For that its rows must follow one another. */
static bool shorten_tiles(const tb_request *request, const tb_row_cut *cut, tb_plan *plan,
                          tb_error *why_not) {
    for (tb_share *s = plan->shares; s < plan->shares + plan->cores; s++) {
        if (s->tile != cut->block)
            continue;
        if (s->length > s->tile && s->step != s->tile)
            return tb_fail(why_not,
                           "cores must take turns in %" PRId64 " rows, to own whole blocks on %s, "
                           "and a tile holds %" PRId64,
                           cut->block, request->target->name, cut->tile.rows);
        s->tile = s->step = cut->tile.rows;
    }
    return true;
}

bool tb_add_columns(const tb_request *request, const tb_row_cut *cut, tb_plan *plan,
                    tb_error *why_not) {
    if (cut->tile.rows < cut->block && !shorten_tiles(request, cut, plan, why_not))
        return false;
    int split = cut->split, groups = (int)tb_min(plan->cores, plan->room / split);
    plan->excess = (plan->excess + plan->cores - groups) * split;
    tb_plan parts = {.shares = plan->columns};
    if (split == 1)
        tb_plan_add(&parts, 0, request->columns, cut->tile.columns, 0);
    else
        tb_split_balanced(&parts, request->columns, cut->unit, split, cut->tile.columns);
    plan->cores = groups * split;
    for (int group = groups; group--;) {
        for (int part = split; part--;) {
            plan->shares[group * split + part] = plan->shares[group];
            plan->columns[group * split + part] = plan->columns[part];
        }
    }
    return true;
}

/* What a policy that cut the columns itself must still respect. */
static bool honours_request(const tb_request *request, const tb_policy *policy, const tb_plan *plan,
                            tb_error *why_not) {
    int64_t asked = request->tile_elements;
    for (int core = 0; core < plan->cores; core++) {
        tb_area tile = tb_tile_area(plan, core);
        if (asked && (double)tile.rows * (double)tile.columns > (double)asked)
            return tb_fail(why_not,
                           "%s does not honour a tile of %" PRId64 " elements: it chose %" PRId64
                           " by %" PRId64,
                           policy->name, asked, tile.rows, tile.columns);
        if (!request->footprint->rows.state_bytes &&
            tb_cuts_rows(request->footprint, &plan->columns[core]))
            return tb_fail(why_not, "%s cuts rows, and the operator takes only whole rows",
                           policy->name);
    }
    int split = request->split ? tb_plan_split(plan) : 0;
    return split == request->split ||
           tb_fail(why_not, "%s does not honour a split of %d: it chose %d", policy->name,
                   request->split, split);
}

static bool has_columns(const tb_plan *plan) {
    for (int core = 0; core < plan->cores; core++)
        if (plan->columns[core].length)
            return true;
    return false;
}

static bool ask_for_rows(tb_request *request, const tb_policy *policy, bool fills_ub, tb_plan *plan,
                         tb_error *why_not) {
    tb_row_cut cut, largest;
    int split = (int)tb_max(request->split, 1);
    if (!tb_cut_rows(request, split, TB_TILE_AUTO, &largest, why_not))
        return false;
    cut = largest;
    if (request->tile_elements &&
        !tb_cut_rows(request, split, request->tile_elements, &cut, why_not))
        return false;
    request->split = request->split ? cut.split : 0;
    request->cores /= split;
    request->block = cut.block;
    request->column_tile = cut.tile.columns;
    request->max_tile =
        tb_max(request->tile_elements ? cut.tile.rows : largest.tile.rows, cut.block);
    request->tile = request->tile_elements || fills_ub ? request->max_tile : TB_TILE_AUTO;

    memset(plan->columns, 0, plan->room * sizeof *plan->columns);
    if (!tb_ask_policy(policy, request, plan, why_not))
        return false;
    if (!has_columns(plan)) {
        if (!tb_honours_tile(policy, request, plan, why_not) ||
            !tb_add_columns(request, &cut, plan, why_not))
            return false;
    } else if (!honours_request(request, policy, plan, why_not)) {
        return false;
    }
    return !plan->dynamic || tb_plan_split(plan) == 1 ||
           tb_fail(why_not, "cores that take rows from a counter cannot share them");
}

bool tb_row_plan_make(tb_request *request, const tb_tiling *tiling, tb_plan *plan,
                      tb_error *why_not) {
    const tb_row_shape *shape = &request->footprint->rows;
    if (tiling->split < 0 || tiling->split > tiling->cores)
        return tb_fail(why_not, "a split of %d needs that many cores, and there are %d",
                       tiling->split, tiling->cores);
    request->elements = shape->count;
    request->columns = shape->columns;
    request->column_block = request->block;
    request->split = tiling->split;
    request->tile_elements = tb_max(tiling->tile_bytes, 0) / request->widest;
    tb_plan_set_rank(plan, 2, plan->room);
    bool fills_ub = tiling->tile_bytes == TB_TILE_MAX;
    return tiling->policy == &tb_policy_auto
               ? tb_auto_rows(request, fills_ub, plan, why_not)
               : ask_for_rows(request, tiling->policy, fills_ub, plan, why_not);
}
