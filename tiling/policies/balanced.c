/* Of B blocks, the first B mod P cores take one more than the rest. */
#include "tiling/split.h"

static bool plan_balanced(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)why_not;
    int64_t tile = tb_tile_for(request, tb_ceil_div(request->elements, request->cores));
    tb_split_balanced(plan, request->elements, request->block, request->cores, tile);
    return true;
}

const tb_policy tb_policy_balanced = {
    "balanced", "whole blocks, and no core has over one more than another", plan_balanced};
