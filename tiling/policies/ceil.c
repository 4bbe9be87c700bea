/* ceil(n/P) elements for each core, and what is left for the last. Starts may be unaligned. */
#include <inttypes.h>

#include "tiling/split.h"

static bool plan_ceil(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    int64_t n = request->elements, share = tb_ceil_div(n, request->cores);
    if (!request->target->partial_blocks && share < n && share % request->block)
        return tb_fail(why_not,
                       "shares of %" PRId64 " %ss are unaligned: %s copies only whole blocks "
                       "of %" PRId64,
                       share, tb_request_unit(request), request->target->name, request->block);
    tb_split_fixed(plan, n, share, tb_tile_for(request, share));
    return true;
}

const tb_policy tb_policy_ceil = {"ceil", "ceil(n/P) each, the last core short", plan_ceil};
