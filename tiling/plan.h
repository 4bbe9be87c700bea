/* Making plans, and the figures that can be counted from one. */
#ifndef TILING_PLAN_H
#define TILING_PLAN_H

#include "tiling/footprint.h"

typedef enum { TB_PATH_STAGED, TB_PATH_DIRECT } tb_path;

typedef enum { TB_ORDER_AUTO, TB_ORDER_ROWS, TB_ORDER_COLUMNS, TB_ORDER_SWIZZLE } tb_block_order;

/* The part of a configuration that decides the plan. */
typedef struct tb_tiling {
    const tb_target *target;
    const tb_policy *policy;
    int64_t tile_bytes; /* of the widest operand, or TB_TILE_AUTO or TB_TILE_MAX */
    int cores, buffers;
    tb_path path;
    int split; /* cores that share a row or a matmul's K, or 0 to leave that to the policy */

    /* For a matmul. Zeros leave each to the policy. */
    tb_mnk block;
    tb_mnk grid; /* cores along M and N */
    tb_block_order order;
} tb_tiling;

/* A plan is a product of plans of one dimension, its sides: a core has a share of each, and its
 * tiles are the product of theirs. A flat operator's plan has the first side, whose rows are single
 * elements; a row operator's has two; and a matmul's has all. */
typedef enum { TB_ROWS, TB_COLUMNS, TB_DEPTH, TB_BATCHES, TB_STEPS, TB_MATMUL_RANK } tb_side;

enum { TB_SHARES_PER_CORE = TB_MATMUL_RANK, TB_MAX_SHARES = TB_SHARES_PER_CORE * TB_MAX_CORES };

static inline int tb_rank_for(const tb_footprint *footprint) {
    return tb_is_matmul(footprint) ? TB_MATMUL_RANK : footprint->rows.columns ? 2 : 1;
}

static inline int tb_plan_rank(const tb_plan *plan) {
    return !plan->columns ? 1 : plan->later_sides[TB_DEPTH - 1] ? TB_MATMUL_RANK : 2;
}

/* Each core's share of this side. */
static inline tb_share *tb_plan_side(const tb_plan *plan, tb_side side) {
    return side == TB_ROWS ? plan->shares : plan->later_sides[side - 1];
}

/* Lays the later sides out behind plan->shares, with room for so many cores in each. */
static inline void tb_plan_set_rank(tb_plan *plan, int rank, int room) {
    for (int side = 1; side < rank; side++)
        plan->later_sides[side - 1] = plan->shares + (int64_t)side * room;
}

static inline bool tb_is_idle(const tb_plan *plan, int core) {
    for (int side = 0; side < tb_plan_rank(plan); side++)
        if (!tb_plan_side(plan, side)[core].length)
            return true;
    return false;
}

static inline bool tb_same_share(const tb_share *a, const tb_share *b) {
    return a->start == b->start && a->length == b->length && a->tile == b->tile &&
           (a->step == b->step || a->length <= a->tile);
}

/* Runs the policy. plan->shares must have room for TB_SHARES_PER_CORE * tiling->cores. False means
 * infeasible, and `why_not` has the numbers. The plan is not checked: see check.h. Allocates
 * nothing. */
bool tb_plan_make(const tb_footprint *footprint, const tb_tiling *tiling, tb_plan *plan,
                  tb_error *why_not);

/* Whether a core may take several of its tiles as one, which the direct path does where that saves
 * work and no tile was asked for. Such a run is not like that of an equal plan with a chosen tile.
 */
static inline bool tb_may_join_tiles(const tb_footprint *footprint, const tb_tiling *tiling) {
    return tiling->path == TB_PATH_DIRECT && tiling->tile_bytes == TB_TILE_AUTO &&
           (footprint->rows.columns ? footprint->laborious : footprint->transposes);
}

/* For planners: runs the policy, and leaves a plan that is safe to read whatever it did. */
bool tb_ask_policy(const tb_policy *policy, const tb_request *request, tb_plan *plan,
                   tb_error *why_not);
bool tb_honours_tile(const tb_policy *policy, const tb_request *request, const tb_plan *plan,
                     tb_error *why_not);

/* The longest tile of any core, in elements. It sizes the buffers. */
int64_t tb_plan_tile(const tb_plan *plan);

/* Lists the different shares of this side, and counts them. `parts` has room for every core. */
int tb_plan_parts(const tb_plan *plan, tb_side side, tb_share *parts);

/* Figures that hold on any machine. */
typedef struct {
    int cores_used, cores_idle;
    double imbalance; /* the longest share over the mean of the cores used, less 1 */
    int64_t tiles;
    int64_t tile_bytes;    /* the longest tile, in the widest operand */
    int64_t ub_bytes;      /* on one core; a Cube core's L1 stands for it */
    double ub_use;         /* as a share of the target's UB */
    int64_t copies;        /* between global memory and the UB */
    int64_t copy_bytes;    /* their mean size */
    int64_t padding_bytes; /* that round short copies up to whole blocks */
    int64_t moved_bytes;   /* by all copies, so what is read twice counts twice */
    int split, passes;     /* cores that share a row or a block, and times that a row is read */
} tb_counts;

tb_counts tb_plan_count(const tb_footprint *footprint, const tb_tiling *tiling,
                        const tb_plan *plan);

#endif
