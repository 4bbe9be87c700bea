/* How many rows and columns a tile holds. */
#include <inttypes.h>

#include "tiling/rows/rows.h"

int64_t tb_row_ub_bytes(const tb_footprint *footprint, const tb_target *target, tb_area tile,
                        bool cut, int buffers) {
    int64_t bytes = 0;
    if (cut)
        bytes = tb_round_up(tile.rows * footprint->rows.state_bytes, target->block_bytes);
    for (int i = 0; i < footprint->slot_count; i++) {
        const tb_slot *slot = &footprint->slots[i];
        bytes +=
            tb_slot_buffers(slot, buffers) * tb_row_slot_bytes(slot, tile, target->block_bytes);
    }
    return bytes;
}

bool tb_row_fits_ub(const tb_footprint *footprint, const tb_target *target, tb_area tile, bool cut,
                    int buffers, tb_error *why_not) {
    bool vast = (double)tile.rows * (double)(tile.columns | target->block_bytes) > TB_MAX_ELEMENTS;
    int64_t needed =
        vast ? TB_MAX_ELEMENTS : tb_row_ub_bytes(footprint, target, tile, cut, buffers);
    return needed <= target->ub_bytes ||
           tb_fail(why_not,
                   "UB overflow: a tile of %" PRId64 " by %" PRId64 " elements needs %s%" PRId64
                   " bytes, and %s has %" PRId64,
                   tile.rows, tile.columns, vast ? "over " : "", needed, target->name,
                   target->ub_bytes);
}

int64_t tb_row_block(const tb_footprint *footprint, const tb_target *target) {
    const tb_row_shape *shape = &footprint->rows;
    if (target->partial_blocks)
        return 1;
    int64_t least = target->block_bytes;
    if (shape->side_by_side > 1)
        return tb_block_elements(footprint, target);
    if (shape->value_bytes)
        least = shape->value_bytes;
    int64_t row = shape->columns * shape->element_bytes;
    return target->block_bytes / (row ? tb_min(least, row & -row) : least);
}

/* The UB that a tile needs grows along either side by a slope, but for the rounding to blocks. So
 * the slope gives the longest side that fits, to within a few units. */
static int64_t longest_side(const tb_request *request, tb_area tile, bool cut, int64_t unit) {
    enum { FAR = 1 << 11 }; /* so many of the smallest elements are whole blocks */
    const tb_footprint *footprint = request->footprint;
    const tb_target *target = request->target;
    int64_t *side = tile.rows ? &tile.columns : &tile.rows;
    int64_t fixed = tb_row_ub_bytes(footprint, target, tile, cut, request->buffers);
    if (fixed > target->ub_bytes || tile.columns > 8 * target->ub_bytes)
        return 0;
    *side = FAR;
    int64_t slope = tb_row_ub_bytes(footprint, target, tile, cut, request->buffers) - fixed;
    *side = ((target->ub_bytes - fixed) * FAR / tb_max(slope, 1)) & -unit;
    while (*side &&
           tb_row_ub_bytes(footprint, target, tile, cut, request->buffers) > target->ub_bytes)
        *side -= unit;
    return *side;
}

/* Rows that lie side by side in memory are fetched together, or each copy would be one element. */
static int64_t fewest_rows(const tb_request *request) {
    const tb_footprint *footprint = request->footprint;
    const tb_target *target = request->target;
    if (footprint->rows.side_by_side <= 1)
        return 1;
    int64_t run = target->is_host ? tb_burst_elements(footprint, target) : request->column_block;
    return target->partial_blocks ? tb_min(run, footprint->rows.side_by_side) : run;
}

static int64_t rows_that_fit(const tb_request *request, const tb_row_cut *cut, int64_t elements) {
    if (elements == TB_TILE_AUTO)
        return longest_side(request, (tb_area){0, cut->span}, cut->split > 1, 1);
    return tb_max(elements / tb_round_up(cut->span, request->column_block), elements >= cut->span);
}

static tb_area part_of_rows(const tb_request *request, int64_t elements) {
    int64_t block = request->column_block, rows = fewest_rows(request);
    if (elements == TB_TILE_AUTO) {
        int64_t columns = tb_max(longest_side(request, (tb_area){rows, 0}, true, block), block);
        int64_t burst = tb_burst_elements(request->footprint, request->target);
        return (tb_area){rows, columns >= 8 * burst ? columns & -burst : columns};
    }
    if (request->target->partial_blocks)
        rows = tb_min(rows, tb_max(elements / block, 1));
    return (tb_area){rows,
                     rows == 1 ? elements : tb_max(tb_round_down(elements / rows, block), block)};
}

static bool refuse_to_cut(const tb_row_cut *cut, tb_error *why_not) {
    const char *limit = "and the operator takes only whole rows";
    if (cut->split > 1)
        return tb_fail(why_not, "%d cores would share each row, %s", cut->split, limit);
    return tb_fail(why_not, "a tile has room for %" PRId64 " of a row's %" PRId64 " elements, %s",
                   cut->tile.columns, cut->span, limit);
}

static void deal_columns(const tb_request *request, int split, tb_row_cut *cut) {
    int64_t columns = request->columns;
    *cut = (tb_row_cut){.split = 1, .unit = request->column_block, .span = columns};
    if (split == 1)
        return;
    int64_t burst = tb_burst_elements(request->footprint, request->target);
    if (columns >= 8 * burst * split)
        cut->unit = burst;
    int64_t units = tb_ceil_div(columns, cut->unit);
    cut->split = (int)tb_min(split, units);
    cut->span = tb_min(tb_ceil_div(units, cut->split) * cut->unit, columns);
}

bool tb_cut_rows(const tb_request *request, int split, int64_t elements, tb_row_cut *cut,
                 tb_error *why_not) {
    const tb_footprint *footprint = request->footprint;
    const tb_target *target = request->target;
    deal_columns(request, split, cut);
    bool may_cut = footprint->rows.state_bytes;
    int64_t fewest = fewest_rows(request), rows = rows_that_fit(request, cut, elements);
    if (rows >= (may_cut || !target->partial_blocks ? fewest : 1))
        cut->tile = (tb_area){rows, cut->span};
    else
        cut->tile = part_of_rows(request, elements);
    cut->tile.columns = tb_min(cut->tile.columns, cut->span);
    bool cuts = cut->tile.columns < request->columns;
    if (cuts && !may_cut)
        return refuse_to_cut(cut, why_not);

    cut->block = tb_max(tb_row_block(footprint, target), tb_min(fewest, cut->tile.rows));
    if (cut->tile.rows > cut->block)
        cut->tile.rows = tb_round_down(cut->tile.rows, cut->block);
    /* A tile that is asked for may hold many more rows than there are. */
    if (elements != TB_TILE_AUTO)
        cut->tile.rows = tb_min(cut->tile.rows, tb_round_up(footprint->rows.count, cut->block));
    int64_t row_bytes = request->columns * footprint->rows.element_bytes;
    if (!target->partial_blocks && cut->split > 1 && footprint->rows.count > 1 &&
        footprint->rows.side_by_side <= 1 && row_bytes % target->block_bytes)
        return tb_fail(why_not,
                       "cores cannot share rows of %" PRId64
                       " bytes, as %s copies only whole blocks of %d",
                       row_bytes, target->name, target->block_bytes);
    return tb_row_fits_ub(footprint, target, cut->tile, cuts, request->buffers, why_not);
}
