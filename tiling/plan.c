#include "tiling/plan.h"

#include <inttypes.h>
#include <string.h>

#include "tiling/check.h"
#include "tiling/kind.h"
#include "tiling/policies.h"

void tb_plan_add(tb_plan *plan, int64_t start, int64_t length, int64_t tile, int64_t step) {
    if (!length)
        return;
    if (plan->room && (plan->cores < 0 || plan->cores >= plan->room))
        plan->excess++;
    else
        plan->shares[plan->cores++] = (tb_share){start, length, tile, step ? step : tile};
}

int64_t tb_plan_tile(const tb_plan *plan) {
    int64_t tile = 0;
    for (int core = 0; core < plan->cores; core++)
        tile = tb_max(tile, plan->shares[core].tile);
    return tile;
}

int tb_plan_parts(const tb_plan *plan, tb_side side, tb_share *parts) {
    int count = 0;
    for (int core = 0; core < plan->cores; core++) {
        int twin = 0;
        parts[count] = tb_plan_side(plan, side)[core];
        while (!tb_same_share(&parts[twin], &parts[count]))
            twin++;
        count += twin == count;
    }
    return count;
}

/* Whether the target can copy a tile of the bytes that the user asked for. */
static bool is_whole(const tb_request *request, int64_t bytes, tb_error *why_not) {
    if (bytes == TB_TILE_MAX)
        return true;
    if (bytes < 0 || bytes % request->widest)
        return tb_fail(why_not, "a tile of %" PRId64 " bytes is not whole elements of %d bytes",
                       bytes, request->widest);
    if (!request->target->partial_blocks && bytes / request->widest % request->block)
        return tb_fail(why_not,
                       "a tile of %" PRId64 " bytes is not a multiple of %" PRId64
                       ", and %s copies only whole blocks",
                       bytes, request->block * request->widest, request->target->name);
    return true;
}

bool tb_ask_policy(const tb_policy *policy, const tb_request *request, tb_plan *plan,
                   tb_error *why_not) {
    tb_share *shares = plan->shares, *columns = plan->columns;
    int room = plan->room;
    why_not->message[0] = '\0';
    bool feasible = policy->plan(request, plan, why_not);
    int cores = (int)tb_min(tb_max(plan->cores, 0), room);
    if (plan->shares != shares) /* the policy pointed at an array of its own */
        memmove(shares, plan->shares, cores * sizeof *shares);
    plan->excess += tb_max(plan->cores, room) - room;
    plan->shares = shares;
    plan->columns = columns;
    plan->room = room;
    plan->cores = cores;
    if (!feasible && !why_not->message[0])
        tb_fail(why_not, "%s gave no reason", policy->name);
    return feasible;
}

/* Otherwise a point would be timed under the name of a tile that it does not use. */
bool tb_honours_tile(const tb_policy *policy, const tb_request *request, const tb_plan *plan,
                     tb_error *why_not) {
    return request->tile == TB_TILE_AUTO || tb_plan_tile(plan) <= request->tile ||
           tb_fail(why_not, "%s does not honour a tile of %" PRId64 " %s: it chose %" PRId64,
                   policy->name, request->tile, request->columns ? "rows" : "elements",
                   tb_plan_tile(plan));
}

bool tb_flat_plan_make(tb_request *request, const tb_tiling *tiling, tb_plan *plan,
                       tb_error *why_not) {
    const tb_footprint *footprint = request->footprint;
    const tb_target *target = request->target;
    if (tiling->split > 1 && request->elements)
        return tb_fail(why_not, "only a row operator has rows for %d cores to share",
                       tiling->split);
    request->max_tile = tb_max_tile(footprint, target, tiling->buffers);
    if (!request->max_tile) /* then not one block fits, and this says by how much */
        return tb_fits_ub(footprint, target, request->block, tiling->buffers, why_not);
    request->tile = tiling->tile_bytes == TB_TILE_MAX ? request->max_tile
                                                      : tiling->tile_bytes / request->widest;
    if (request->tile && !tb_fits_ub(footprint, target, request->tile, tiling->buffers, why_not))
        return false;
    /* A policy deals out blocks of the output, and is not at fault for the inputs'. */
    return !request->elements ||
           (tb_ask_policy(tiling->policy, request, plan, why_not) &&
            tb_honours_tile(tiling->policy, request, plan, why_not) &&
            (target->partial_blocks || tb_fits_sources(footprint, target, plan, why_not)));
}

static bool suits(const tb_footprint *footprint, const tb_tiling *tiling, tb_error *why_not) {
    const char *name = tiling->policy->name;
    if (tb_is_matmul(footprint))
        return tb_policy_suits(tiling->policy, true) ||
               tb_fail(why_not,
                       "%s does not cut a matmul; rows, square, split-k, stream-k and auto do",
                       name);
    if (tiling->block.m || tiling->grid.m || tiling->order)
        return tb_fail(why_not, "only a matmul has a block, a grid and an order");
    return tb_policy_suits(tiling->policy, false) ||
           tb_fail(why_not, "%s cuts only a matmul", name);
}

bool tb_plan_make(const tb_footprint *footprint, const tb_tiling *tiling, tb_plan *plan,
                  tb_error *why_not) {
    const tb_target *target = tiling->target;
    *plan = (tb_plan){.shares = plan->shares, .room = tiling->cores};
    if (tiling->cores < 1 || tiling->buffers < 1)
        return tb_fail(why_not, "a plan needs at least 1 core and 1 buffer, not %d and %d",
                       tiling->cores, tiling->buffers);
    if (footprint->elements > TB_MAX_ELEMENTS)
        return tb_fail(why_not, "%" PRId64 " elements are more than the limit of %" PRId64,
                       footprint->elements, TB_MAX_ELEMENTS);
    if (!suits(footprint, tiling, why_not) ||
        !tb_fits_target(footprint, target, tiling->cores, why_not) ||
        !tb_fits_queues(footprint, target, tiling->buffers, why_not) ||
        !tb_fits_copies(footprint, target, why_not))
        return false;

    tb_request request = {
        .target = target,
        .elements = footprint->elements,
        .widest = footprint->widest,
        .narrowest = footprint->narrowest,
        .block = tb_block_elements(footprint, target),
        .cores = tiling->cores,
        .buffers = tiling->buffers,
        .tile = TB_TILE_AUTO,
        .direct = tiling->path == TB_PATH_DIRECT,
        .footprint = footprint,
    };
    if (tiling->tile_bytes && !is_whole(&request, tiling->tile_bytes, why_not))
        return false;
    if (tb_plan_kind_for(footprint)->make(&request, tiling, plan, why_not))
        return true;
    plan->cores = 0;
    return false;
}
