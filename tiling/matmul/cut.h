/* What a matmul policy decides, and the ways of deciding it that the policies share. */
#ifndef TILING_MATMUL_CUT_H
#define TILING_MATMUL_CUT_H

#include "tiling/matmul/matmul.h"

/* What the cores are dealt: a box each, or the whole blocks or the steps of one box. */
typedef enum { TB_DEAL_BOXES, TB_DEAL_BLOCKS, TB_DEAL_STEPS } tb_deal;

typedef struct {
    int64_t batches; /* the grid: cores along the batch, */
    tb_mnk cores;    /* and along M, N and K */
    tb_mnk block;    /* 0 leaves it to the target */
    tb_block_order order;
    tb_deal deal;
    int dealt_cores; /* unless they are dealt boxes */
} tb_cut;

/* Shares begin at multiples of these: the host's register tile, or a chip's fractals. */
tb_mnk tb_share_units(const tb_matmul_shape *shape, const tb_target *target);

/* The largest box of the cut's grid, within one matrix. */
tb_mnk tb_largest_box(const tb_request *request, const tb_cut *cut);

/* A grid in which `split` cores share K, and the rest of `cores` go to the batch and to M, and to N
 * too if `cuts_columns`. Its largest box is as small, and then as square, as can be. A grid, block
 * or order that was asked for stands. */
tb_cut tb_even_grid(const tb_request *request, int cores, int split, bool cuts_columns);

/* Fills the plan, or says why the target cannot hold the cut. */
bool tb_plan_cut(const tb_request *request, tb_cut cut, tb_plan *plan, tb_error *why_not);

/* The `auto` policy's cut, and the block that it would take for a box of this size. */
tb_cut tb_auto_cut(const tb_request *request);
tb_mnk tb_host_block(const tb_request *request, tb_mnk box);

#endif
