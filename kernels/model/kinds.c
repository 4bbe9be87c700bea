/* The kinds whose tiles are stretches of the output. */
#include "kernels/model/core.h"

/* The inputs broadcast together, and each has a queue. */
const tb_op_kind tb_elementwise_kind = {
    .broadcasts = true,
    .footprint = tb_count_footprint,
    .run_staged = tb_stage_tiles,
    .run_direct = tb_direct_elementwise,
    .reference = tb_reference_by_element,
};

/* These move elements about: a tile is made of pieces of the inputs. */
const tb_op_kind tb_gathering_kind = {
    .footprint = tb_count_footprint,
    .run_staged = tb_stage_tiles,
    .run_direct = tb_direct_pieces,
    .reference = tb_reference_by_element,
};
