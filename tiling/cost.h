/* The cost model: an estimate of a plan's time on an Ascend chip. See docs/cost-model.md. */
#ifndef TILING_COST_H
#define TILING_COST_H

#include "tiling/plan.h"

typedef struct {
    double total_us;
    double launch_us;
    double copy_in_us, vector_us, copy_out_us; /* of the slowest core, before any overlap */
    double core_us;                            /* that core, with its overlap */
    double memory_us;                          /* what passes the L2, at the shared bandwidth */
    const char *bottleneck;                    /* in words */
    bool calibrated; /* published timings of this chip stand behind the parameters */
} tb_estimate;

/* Estimates closer than this ratio are a tie. */
#define TB_ESTIMATE_TIE 1.05

/* The target must have `timing`, which the host has not. */
tb_estimate tb_plan_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
                             const tb_plan *plan);

/* The same for a plan on `cores` cores, none of which is slower than this share. */
tb_estimate tb_share_estimate(const tb_footprint *footprint, const tb_target *target, int buffers,
                              int cores, const tb_share *share);

/* The same two for rows, of which `split` cores share each. */
tb_estimate tb_row_plan_estimate(const tb_footprint *footprint, const tb_tiling *tiling,
                                 const tb_plan *plan);
tb_estimate tb_row_share_estimate(const tb_footprint *footprint, const tb_target *target,
                                  int buffers, int cores, int split, const tb_share *rows,
                                  const tb_share *columns);

/* Tiles that each take the same work. */
typedef struct {
    double tiles;
    double copies[2], bytes[2]; /* of one tile, by TB_SLOT_IN and TB_SLOT_OUT */
    double unaligned;           /* the share of the copies that start off a burst */
    double repeats;             /* of vector instructions, for one tile */
} tb_batch;

/* The estimate for `cores` cores, of which the slowest does these batches in turn. */
tb_estimate tb_batches_estimate(const tb_footprint *footprint, const tb_target *target, int buffers,
                                int cores, int barriers, const tb_batch *batches, int count);

#endif
