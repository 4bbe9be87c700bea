/* Plans for C = A B. A core has a *box*: the product of its shares of the batch, of M, of N and of
 * K. The tiles of those shares cut the box into *steps*, each of which multiplies one block of A by
 * one of B. Steps are numbered matrix by matrix, then block by block of C in the plan's order, and
 * then along K. A fifth share says which of them the core takes:
 *
 *     a grid     cores have different rows and columns, and take all of their steps
 *     split K    cores have the same rows and columns, and different parts of K
 *     stream-K   cores have the same box, and each takes the next so many steps
 *
 * Cores that share a block of C follow one another, in the order of K. Each keeps its partial sums
 * in a workspace, and a second phase adds those up in that order, on any number of threads. */
#ifndef TILING_MATMUL_MATMUL_H
#define TILING_MATMUL_MATMUL_H

#include "tiling/plan.h"

enum { TB_SUM_BYTES = 4 }; /* every dtype adds in f32 or i32 */

typedef struct {
    tb_share batches, m, n, k, steps;
} tb_box;

static inline tb_box tb_box_of(const tb_plan *plan, int core) {
    return (tb_box){tb_plan_side(plan, TB_BATCHES)[core], tb_plan_side(plan, TB_ROWS)[core],
                    tb_plan_side(plan, TB_COLUMNS)[core], tb_plan_side(plan, TB_DEPTH)[core],
                    tb_plan_side(plan, TB_STEPS)[core]};
}

/* How many steps the box has in all. Any numbers are safe. */
int64_t tb_box_steps(const tb_box *box);

/* The K that plans cover. A product of no terms still takes a step, which writes its zeros. */
static inline int64_t tb_planned_depth(const tb_matmul_shape *shape) {
    return tb_max(shape->size.k, 1);
}

/* The largest tile of any core along each side. */
tb_mnk tb_plan_block(const tb_plan *plan);

/* The same, cut down to the matrices. It sizes the host's buffers. */
tb_mnk tb_largest_block(const tb_footprint *footprint, const tb_plan *plan);

/* The row and column of a matrix's block. With 6 rows and 3 columns of blocks:
 *
 *     rows        columns     swizzle
 *      0  1  2     0  6 12     0  4  8
 *      3  4  5     1  7 13     1  5  9
 *      6  7  8     2  8 14     2  6 10
 *      9 10 11     3  9 15     3  7 11
 *     12 13 14     4 10 16    16 14 12
 *     15 16 17     5 11 17    17 15 13
 */
tb_mnk tb_block_place(tb_block_order order, tb_mnk tiles, int64_t index);

/* A block of C, and the part of K that one core adds up for it. */
typedef struct {
    int64_t batch;
    tb_mnk start, size;
    int64_t k_tile; /* the core goes along K in steps of this */
    int64_t
        partial;   /* where its size.m by size.n sums lie in the workspace; -1 if it has all of K */
    int64_t index; /* within the core's box */
} tb_block;

typedef struct {
    const tb_matmul_shape *shape;
    const tb_plan *plan;
    int core;
    int64_t next_step, end_step;
    tb_mnk tiles; /* of the box, along each side */
} tb_block_walk;

/* Goes through a core's blocks, under a plan that tb_plan_make() made. */
tb_block_walk tb_walk_blocks(const tb_footprint *footprint, const tb_plan *plan, int core);
bool tb_next_block(tb_block_walk *walk, tb_block *block);

/* For a block whose partial sums begin K: where those of the core that is `later` places on lie,
 * counted from 1. Past the last core that shares the block it gives -1. */
int64_t tb_later_partial(const tb_block_walk *walk, const tb_block *block, int later);

/* 0 unless cores share blocks. */
int64_t tb_matmul_workspace_bytes(const tb_footprint *footprint, const tb_plan *plan);

#endif
