/* What a row plan is held to: each element once, whole blocks, and tiles that fit. */
#include <inttypes.h>

#include "tiling/checker.h"
#include "tiling/coverage.h"
#include "tiling/kind.h"
#include "tiling/rows/rows.h"

static bool check_shared_row(const tb_dimension *columns) {
    const tb_row_shape *shape = &columns->footprint->rows;
    const tb_target *target = columns->target;
    int64_t bytes = shape->columns * shape->element_bytes;
    return columns->plan->cores < 2 || shape->count < 2 || bytes % target->block_bytes == 0 ||
           tb_fail(tb_found(columns->findings, "unaligned", columns->cores[1], 0),
                   "cores %d and %d share rows of %" PRId64 " bytes, so their parts meet inside a "
                   "block, and %s copies only whole blocks of %d",
                   columns->cores[0], columns->cores[1], bytes, target->name, target->block_bytes);
}

static bool has_whole_column_blocks(const tb_dimension *columns) {
    return columns->target->partial_blocks || columns->footprint->rows.side_by_side > 1 ||
           (tb_check_blocks(columns) && check_shared_row(columns));
}

/* The first row that starts inside a block and has another owner than the row before; or 0. */
static int64_t first_seam(const tb_share *s, int64_t block, int64_t rows) {
    bool takes_turns = s->length > s->tile && s->step != s->tile;
    if (s->start % block || s->start >= rows)
        return s->start < rows ? s->start : 0;
    int64_t within = tb_owned_before(s, rows), seam = s->start + within;
    if (takes_turns && within > s->tile)
        seam = s->tile % block   ? s->start + s->tile
               : s->step % block ? s->start + s->step
                                 : s->start + (within - 1) / s->tile * (s->step - s->tile) + within;
    return seam < rows && seam % block ? seam : 0;
}

/* A core may gather a block over several tiles, but no two cores may write one. */
static bool check_seams(const tb_dimension *rows) {
    const tb_row_shape *shape = &rows->footprint->rows;
    int64_t block = tb_row_block(rows->footprint, rows->target), row = 0, tile = 0;
    for (int i = 0; i < rows->plan->cores && !row; i++)
        row = first_seam(&rows->plan->shares[i], block, rows->length);
    int before = -1, after = -1;
    if (row) {
        tb_share_owner(rows->plan, row - 1, &before, &tile);
        tb_share_owner(rows->plan, row, &after, &tile);
    }
    if (before < 0 || after < 0) /* a gap, which has been named */
        return true;
    int64_t bytes = shape->columns * shape->element_bytes;
    if (row * bytes % rows->target->block_bytes == 0)
        bytes = shape->value_bytes;
    return tb_fail(tb_found(rows->findings, "unaligned", rows->cores[after], tile),
                   "cores %d and %d write one block, from rows %" PRId64 " and %" PRId64
                   ": an output has %" PRId64
                   " bytes a row, and %s copies only whole blocks of %d, so "
                   "cores must own multiples of %" PRId64 " rows",
                   rows->cores[before], rows->cores[after], row - 1, row, bytes, rows->target->name,
                   rows->target->block_bytes, block);
}

static bool has_whole_row_blocks(const tb_dimension *rows) {
    return rows->target->partial_blocks ||
           (rows->footprint->rows.side_by_side > 1 ? tb_check_blocks(rows) : check_seams(rows));
}

static bool any_shares_rows(const tb_footprint *footprint, const tb_plan *plan) {
    for (int core = 0; core < plan->cores; core++)
        if (tb_is_idle(plan, core) || tb_shares_rows(footprint, &plan->columns[core]))
            return true;
    return false;
}

static void check_tiles(const tb_dimension *d, const tb_plan *plan, int buffers) {
    bool fits = true, whole = true;
    for (int core = 0; core < plan->cores; core++) {
        const tb_share *columns = &plan->columns[core];
        tb_area tile = tb_tile_area(plan, core);
        if (tb_is_idle(plan, core) ||
            (core && tile.rows == plan->shares[core - 1].tile &&
             tb_same_share(columns, columns - 1) && !tb_is_idle(plan, core - 1)))
            continue;
        bool cuts = tb_cuts_rows(d->footprint, columns);
        tb_error why;
        if (fits && !tb_row_fits_ub(d->footprint, d->target, tile, cuts, buffers, &why)) {
            *tb_found(d->findings, "ub-overflow", core, 0) = why;
            fits = false;
        }
        if (whole && cuts && !d->footprint->rows.state_bytes)
            whole =
                tb_fail(tb_found(d->findings, "cut-row", core, 0),
                        "core %d sees %" PRId64 " of a row's %" PRId64
                        " elements at a time, and the operator takes only whole rows",
                        core, tb_min(columns->tile, columns->length), d->footprint->rows.columns);
    }
}

void tb_check_rows(const tb_footprint *footprint, const tb_target *target, int buffers,
                   const tb_plan *plan, tb_findings *findings) {
    const tb_factor factors[] = {
        {TB_ROWS, "row", footprint->rows.count, has_whole_row_blocks},
        {TB_COLUMNS, "column", footprint->rows.columns, has_whole_column_blocks},
    };
    if (!tb_check_product(footprint, target, plan, factors, findings))
        return;
    check_tiles(&(tb_dimension){footprint, target, findings}, plan, buffers);
    if (plan->dynamic && any_shares_rows(footprint, plan))
        tb_fail(tb_found(findings, "unsupported", -1, -1),
                "cores that take rows from a counter cannot share them");
}
