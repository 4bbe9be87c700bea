/* Gathering operators move elements about: a tile is made of pieces of the inputs. */
#include "kernels/model/core.h"
#include "kernels/model/limit.h"

static void footprint_of(const tb_call *call, tb_footprint *footprint, tb_view *views) {
    tb_count_footprint(call, footprint, views);
    footprint->sources = call->input_count;
    if (call->op->run_length)
        footprint->source_run = tb_max(call->op->run_length(call), 1);
}

const tb_op_kind tb_gathering_kind = {
    .shares_queue = true,
    .footprint = footprint_of,
    .run_staged = tb_stage_pieces,
    .run_direct = tb_direct_pieces,
    .run_limit = tb_limit_copies,
    .reference = tb_reference_by_element,
};
