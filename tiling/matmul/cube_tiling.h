/* A matmul's tiling in the terms of Ascend C's TCubeTiling: made by the auto policy, and judged by
 * the plan checker. */
#ifndef TILING_MATMUL_CUBE_TILING_H
#define TILING_MATMUL_CUBE_TILING_H

#include "tiling/matmul/cube.h"

typedef struct {
    int cores;           /* usedCoreNum */
    tb_mnk single, base; /* singleCoreM, singleCoreN and singleCoreK; baseM, baseN and baseK */
    int64_t step_m, step_n, step_ka, step_kb;
    tb_staging staging;   /* depthA1, depthB1, dbL0A, dbL0B and dbL0C */
    tb_block_order order; /* iterateOrder is 0 for TB_ORDER_COLUMNS, and 1 for TB_ORDER_ROWS */
} tb_cube_tiling;

/* For one product. Of `asked`, only the target, cores, buffers, split, block, grid and order count.
 * K is shared only if `split` says so, or is 0. The cores may be more than the chip's Cube cores,
 * as in a mixed kernel. */
bool tb_make_cube_tiling(const tb_matmul_shape *shape, const tb_tiling *asked, tb_cube_tiling *made,
                         tb_error *why_not);

/* The first fault of each kind, for a launch on `cores` cores; returns their number. Any values are
 * safe in the tiling. */
int tb_cube_tiling_faults(const tb_matmul_shape *shape, const tb_target *target, int cores,
                          const tb_cube_tiling *tiling, tb_fault faults[TB_MAX_FAULTS]);

#endif
