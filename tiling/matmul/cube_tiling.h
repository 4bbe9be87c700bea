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

/* The vendor's algorithm is unpublished, and a kernel must work under any of these. */
typedef enum {
    TB_USUAL_TILING,
    TB_SMALL_BLOCKS, /* the sides over 64 are halved */
    TB_OTHER_ORDER,  /* as that, and N advances first */
    TB_OTHER_GRID,   /* the next best way to share C, if it has no more tails */
    TB_CUBE_VARIANTS
} tb_cube_variant;

typedef struct tb_named_variant {
    const char *name;
    tb_cube_variant variant;
} tb_named_variant;
extern const tb_named_variant tb_cube_variants[TB_CUBE_VARIANTS];

/* What a tiling function fixes. A 0 leaves a value free, and every variant keeps the rest. */
typedef struct tb_cube_wishes {
    const tb_target *target;
    int cores; /* may be more than the chip's Cube cores, as in a mixed kernel */
    bool may_split_k;
    tb_mnk single, base;
    tb_mnk align; /* of `single` */
    tb_block_order order;
    int64_t most_c_elements; /* of a block */
    tb_cube_variant variant;
    tb_mnk shunned; /* a box not to take */
} tb_cube_wishes;

/* For one product. */
bool tb_make_cube_tiling(const tb_matmul_shape *shape, const tb_cube_wishes *wishes,
                         tb_cube_tiling *made, tb_error *why_not);

/* One core's part of the product, if so many cores share each side that is free. */
tb_mnk tb_wished_box(const tb_matmul_shape *shape, const tb_cube_wishes *wishes, tb_mnk cores);

static inline tb_mnk tb_grid_of(tb_mnk size, tb_mnk box) {
    return (tb_mnk){tb_ceil_div(size.m, box.m), tb_ceil_div(size.n, box.n),
                    tb_ceil_div(size.k, box.k)};
}

/* From 0 to 4: along M and along N, whether the last box is short, and whether its last block is.
 */
int tb_cube_tails(tb_mnk size, tb_mnk box, tb_mnk block);

/* The first fault of each kind, for a launch on `cores` cores; returns their number. Any values are
 * safe in the tiling. */
int tb_cube_tiling_faults(const tb_matmul_shape *shape, const tb_target *target, int cores,
                          const tb_cube_tiling *tiling, tb_fault faults[TB_MAX_FAULTS]);

#endif
