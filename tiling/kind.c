#include "tiling/kind.h"

static const tb_plan_kind by_rank[] = {
    [1] = {tb_flat_plan_make, tb_check_flat, tb_count_flat, tb_flat_estimate, tb_flat_turns,
           tb_flat_owner},
    [2] = {tb_row_plan_make, tb_check_rows, tb_count_rows, tb_row_estimate, tb_row_turns,
           tb_row_owner},
    [TB_MATMUL_RANK] = {tb_matmul_plan_make, tb_check_matmul, tb_count_matmul, tb_matmul_estimate,
                        tb_matmul_turns, tb_matmul_owner},
};

const tb_plan_kind *tb_plan_kind_for(const tb_footprint *footprint) {
    return &by_rank[tb_rank_for(footprint)];
}
