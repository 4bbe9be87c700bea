/* Matmul: all cores share K, or as many as --split or --grid leave for it. */
#include "tiling/matmul/cut.h"

static bool plan_split_k(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    const tb_tiling *asked = request->tiling;
    int split = asked->split ? asked->split
                             : request->cores / (int)tb_max(asked->grid.m * asked->grid.n, 1);
    return tb_plan_cut(request, tb_even_grid(request, request->cores, split, true), plan, why_not);
}

const tb_policy tb_policy_split_k = {
    "split-k", "matmul: cores share K, and a second phase adds their sums", plan_split_k};
