/* Which core and tile write an element. */
#include "tiling/coverage.h"
#include "tiling/kind.h"

int64_t tb_flat_turns(const tb_footprint *footprint, const tb_plan *plan, int core) {
    const tb_share *share = &plan->shares[core];
    return tb_ceil_div(plan->dynamic ? footprint->elements : share->length, share->tile);
}

void tb_flat_owner(const tb_footprint *footprint, const tb_plan *plan, int64_t element, int *core,
                   int64_t *tile) {
    (void)footprint;
    *tile = *core = -1;
    for (int i = 0; i < plan->cores && *tile < 0; i++) {
        const tb_share *share = &plan->shares[i];
        if (!tb_owns(share, element))
            continue;
        *core = plan->dynamic ? -1 : i;
        *tile = (plan->dynamic ? element : tb_owned_before(share, element)) / share->tile;
    }
}

int64_t tb_plan_turns(const tb_footprint *footprint, const tb_plan *plan, int core) {
    return tb_plan_kind_for(footprint)->turns(footprint, plan, core);
}

void tb_plan_owner(const tb_footprint *footprint, const tb_plan *plan, int64_t element, int *core,
                   int64_t *tile) {
    tb_plan_kind_for(footprint)->owner(footprint, plan, element, core, tile);
}
