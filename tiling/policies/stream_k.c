/* Matmul: the steps of all blocks in one line, of which each core takes an equal stretch. No core
 * is idle in a last wave, and each shares at most two blocks with others. */
#include "tiling/matmul/cut.h"

static bool plan_stream_k(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    if (request->tiling->split || request->tiling->grid.m)
        return tb_fail(why_not, "stream-k has no grid, and splits K wherever a core's steps end");
    tb_cut cut = tb_even_grid(request, 1, 1, true);
    cut.deal = TB_DEAL_STEPS;
    cut.dealt_cores = request->cores;
    return tb_plan_cut(request, cut, plan, why_not);
}

const tb_policy tb_policy_stream_k = {
    "stream-k", "matmul: each core takes the same number of steps along K, across blocks",
    plan_stream_k};
