/* A row plan's work, as the cost model takes it. */
#include "tiling/cost.h"

#include "tiling/rows/rows.h"

enum { REPEAT_F32 = 64 }; /* row operators compute in f32 */

/* A repeat never spans two rows, so a short row costs as much as a full repeat. Scanning and
 * finishing each take over half of the steps, since finishing does some of them again. */
static double repeats_of(const tb_footprint *footprint, const tb_row_batch *batch) {
    double share = batch->pass == TB_WHOLE || !footprint->rows.element_bytes ? 1 : 2.0 / 3;
    int64_t per_row = tb_max(tb_ceil_div(batch->tile.columns, REPEAT_F32), 1);
    return share * footprint->vector_steps * (double)(batch->tile.rows * per_row);
}

tb_estimate tb_row_share_estimate(const tb_footprint *footprint, const tb_target *target,
                                  int buffers, int cores, int split, const tb_share *rows,
                                  const tb_share *columns) {
    tb_row_batch counted[TB_MAX_ROW_BATCHES];
    tb_batch batches[TB_MAX_ROW_BATCHES];
    int count = tb_row_batches(footprint, target, rows, columns, split, counted);
    int64_t burst = tb_burst_elements(footprint, target), width = footprint->rows.columns;
    int64_t starts = tb_cuts_rows(footprint, columns) ? width | columns->start | columns->step
                                                      : width * rows->step;
    for (int i = 0; i < count; i++) {
        const tb_row_batch *b = &counted[i];
        double tiles = (double)b->count;
        batches[i] = (tb_batch){
            .tiles = tiles,
            .copies = {(double)b->copies[0] / tiles, (double)b->copies[1] / tiles},
            .bytes = {(double)b->bytes[0] / tiles, (double)b->bytes[1] / tiles},
            .unaligned = b->padding || starts & (burst - 1) || footprint->rows.side_by_side > 1,
            .repeats = repeats_of(footprint, b),
        };
    }
    /* A second pass finds its rows in the L2, if all that the cores scanned meanwhile fits there.
     */
    int64_t scanned = split > 1 ? footprint->elements : cores * rows->tile * width;
    bool reads_again = tb_cuts_rows(footprint, columns) && footprint->rows.element_bytes &&
                       scanned * footprint->widest > target->shared_cache_bytes;
    tb_footprint moved = *footprint;
    moved.bytes_read *= 1 + reads_again;
    return tb_batches_estimate(&moved, target, buffers, cores, split > 1, batches, count);
}

tb_estimate tb_row_plan_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
                                 const tb_plan *plan) {
    int split = tb_plan_split(plan);
    tb_estimate slowest = {0};
    for (int core = 0; core < plan->cores; core++) {
        tb_estimate e =
            tb_row_share_estimate(footprint, tiling->target, tiling->buffers, plan->cores, split,
                                  &plan->shares[core], &plan->columns[core]);
        if (e.total_us > slowest.total_us)
            slowest = e;
    }
    return slowest;
}
