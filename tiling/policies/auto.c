/* The best tiling that we know for the target. */
#include "tiling/policies/auto.h"

#include "tiling/policies.h"

static bool plan_auto(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    if (!request->target->is_host)
        return tb_auto_chip(request, plan, why_not);
    tb_auto_host(request, plan);
    return true;
}

const tb_policy tb_policy_auto = {"auto", "the best that we know for the target", plan_auto};
