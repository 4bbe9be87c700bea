/* What differs between plans of one, two and five sides. Each function is the part of its namesake
 * in plan.h, check.h or cost.h that knows which sides there are. */
#ifndef TILING_KIND_H
#define TILING_KIND_H

#include "tiling/checker.h"
#include "tiling/cost.h"

typedef bool tb_make_fn(tb_request *request, const tb_tiling *tiling, tb_plan *plan,
                        tb_error *why_not);
typedef void tb_faults_fn(const tb_footprint *footprint, const tb_target *target, int buffers,
                          const tb_plan *plan, tb_findings *findings);
typedef void tb_count_fn(const tb_footprint *footprint, const tb_tiling *tiling,
                         const tb_plan *plan, tb_counts *counts);
typedef tb_estimate tb_estimate_fn(const tb_footprint *footprint, const tb_tiling *tiling,
                                   const tb_plan *plan);
typedef int64_t tb_turns_fn(const tb_footprint *footprint, const tb_plan *plan, int core);
typedef void tb_owner_fn(const tb_footprint *footprint, const tb_plan *plan, int64_t element,
                         int *core, int64_t *tile);

typedef struct {
    tb_make_fn *make;
    tb_faults_fn *faults;
    tb_count_fn *count;
    tb_estimate_fn *estimate;
    tb_turns_fn *turns;
    tb_owner_fn *owner;
} tb_plan_kind;

const tb_plan_kind *tb_plan_kind_for(const tb_footprint *footprint);

tb_make_fn tb_flat_plan_make, tb_row_plan_make, tb_matmul_plan_make;
tb_faults_fn tb_check_flat, tb_check_rows, tb_check_matmul;
tb_count_fn tb_count_flat, tb_count_rows, tb_count_matmul;
tb_estimate_fn tb_flat_estimate, tb_row_estimate, tb_matmul_estimate;
tb_turns_fn tb_flat_turns, tb_row_turns, tb_matmul_turns;
tb_owner_fn tb_flat_owner, tb_row_owner, tb_matmul_owner;

#endif
