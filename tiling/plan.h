/* Making plans, and the figures that can be counted from one. */
#ifndef TILING_PLAN_H
#define TILING_PLAN_H

#include "tiling/footprint.h"

typedef enum { TB_PATH_STAGED, TB_PATH_DIRECT } tb_path;

/* The part of a configuration that decides the plan. */
typedef struct {
    const tb_target *target;
    const tb_policy *policy;
    int64_t tile_bytes; /* of the widest operand, or TB_TILE_AUTO or TB_TILE_MAX */
    int cores, buffers;
    tb_path path;
    int split; /* cores that share a row, or 0 to leave that to the policy */
} tb_tiling;

/* A row plan has two shares for each core. */
enum { TB_SHARES_PER_CORE = 2, TB_MAX_SHARES = TB_SHARES_PER_CORE * TB_MAX_CORES };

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

/* Figures that hold on any machine. */
typedef struct {
    int cores_used, cores_idle;
    double imbalance; /* the longest share over the mean of the cores used, less 1 */
    int64_t tiles;
    int64_t tile_bytes;    /* the longest tile, in the widest operand */
    int64_t ub_bytes;      /* on one core */
    double ub_use;         /* as a share of the target's UB */
    int64_t copies;        /* between global memory and the UB */
    int64_t copy_bytes;    /* their mean size */
    int64_t padding_bytes; /* that round short copies up to whole blocks */
    int64_t moved_bytes;   /* by all copies, so what is read twice counts twice */
    int split, passes;     /* of a row plan: cores that share a row, and times that it is read */
} tb_counts;

tb_counts tb_plan_count(const tb_footprint *footprint, const tb_tiling *tiling,
                        const tb_plan *plan);

#endif
