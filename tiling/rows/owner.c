/* Which core and tile of a row plan write an element. */
#include "tiling/coverage.h"
#include "tiling/kind.h"
#include "tiling/rows/rows.h"

static int64_t tiles_of(const tb_share *share) {
    return tb_ceil_div(share->length, share->tile);
}

/* For each tile of rows: the turns that only scan, and those that write. */
typedef struct {
    int64_t scans, writes;
} turns;

static turns turns_across(const tb_footprint *footprint, const tb_share *columns) {
    if (!tb_cuts_rows(footprint, columns))
        return (turns){0, 1};
    return (turns){tiles_of(columns),
                   footprint->rows.element_bytes ? tiles_of(columns) : !columns->start};
}

int64_t tb_row_turns(const tb_footprint *footprint, const tb_plan *plan, int core) {
    const tb_share *rows = &plan->shares[core];
    turns across = turns_across(footprint, &plan->columns[core]);
    return tb_ceil_div(plan->dynamic ? footprint->rows.count : rows->length, rows->tile) *
           (across.scans + across.writes);
}

void tb_row_owner(const tb_footprint *footprint, const tb_plan *plan, int64_t element, int *core,
                  int64_t *tile) {
    const tb_row_shape *shape = &footprint->rows;
    int64_t row = element, column = 0;
    if (!shape->reduces) {
        row = element / shape->step / shape->columns * shape->step + element % shape->step;
        column = element / shape->step % shape->columns;
    }
    *tile = *core = -1;
    for (int i = 0; i < plan->cores && *tile < 0; i++) {
        const tb_share *rows = &plan->shares[i], *columns = &plan->columns[i];
        if (!tb_owns(rows, row) || !tb_owns(columns, column))
            continue;
        turns across = turns_across(footprint, columns);
        int64_t down = (plan->dynamic ? row : tb_owned_before(rows, row)) / rows->tile;
        *core = plan->dynamic ? -1 : i;
        *tile = (tb_shares_rows(footprint, columns) ? tiles_of(rows) : down + 1) * across.scans +
                down * across.writes + tb_owned_before(columns, column) / columns->tile;
    }
}
