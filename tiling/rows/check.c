/* Proves a row plan by proving two plans of one dimension: the distinct shares of rows must cover
 * the rows, and the cores that have the same rows must cover the columns. */
#include <inttypes.h>
#include <stddef.h>

#include "tiling/checker.h"
#include "tiling/coverage.h"
#include "tiling/rows/rows.h"

/* Some of a plan's shares, as a plan of their own. */
typedef struct {
    tb_plan plan;
    tb_share shares[TB_MAX_CORES];
    int cores[TB_MAX_CORES];
} selection;

static tb_dimension start_selection(selection *s, tb_dimension d) {
    s->plan = (tb_plan){.shares = s->shares};
    d.plan = &s->plan;
    d.cores = s->cores;
    return d;
}

static void select_share(selection *s, const tb_share *share, int core) {
    s->cores[s->plan.cores] = core;
    s->shares[s->plan.cores++] = *share;
}

static bool is_idle(const tb_plan *plan, int core) {
    return !plan->shares[core].length || !plan->columns[core].length;
}

/* A core that has all the columns is a group of its own, so that its twin is an overlap of rows. */
static void select_groups(selection *groups, const tb_footprint *footprint, const tb_plan *plan) {
    for (int core = 0; core < plan->cores; core++) {
        int twin = tb_shares_rows(footprint, &plan->columns[core]) ? groups->plan.cores : 0;
        while (twin && !(tb_same_share(&groups->shares[twin - 1], &plan->shares[core]) &&
                         tb_shares_rows(footprint, &plan->columns[groups->cores[twin - 1]])))
            twin--;
        if (!twin && !is_idle(plan, core))
            select_share(groups, &plan->shares[core], core);
    }
}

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

static bool check_columns(const tb_plan *plan, tb_dimension all, int leader) {
    selection parts;
    tb_dimension d = start_selection(&parts, all);
    select_share(&parts, &plan->columns[leader], leader);
    for (int core = leader + 1;
         core < plan->cores && tb_shares_rows(d.footprint, &plan->columns[leader]); core++)
        if (tb_same_share(&plan->shares[leader], &plan->shares[core]) && !is_idle(plan, core))
            select_share(&parts, &plan->columns[core], core);
    bool covered = tb_check_coverage(&d);
    if (d.target->partial_blocks || d.footprint->rows.side_by_side > 1)
        return covered;
    return tb_check_blocks(&d) && check_shared_row(&d) && covered;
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
static void check_seams(const tb_dimension *rows) {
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
        return;
    int64_t bytes = shape->columns * shape->element_bytes;
    if (row * bytes % rows->target->block_bytes == 0)
        bytes = shape->value_bytes;
    tb_fail(tb_found(rows->findings, "unaligned", rows->cores[after], tile),
            "cores %d and %d write one block, from rows %" PRId64 " and %" PRId64
            ": an output has %" PRId64 " bytes a row, and %s copies only whole blocks of %d, so "
            "cores must own multiples of %" PRId64 " rows",
            rows->cores[before], rows->cores[after], row - 1, row, bytes, rows->target->name,
            rows->target->block_bytes, block);
}

static void check_tiles(const tb_dimension *d, const tb_plan *plan, int buffers) {
    bool fits = true, whole = true;
    for (int core = 0; core < plan->cores; core++) {
        const tb_share *columns = &plan->columns[core];
        tb_area tile = tb_tile_area(plan, core);
        if (is_idle(plan, core) ||
            (core && tile.rows == plan->shares[core - 1].tile &&
             tb_same_share(columns, columns - 1) && !is_idle(plan, core - 1)))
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
    const tb_row_shape *shape = &footprint->rows;
    const tb_plan across = {.cores = plan->cores, .shares = plan->columns};
    tb_dimension rows = {footprint, target, findings, plan, NULL, "row", shape->count};
    tb_dimension columns = {footprint, target, findings, &across, NULL, "column", shape->columns};
    if (!tb_check_numbers(&rows) || !tb_check_numbers(&columns))
        return;
    selection groups;
    rows = start_selection(&groups, rows);
    select_groups(&groups, footprint, plan);
    tb_check_coverage(&rows);
    for (int i = 0; i < groups.plan.cores && check_columns(plan, columns, groups.cores[i]);)
        i++;
    if (!target->partial_blocks && shape->side_by_side > 1)
        tb_check_blocks(&rows);
    else if (!target->partial_blocks)
        check_seams(&rows);
    check_tiles(&rows, plan, buffers);
    if (plan->dynamic && groups.plan.cores < plan->cores)
        tb_fail(tb_found(findings, "unsupported", -1, -1),
                "cores that take rows from a counter cannot share them");
}
