/* Cores take the next tile from a shared counter. The shares are those of cores of equal speed. */
#include "tiling/split.h"

/* Enough tiles to even out a slow core, and few enough that the counter costs little. */
enum { TILES_PER_CORE = 8, LEAST_TILE_BYTES = 4096 };

static bool plan_dynamic(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    if (!request->target->is_host)
        return tb_fail(why_not, "dynamic runs only on the host: the cores of %s share no counter",
                       request->target->name);
    int64_t n = request->elements;
    int64_t wanted = tb_round_up(tb_ceil_div(n, TILES_PER_CORE * request->cores),
                                 tb_in_request_units(request, LEAST_TILE_BYTES / request->widest));
    tb_split_cyclic(plan, n, request->cores, tb_tile_for(request, tb_min(wanted, n)));
    plan->dynamic = true;
    return true;
}

const tb_policy tb_policy_dynamic = {
    "dynamic", "cores take the next tile from a shared counter; host only", plan_dynamic};
