#include "tiling/cost.h"

#include <math.h>

#include "tiling/count.h"
#include "tiling/kind.h"
#include "tiling/matmul/cube.h"
#include "tiling/progression.h"
#include "tiling/rows/rows.h"

/* The parameters that all chips share. */
enum { VECTOR_BYTES_PER_CYCLE = 256, HANDOVER_CYCLES = 100 };

/* Alike tiles that one core takes in turn. The rest is of one tile; [0] is in and [1] out. */
typedef struct {
    double tiles;
    double copies[2], bytes[2];
    double unaligned; /* the share of copies that start off a burst */
    double repeats;   /* of vector instructions */
    double elements;
} tile_batch;

/* Nanoseconds in each stage, and those that the longer copy stage would save at its best rate. */
typedef struct {
    double in, vector, out;
    double overhead;
} stages;

/* Plain comparisons, since fmax() is a library call that also looks for NaN. */
static double larger(double a, double b) {
    return a > b ? a : b;
}

double tb_copies_ns(const tb_dma *dma, double copies, double bytes) {
    return larger(copies * dma->latency_ns + bytes / dma->link_gbps, bytes / dma->sustained_gbps);
}

static stages batch_stages(const tb_layout_cost *layout, const tb_target *target,
                           const tile_batch *batch) {
    const tb_timing *timing = target->timing;
    const tb_dma *engines[] = {timing->in, timing->out};
    double ns[2], overhead[2];
    for (int out = 0; out < 2; out++) {
        double unaligned = larger(batch->unaligned, layout->unaligned[out]);
        double penalty = 1 + timing->unaligned_cost * unaligned;
        double bytes = batch->bytes[out] + layout->wasted_bytes[out] * batch->elements;
        ns[out] = penalty * tb_copies_ns(engines[out], batch->copies[out], bytes);
        overhead[out] = ns[out] - penalty * batch->bytes[out] / engines[out]->sustained_gbps;
    }
    double cycles = HANDOVER_CYCLES + batch->repeats + layout->cycles * batch->elements;
    return (stages){ns[0], 1000 * cycles / target->mhz, ns[1], overhead[ns[1] > ns[0]]};
}

/* It fills the caller's own, since a copy of the batch would stall on the stores that made it. */
static inline void describe_batch(const tb_footprint *footprint, const tb_target *target,
                                  tb_tiles tiles, tile_batch *batch) {
    *batch = (tile_batch){.tiles = (double)tiles.count};
    if (!tiles.count)
        return;
    for (int i = 0; i < footprint->slot_count; i++) {
        const tb_slot *slot = &footprint->slots[i];
        tb_traffic traffic = tb_slot_traffic(footprint, slot, tiles);
        batch->copies[slot->kind == TB_SLOT_OUT] += (double)traffic.copies / batch->tiles;
        batch->bytes[slot->kind == TB_SLOT_OUT] += (double)traffic.tile_bytes;
    }
    int64_t burst = tb_burst_elements(footprint, target);
    if ((tiles.start | tiles.step) & (burst - 1))
        batch->unaligned =
            1 -
            (double)tb_count_hits(tiles.start, tiles.step, tiles.count, burst, 1) / batch->tiles;
    int64_t repeats = tb_ceil_div(tiles.length * footprint->widest, VECTOR_BYTES_PER_CYCLE);
    batch->elements = (double)tiles.length;
    batch->repeats = (double)repeats * (double)tb_max(footprint->vector_steps, 1);
}

/* What a tile adds to a running pipeline. The two directions have an engine each, so they always
 * overlap. Compute holds a buffer of every queue, so copies overlap it only given a second. */
static double period_ns(stages tile, int buffers) {
    double copy = larger(tile.in, tile.out);
    return buffers > 1 ? larger(copy, tile.vector) : copy + tile.vector;
}

typedef struct {
    stages sum;
    double ns;
} core_time;

static core_time time_batches(const tb_footprint *footprint, const tb_target *target, int buffers,
                              const tile_batch *batches, int count) {
    core_time core = {0};
    for (const tile_batch *batch = batches; batch < batches + count; batch++) {
        if (batch->tiles == 0)
            continue;
        stages tile = batch_stages(&footprint->layout, target, batch);
        double period = period_ns(tile, buffers);
        if (core.ns == 0) /* the first tile has nothing to overlap with */
            core.ns = tile.in + tile.vector + tile.out - period;
        core.ns += batch->tiles * period;
        core.sum.in += batch->tiles * tile.in;
        core.sum.vector += batch->tiles * tile.vector;
        core.sum.out += batch->tiles * tile.out;
        core.sum.overhead += batch->tiles * tile.overhead;
    }
    return core;
}

static core_time time_share(const tb_footprint *footprint, const tb_target *target, int buffers,
                            const tb_share *share) {
    tile_batch batches[2];
    describe_batch(footprint, target, tb_full_tiles(share), &batches[0]);
    describe_batch(footprint, target, tb_tail_tile(share), &batches[1]);
    return time_batches(footprint, target, buffers, batches, 2);
}

/* Half the cores would start in half the time, and work for twice as long. */
static const char *bottleneck_of(const tb_estimate *e, const tb_target *target, int cores,
                                 double overhead_us) {
    if (e->launch_us - target->timing->launch_us > 2 * larger(e->core_us, e->memory_us))
        return "the launch of so many cores: fewer would be faster";
    if (e->launch_us >= larger(e->core_us, e->memory_us))
        return "the launch, which takes longer than the work";
    if (e->memory_us >= e->core_us)
        return "memory bandwidth, which all cores share";
    double copy = larger(e->copy_in_us, e->copy_out_us);
    if (e->vector_us > copy)
        return TB_IN_CORE("vector work on the slowest core", cores, target->cores);
    if (overhead_us > copy / 3)
        return TB_IN_CORE("short copies or bursts on the slowest core", cores, target->cores);
    return e->copy_in_us >= e->copy_out_us
               ? TB_IN_CORE("the rate at which one core copies in", cores, target->cores)
               : TB_IN_CORE("the rate at which one core copies out", cores, target->cores);
}

/* Cores start one after another, and the first ones keep the memory busy meanwhile. So the last
 * core's end competes with the memory. The total is the longer of the two, and more as they come
 * close: copies then queue behind each other's at some moments, and leave it idle at others. */
static double total_us(const tb_estimate *e, const tb_timing *timing, double memory_us) {
    double last_core = e->launch_us - timing->launch_us + e->core_us;
    return timing->launch_us + sqrt(last_core * last_core + memory_us * memory_us);
}

double tb_partly_cold_us(const tb_estimate *estimate, const tb_target *target, double share) {
    return total_us(estimate, target->timing, share * estimate->memory_us);
}

tb_estimate tb_core_estimate(const tb_footprint *footprint, const tb_target *target, int cores,
                             tb_estimate core, double overhead_us) {
    const tb_timing *timing = target->timing;
    double read = (double)footprint->bytes_read, written = (double)footprint->bytes_written;
    double touched = footprint->in_place ? read : read + written;
    double l2 = (double)target->shared_cache_bytes, spilt = touched > l2 ? 1 - l2 / touched : 0;
    double us_per_byte = 1e-3 / timing->sustained_gbps;

    tb_estimate e = core;
    e.launch_us = timing->launch_us + timing->core_launch_us * (double)tb_max(cores - 1, 0);
    /* The L2 writes back. In a running model, each byte of output drives out an earlier kernel's.
     */
    e.memory_us = (read + written) * us_per_byte;
    e.total_us = total_us(&e, timing, e.memory_us);
    e.warm_us = total_us(&e, timing, (read + written) * spilt * us_per_byte);
    e.flushed_us = total_us(&e, timing, (read + written * spilt) * us_per_byte);
    e.bottleneck = bottleneck_of(&e, target, cores, overhead_us);
    e.calibrated = timing->calibrated;
    return e;
}

static tb_estimate combine(const tb_footprint *footprint, const tb_target *target, int cores,
                           core_time slowest) {
    tb_estimate core = {
        .copy_in_us = slowest.sum.in * 1e-3,
        .vector_us = slowest.sum.vector * 1e-3,
        .copy_out_us = slowest.sum.out * 1e-3,
        .core_us = slowest.ns * 1e-3,
    };
    tb_footprint moved; /* only these members count, and the whole is slow to copy */
    moved.in_place = footprint->in_place;
    moved.bytes_read = footprint->bytes_read + footprint->layout.skipped_bytes[0];
    moved.bytes_written = footprint->bytes_written + footprint->layout.skipped_bytes[1];
    return tb_core_estimate(&moved, target, cores, core, slowest.sum.overhead * 1e-3);
}

tb_estimate tb_share_estimate(const tb_footprint *footprint, const tb_target *target, int buffers,
                              int cores, const tb_share *share) {
    return combine(footprint, target, cores, time_share(footprint, target, buffers, share));
}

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
    tile_batch batches[TB_MAX_ROW_BATCHES];
    int count = tb_row_batches(footprint, target, rows, columns, split, counted);
    int64_t burst = tb_burst_elements(footprint, target), width = footprint->rows.columns;
    int64_t starts = tb_cuts_rows(footprint, columns) ? width | columns->start | columns->step
                                                      : width * rows->step;
    for (int i = 0; i < count; i++) {
        const tb_row_batch *b = &counted[i];
        double tiles = (double)b->count;
        batches[i] = (tile_batch){
            .tiles = tiles,
            .copies = {(double)b->copies[0] / tiles, (double)b->copies[1] / tiles},
            .bytes = {(double)b->bytes[0] / tiles, (double)b->bytes[1] / tiles},
            .unaligned = b->padding || starts & (burst - 1) || footprint->rows.side_by_side > 1,
            .repeats = repeats_of(footprint, b),
            .elements = (double)(b->tile.rows * b->tile.columns),
        };
    }
    /* A second pass finds its rows in the L2, if all that the cores scanned meanwhile fits there.
     */
    int64_t scanned = split > 1 ? footprint->elements : cores * rows->tile * width;
    bool reads_again = tb_cuts_rows(footprint, columns) && footprint->rows.element_bytes &&
                       scanned * footprint->widest > target->shared_cache_bytes;
    tb_footprint moved = *footprint;
    moved.bytes_read *= 1 + reads_again;
    core_time core = time_batches(footprint, target, buffers, batches, count);
    if (split > 1) /* the cores wait for each other, which is taken to cost as much as a launch */
        core.ns += 1000 * target->timing->launch_us;
    return combine(&moved, target, cores, core);
}

tb_estimate tb_row_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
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

tb_estimate tb_flat_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
                             const tb_plan *plan) {
    core_time slowest = {0};
    int64_t burst = tb_burst_elements(footprint, tiling->target);
    for (int i = 0; i < plan->cores; i += tb_alike_cores(footprint, plan, i, burst)) {
        core_time core = time_share(footprint, tiling->target, tiling->buffers, &plan->shares[i]);
        if (core.ns > slowest.ns)
            slowest = core;
    }
    return combine(footprint, tiling->target, plan->cores, slowest);
}

tb_estimate tb_plan_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
                             const tb_plan *plan) {
    return tb_plan_kind_for(footprint)->estimate(footprint, tiling, plan);
}
