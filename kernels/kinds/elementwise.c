/* Elementwise operators: the inputs broadcast together, and each has a queue. */
#include "kernels/model/core.h"
#include "kernels/model/limit.h"

const tb_op_kind tb_elementwise_kind = {
    .broadcasts = true,
    .footprint = tb_count_footprint,
    .run_staged = tb_stage_elementwise,
    .run_direct = tb_direct_elementwise,
    .run_limit = tb_limit_streams,
    .reference = tb_reference_by_element,
};
