/* Which core and tile write an element. */
#include "tiling/checker.h"
#include "tiling/coverage.h"
#include "tiling/matmul/matmul.h"
#include "tiling/rows/rows.h"

static int64_t tiles_of(const tb_share *share) {
    return tb_ceil_div(share->length, share->tile);
}

static int64_t tiles_down(const tb_footprint *footprint, const tb_plan *plan, int core) {
    int64_t all = plan->columns ? footprint->rows.count : footprint->elements;
    return plan->dynamic ? tb_ceil_div(all, plan->shares[core].tile)
                         : tiles_of(&plan->shares[core]);
}

/* For each tile of rows: the turns that only scan, and those that write. */
typedef struct {
    int64_t scans, writes;
} turns;

static turns turns_across(const tb_footprint *footprint, const tb_plan *plan, int core) {
    if (!plan->columns || !tb_cuts_rows(footprint, &plan->columns[core]))
        return (turns){0, 1};
    const tb_share *columns = &plan->columns[core];
    return (turns){tiles_of(columns),
                   footprint->rows.element_bytes ? tiles_of(columns) : !columns->start};
}

int64_t tb_plan_turns(const tb_footprint *footprint, const tb_plan *plan, int core) {
    if (tb_is_matmul(footprint))
        return tb_matmul_turns(footprint, plan, core);
    turns across = turns_across(footprint, plan, core);
    return tiles_down(footprint, plan, core) * (across.scans + across.writes);
}

void tb_plan_owner(const tb_footprint *footprint, const tb_plan *plan, int64_t element, int *core,
                   int64_t *tile) {
    if (tb_is_matmul(footprint)) {
        tb_matmul_owner(footprint, plan, element, core, tile);
        return;
    }
    const tb_row_shape *shape = &footprint->rows;
    int64_t row = element, column = 0;
    if (plan->columns && !shape->reduces) {
        row = element / shape->step / shape->columns * shape->step + element % shape->step;
        column = element / shape->step % shape->columns;
    }
    *tile = *core = -1;
    for (int i = 0; i < plan->cores && *tile < 0; i++) {
        const tb_share *rows = &plan->shares[i], *columns = plan->columns ? &plan->columns[i] : 0;
        if (!tb_owns(rows, row) || (columns && !tb_owns(columns, column)))
            continue;
        turns across = turns_across(footprint, plan, i);
        int64_t down = (plan->dynamic ? row : tb_owned_before(rows, row)) / rows->tile;
        bool shared = columns && tb_shares_rows(footprint, columns);
        *core = plan->dynamic ? -1 : i;
        *tile = (shared ? tiles_of(rows) : down + 1) * across.scans + down * across.writes +
                (columns ? tb_owned_before(columns, column) / columns->tile : 0);
    }
}
