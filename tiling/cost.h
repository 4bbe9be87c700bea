/* The cost model: an estimate of a plan's time on an Ascend chip. See docs/cost-model.md. */
#ifndef TILING_COST_H
#define TILING_COST_H

#include "tiling/plan.h"
#include "tiling/timing.h"

typedef struct {
    double total_us;   /* with the operands in memory */
    double warm_us;    /* with as much of them in the L2 as it holds */
    double flushed_us; /* with the inputs in memory, and an emptied L2 to keep the outputs */
    double launch_us;
    double copy_in_us, vector_us, copy_out_us; /* of the slowest core, before any overlap */
    double load_us, cube_us; /* a matmul has these in place of vector_us: L1 to L0, and the Cube */
    double core_us;          /* that core, with its overlap */
    double memory_us;        /* what passes the L2, at the shared bandwidth */
    const char *bottleneck;  /* in words */
    bool calibrated;         /* timings of this chip stand behind the parameters */
} tb_estimate;

/* Estimates closer than this ratio are a tie. */
#define TB_ESTIMATE_TIE 1.05

/* The target must have `timing`, which the host has not. */
tb_estimate tb_plan_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
                             const tb_plan *plan);

/* The same for a plan on `cores` cores, none of which is slower than this share. */
tb_estimate tb_share_estimate(const tb_footprint *footprint, const tb_target *target, int buffers,
                              int cores, const tb_share *share);

/* The same for rows, of which `split` cores share each. */
tb_estimate tb_row_share_estimate(const tb_footprint *footprint, const tb_target *target,
                                  int buffers, int cores, int split, const tb_share *rows,
                                  const tb_share *columns);

/* What these copies, of so many bytes in all, take on one engine. */
double tb_copies_ns(const tb_dma *dma, double copies, double bytes);

/* The estimate for a slowest core whose `copy_in_us`, `vector_us`, `copy_out_us` and `core_us` are
 * known. `overhead_us` is what the longer copy stage would save at the engine's best rate.
 * Of the footprint, only the bytes read and written count. */
tb_estimate tb_core_estimate(const tb_footprint *footprint, const tb_target *target, int cores,
                             tb_estimate core, double overhead_us);

/* Whether neither the launch nor the memory takes longer than the slowest core. */
static inline bool tb_is_core_bound(const tb_estimate *e) {
    return e->core_us > e->launch_us && e->core_us > e->memory_us;
}

/* The words for a bottleneck in the slowest core, which add that most of the chip is idle. */
#define TB_IN_CORE(text, cores, chip_cores)                                                        \
    (2 * (cores) <= (chip_cores) ? text ", while half of the cores or more are idle" : (text))

/* An estimate's total, had only this share of its traffic gone to memory. */
double tb_partly_cold_us(const tb_estimate *estimate, const tb_target *target, double share);

#endif
