/* Matmul: a grid of cores whose parts of C are as square as can be, so that each reads least. */
#include "tiling/matmul/cut.h"

static bool plan_square(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    int split = (int)tb_max(request->tiling->split, 1);
    return tb_plan_cut(request, tb_even_grid(request, request->cores, split, true), plan, why_not);
}

const tb_policy tb_policy_square = {
    "square", "matmul: a grid of cores whose parts of C are nearly square", plan_square};
