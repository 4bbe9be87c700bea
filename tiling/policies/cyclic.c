/* Core p takes tiles p, p + P, p + 2P, ... */
#include "tiling/split.h"

static bool plan_cyclic(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)why_not;
    int64_t n = request->elements, tile = tb_tile_for(request, tb_ceil_div(n, request->cores));
    bool leaves_idle_cores = tb_ceil_div(n, tile) < request->cores;
    if (request->tile == TB_TILE_AUTO && leaves_idle_cores)
        tile = tb_max(tb_round_down(n / request->cores, request->block), request->block);
    tb_split_cyclic(plan, n, request->cores, tile);
    return true;
}

const tb_policy tb_policy_cyclic = {"cyclic", "core p takes tiles p, p+P, p+2P, ...", plan_cyclic};
