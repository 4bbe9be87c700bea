#include "tiling/cost.h"

#include <math.h>

#include "tiling/count.h"
#include "tiling/progression.h"
#include "tiling/timing.h"

/* The parameters that all chips share. */
enum { VECTOR_BYTES_PER_CYCLE = 256, HANDOVER_CYCLES = 100 };
static const double LAUNCH_ONE_CORE_US = 1, LAUNCH_ALL_CORES_US = 2, MEMORY_EFFICIENCY = 0.83;

/* Nanoseconds in each stage, and in waiting for the DMA's latency within the longer copy stage. */
typedef struct {
    double in, vector, out;
    double latency;
} stages;

/* Plain comparisons, since fmax() is a library call that also looks for NaN. */
static double larger(double a, double b) {
    return a > b ? a : b;
}

static double copies_ns(const tb_dma *dma, double copies, double bytes) {
    return larger(copies * dma->latency_ns + bytes / dma->link_gbps, bytes / dma->sustained_gbps);
}

/* The mean tile of these. */
static stages tile_stages(const tb_footprint *footprint, const tb_target *target, tb_tiles tiles) {
    const tb_timing *timing = target->timing;
    double ns[TB_SLOT_TEMP] = {0}, latency[TB_SLOT_TEMP] = {0};
    for (int i = 0; i < footprint->slot_count; i++) {
        const tb_slot *slot = &footprint->slots[i];
        if (slot->kind == TB_SLOT_TEMP)
            continue;
        const tb_dma *dma = slot->kind == TB_SLOT_IN ? timing->in : timing->out;
        tb_traffic traffic = tb_slot_traffic(footprint, slot, tiles);
        double copies = (double)traffic.copies / (double)tiles.count;
        ns[slot->kind] += copies_ns(dma, copies, (double)traffic.tile_bytes);
        latency[slot->kind] += copies * dma->latency_ns;
    }
    int64_t burst = tb_burst_elements(footprint, target);
    int64_t unaligned = 0;
    if ((tiles.start | tiles.step) & (burst - 1))
        unaligned = tiles.count - tb_count_hits(tiles.start, tiles.step, tiles.count, burst, 1);
    double penalty = 1 + timing->unaligned_cost * (double)unaligned / (double)tiles.count;

    int64_t repeats = tb_ceil_div(tiles.length * footprint->widest, VECTOR_BYTES_PER_CYCLE);
    int64_t cycles = HANDOVER_CYCLES + repeats * tb_max(footprint->vector_steps, 1);
    return (stages){
        .in = penalty * ns[TB_SLOT_IN],
        .vector = 1000 * (double)cycles / target->mhz,
        .out = penalty * ns[TB_SLOT_OUT],
        .latency = penalty * latency[ns[TB_SLOT_IN] >= ns[TB_SLOT_OUT] ? TB_SLOT_IN : TB_SLOT_OUT],
    };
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

static void add_tiles(core_time *core, stages tile, double count, int buffers) {
    double period = period_ns(tile, buffers);
    if (core->ns == 0) /* the first tile has nothing to overlap with */
        core->ns = tile.in + tile.vector + tile.out - period;
    core->ns += count * period;
    core->sum.in += count * tile.in;
    core->sum.vector += count * tile.vector;
    core->sum.out += count * tile.out;
    core->sum.latency += count * tile.latency;
}

static core_time time_share(const tb_footprint *footprint, const tb_target *target, int buffers,
                            const tb_share *share) {
    const tb_tiles parts[] = {tb_full_tiles(share), tb_tail_tile(share)};
    core_time core = {0};
    for (int part = 0; part < 2; part++)
        if (parts[part].count)
            add_tiles(&core, tile_stages(footprint, target, parts[part]), (double)parts[part].count,
                      buffers);
    return core;
}

/* Every input byte comes from memory, once. The L2 writes back, so the output among the last
 * bytes to pass through it has not reached memory when the kernel ends. */
static double memory_bytes(const tb_footprint *footprint, const tb_target *target) {
    double read = (double)footprint->bytes_read, written = (double)footprint->bytes_written;
    double touched = footprint->in_place ? read : read + written;
    double l2 = (double)target->shared_cache_bytes;
    return touched <= l2 ? read : read + written * (1 - l2 / touched);
}

static const char *bottleneck_of(const tb_estimate *e, stages core) {
    if (e->launch_us >= larger(e->core_us, e->memory_us))
        return "the launch: there is too little work for tiling to matter much";
    if (e->memory_us >= e->core_us)
        return "memory bandwidth, which all cores share";
    double copy = larger(core.in, core.out);
    if (core.vector > copy)
        return "vector work on the slowest core";
    if (core.latency > copy / 2)
        return "the latency of short copies on the slowest core";
    return core.in >= core.out ? "the rate at which one core copies in"
                               : "the rate at which one core copies out";
}

static tb_estimate combine(const tb_footprint *footprint, const tb_target *target, int cores,
                           core_time slowest) {
    double started = (double)tb_max(cores - 1, 0) / (double)tb_max(target->cores - 1, 1);
    double gbps = MEMORY_EFFICIENCY * target->timing->memory_gbps;
    tb_estimate e = {
        .launch_us = LAUNCH_ONE_CORE_US + (LAUNCH_ALL_CORES_US - LAUNCH_ONE_CORE_US) * started,
        .copy_in_us = slowest.sum.in * 1e-3,
        .vector_us = slowest.sum.vector * 1e-3,
        .copy_out_us = slowest.sum.out * 1e-3,
        .core_us = slowest.ns * 1e-3,
        .memory_us = memory_bytes(footprint, target) / gbps * 1e-3,
        .calibrated = target->timing->calibrated,
    };
    /* The longer of the two, and more as they come close: copies then queue behind each other's
     * at some moments, and leave the memory idle at others. */
    e.total_us = e.launch_us + sqrt(e.core_us * e.core_us + e.memory_us * e.memory_us);
    e.bottleneck = bottleneck_of(&e, slowest.sum);
    return e;
}

tb_estimate tb_share_estimate(const tb_footprint *footprint, const tb_target *target, int buffers,
                              int cores, const tb_share *share) {
    return combine(footprint, target, cores, time_share(footprint, target, buffers, share));
}

/* A barrier is taken to cost as much as a launch on one core. */
tb_estimate tb_batches_estimate(const tb_footprint *footprint, const tb_target *target, int buffers,
                                int cores, int barriers, const tb_batch *batches, int count) {
    const tb_timing *timing = target->timing;
    core_time core = {0};
    for (const tb_batch *b = batches; b < batches + count; b++) {
        double penalty = 1 + timing->unaligned_cost * b->unaligned;
        stages tile = {
            .in = penalty * copies_ns(timing->in, b->copies[TB_SLOT_IN], b->bytes[TB_SLOT_IN]),
            .vector = 1000 * (HANDOVER_CYCLES + b->repeats) / target->mhz,
            .out = penalty * copies_ns(timing->out, b->copies[TB_SLOT_OUT], b->bytes[TB_SLOT_OUT]),
            .latency = penalty * b->copies[TB_SLOT_IN] * timing->in->latency_ns,
        };
        add_tiles(&core, tile, b->tiles, buffers);
    }
    core.ns += barriers * 1000 * LAUNCH_ONE_CORE_US;
    return combine(footprint, target, cores, core);
}

tb_estimate tb_plan_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
                             const tb_plan *plan) {
    if (plan->columns)
        return tb_row_plan_estimate(footprint, tiling, plan);
    core_time slowest = {0};
    int64_t burst = tb_burst_elements(footprint, tiling->target);
    for (int i = 0; i < plan->cores; i += tb_alike_cores(footprint, plan, i, burst)) {
        core_time core = time_share(footprint, tiling->target, tiling->buffers, &plan->shares[i]);
        if (core.ns > slowest.ns)
            slowest = core;
    }
    return combine(footprint, tiling->target, plan->cores, slowest);
}
