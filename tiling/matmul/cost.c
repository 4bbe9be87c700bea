/* The cost model for the Cube. See docs/cost-model.md. */
#include <math.h>

#include "tiling/count.h"
#include "tiling/kind.h"
#include "tiling/matmul/cube.h"

/* One side of a box: its tiles, its length, and that with each tile padded to fractals. */
typedef struct {
    double tiles, length, padded;
} side;

static side side_of(const tb_share *share, int64_t unit) {
    return (side){(double)tb_ceil_div(share->length, share->tile), (double)share->length,
                  (double)tb_padded_length(share, unit)};
}

/* The bursts that one row takes when it is copied in tiles. A row's piece takes whole bursts. */
static double bursts_in(const tb_share *row, int64_t tiles_at_once, int element_bytes,
                        const tb_target *target) {
    int64_t burst = target->burst_bytes / element_bytes;
    tb_share copies = {0, row->length, tb_min(row->tile * tiles_at_once, row->length), 0};
    return (double)tb_padded_length(&copies, burst) / (double)burst;
}

typedef struct {
    double copies, ns;
} loads;

/* One pass over an operand's part of the box, from the L2 to L1. `across` is its share of M or N.
 */
static loads load_operand(const tb_matmul_shape *shape, const tb_target *target,
                          const tb_share *across, int64_t whole, const tb_share *k,
                          bool rows_along_k, bool is_nz, int64_t steps_at_once) {
    const tb_cube_rates *rates = target->generation->cube->rates;
    double bursts =
        rows_along_k ? (double)across->length * bursts_in(k, steps_at_once, shape->in_bytes, target)
                     : (double)k->length * bursts_in(across, 1, shape->in_bytes, target);
    int64_t pitch = (rows_along_k ? shape->size.k : whole) * shape->in_bytes;
    if (is_nz) /* a tile is a few long runs of whole blocks */
        bursts = (double)across->length * (double)k->length * shape->in_bytes / target->burst_bytes;
    else if (pitch > target->burst_bytes && pitch % target->burst_bytes)
        bursts *= pitch % target->block_bytes ? rates->off_block : rates->off_burst;
    double cycles = bursts * target->burst_bytes / rates->to_l1;
    return (loads){(double)tb_ceil_div(across->length, across->tile) *
                       (double)tb_ceil_div(k->length, k->tile * steps_at_once),
                   1000 * cycles / target->mhz};
}

/* Stages with two buffers between them run side by side, and with one in turn. */
static double joined(double a, double b, int64_t buffers) {
    return buffers > 1 ? fmax(a, b) : a + b;
}

static const char *bottleneck_of(const tb_estimate *e, int cores, const tb_target *target) {
    if (e->launch_us >= fmax(e->core_us, e->memory_us))
        return "the launch, which takes longer than the work";
    if (e->memory_us >= e->core_us)
        return "memory bandwidth, which all cores share";
    double longest = fmax(fmax(e->copy_in_us, e->load_us), fmax(e->cube_us, e->copy_out_us));
    if (longest == e->cube_us)
        return 4 * cores > 3 * tb_cube_cores(target) ? "the Cube's arithmetic"
                                                     : "the Cube's arithmetic, on few of the cores";
    return longest == e->copy_in_us ? "copies to L1 on the slowest core"
           : longest == e->load_us  ? "loads from L1 to L0: the block is small"
                                    : "writing C on the slowest core";
}

tb_estimate tb_box_estimate(const tb_matmul_shape *shape, const tb_target *target, int cores,
                            int split, const tb_box *box, const tb_staging *staging) {
    const tb_cube_rates *rates = target->generation->cube->rates;
    const tb_timing *timing = target->timing;
    tb_mnk unit = tb_fractal_units(shape);
    side m = side_of(&box->m, unit.m), n = side_of(&box->n, unit.n), k = side_of(&box->k, unit.k);
    double steps = (double)box->steps.length, blocks = ceil(steps / k.tiles);
    double matrices = steps / (m.tiles * n.tiles * k.tiles), us_per_cycle = 1.0 / target->mhz;
    int64_t l1_buffers = tb_min(staging->l0a, tb_min(staging->l1_a, staging->l1_b));

    loads a = load_operand(shape, target, &box->m, shape->size.m, &box->k, !shape->a_transposed,
                           shape->a_is_nz, tb_max(staging->l1_a / l1_buffers, 1));
    loads b = load_operand(shape, target, &box->n, shape->size.n, &box->k, shape->b_transposed,
                           shape->b_is_nz, tb_max(staging->l1_b / l1_buffers, 1));
    double copies = matrices * (n.tiles * a.copies + m.tiles * b.copies);
    double to_l0 = shape->in_bytes * k.padded *
                   (n.tiles * m.padded / rates->to_l0a + m.tiles * n.padded / rates->to_l0b);
    double terms_per_cycle = rates->terms[shape->in_bytes / 2];
    double sums = blocks * m.length * n.length / (m.tiles * n.tiles);
    tb_estimate e = {
        .launch_us = rates->launch_us + timing->launch_us * (split > 1),
        .copy_in_us = 1e-3 * matrices * (n.tiles * a.ns + m.tiles * b.ns),
        .load_us = matrices * to_l0 * us_per_cycle,
        .cube_us = (matrices * m.padded * n.padded * k.padded / terms_per_cycle +
                    steps * rates->step_cycles) *
                   us_per_cycle,
        .copy_out_us =
            sums * (split > 1 ? TB_SUM_BYTES : shape->out_bytes) / rates->from_l0c * us_per_cycle,
        .calibrated = rates->calibrated,
    };

    /* What all cores read again comes from the L2, as far as it holds the smaller operand. */
    double size_a = (double)shape->size.m * (double)shape->size.k * shape->in_bytes;
    double size_b = (double)shape->size.n * (double)shape->size.k * shape->in_bytes;
    double once = (double)shape->batches * (size_a + size_b);
    double all =
        cores * matrices * (n.tiles * m.length + m.tiles * n.length) * k.length * shape->in_bytes;
    double l2 = (double)target->shared_cache_bytes;
    double read =
        once + fmax(all - once, 0) * fmax(1 - l2 / fmax(fmin(size_a, size_b), 1), 0) / sqrt(cores);
    double written = (double)shape->batches * (double)shape->size.m * (double)shape->size.n *
                     (split > 1 ? split * TB_SUM_BYTES : shape->out_bytes);
    double spilt = fmax(1 - l2 / (once + written), 0);
    e.memory_us = 1e-3 * (read + written) / timing->sustained_gbps;

    double *totals[] = {&e.warm_us, &e.flushed_us, &e.total_us}, cold[] = {spilt, 1, 1};
    double traffic[] = {spilt, (read + written * spilt) / fmax(read + written, 1), 1};
    double in_l2_us = e.copy_in_us;
    for (int i = 0; i < 3; i++) {
        e.copy_in_us = in_l2_us + 1e-3 * copies * rates->miss_ns * cold[i] * fmin(read / all, 1);
        double multiply = joined(e.load_us, e.cube_us, tb_min(staging->l0a, staging->l0b));
        double stream = joined(e.copy_in_us, multiply, l1_buffers);
        /* The first copies and the last block's output have nothing to overlap with. */
        e.core_us = joined(stream, e.copy_out_us, staging->l0c) +
                    2 * e.copy_in_us / fmax(copies, 2) +
                    (staging->l0c > 1 ? e.copy_out_us / blocks : 0);
        double memory = traffic[i] * e.memory_us;
        *totals[i] = e.launch_us + cbrt(pow(e.core_us, 3) + pow(memory, 3));
    }
    e.bottleneck = bottleneck_of(&e, cores, target);
    return e;
}

tb_estimate tb_matmul_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
                               const tb_plan *plan) {
    const tb_matmul_shape *shape = &footprint->matmul;
    tb_staging staging = tb_plan_staging(shape, tiling->target, plan, tiling->buffers);
    int split = tb_matmul_split(plan);
    tb_estimate slowest = {.bottleneck = "the launch, which takes longer than the work"};
    for (int core = 0; core < plan->cores; core++) {
        if (tb_is_idle(plan, core))
            continue;
        tb_box box = tb_box_of(plan, core);
        tb_estimate e = tb_box_estimate(shape, tiling->target, plan->cores, split, &box, &staging);
        if (e.total_us > slowest.total_us)
            slowest = e;
    }
    return slowest;
}
