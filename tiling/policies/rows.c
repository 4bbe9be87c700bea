/* Matmul: each core takes some rows of A, and reads all of B. */
#include <inttypes.h>

#include "tiling/matmul/cut.h"

static bool plan_rows(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    const tb_tiling *asked = request->tiling;
    if (asked->grid.n > 1)
        return tb_fail(why_not, "rows does not cut N, and the grid has %" PRId64 " cores along it",
                       asked->grid.n);
    tb_cut cut = tb_even_grid(request, request->cores, (int)tb_max(asked->split, 1), false);
    return tb_plan_cut(request, cut, plan, why_not);
}

const tb_policy tb_policy_rows = {"rows", "matmul: each core takes rows of A, and all of B",
                                  plan_rows};
