/* The tiling policy @NAME@. As a start it gives every core the same number of whole blocks, until
 * the tensor runs out. Lengths are in elements; <tilebench/policy.h> describes the request. */
#include <tilebench/plugin.h>

static bool cut(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)why_not; /* where no plan exists: return tb_fail(why_not, "the reason"); */
    int64_t share = tb_round_up(tb_ceil_div(request->elements, request->cores), request->block);
    int64_t tile = request->tile ? request->tile : tb_min(share, request->max_tile);
    for (int64_t start = 0; start < request->elements; start += share) {
        int64_t length = tb_min(share, request->elements - start);
        tb_plan_add(plan, start, length, tile, 0);
    }
    return true;
}

static const tb_policy policy = {
    .name = "@NAME@",
    .summary = "equal shares of whole blocks, the last one short",
    .plan = cut,
};

TB_PLUGIN(plugin) {
    tb_plugin_add_policy(plugin, &policy);
}
