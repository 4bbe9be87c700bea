/* Policies for two cores with a known cost, for verdict-quality.sh. A call lasts as long as its
 * busiest core, so giving one core 10% more than half of the work makes it 10% slower. */
#include <stdlib.h>

#include <tilebench/plugin.h>

static bool cut(const tb_request *request, tb_plan *plan, int percent) {
    int64_t first = tb_round_down(request->elements * (100 + percent) / 200, request->block);
    tb_plan_add(plan, 0, first, request->tile, 0);
    tb_plan_add(plan, first, request->elements - first, request->tile, 0);
    return true;
}

static bool cut_halves(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)why_not;
    return cut(request, plan, 0);
}

static bool cut_skewed(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    const char *percent = getenv("SKEW_PERCENT");
    return percent ? cut(request, plan, atoi(percent)) : tb_fail(why_not, "set SKEW_PERCENT");
}

static const tb_policy policies[] = {
    {"halves", "half for each core", cut_halves},
    {"twin", "the same again", cut_halves},
    {"skewed", "SKEW_PERCENT more than half for the first core", cut_skewed},
};

TB_PLUGIN(plugin) {
    for (size_t i = 0; i < sizeof policies / sizeof *policies; i++)
        tb_plugin_add_policy(plugin, &policies[i]);
}
