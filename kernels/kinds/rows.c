/* Row operators: each row of the first input gives a row of an output, or one value. */
#include "kernels/rows/rows.h"

#include "kernels/model/limit.h"

const tb_op_kind tb_row_kind = {
    .combines = true,
    .missing = tb_rows_missing,
    .derive_inputs = tb_rows_derive_inputs,
    .more_results = tb_rows_more_results,
    .accepts = tb_rows_accept,
    .views = TB_ROW_VIEWS,
    .footprint = tb_rows_footprint,
    .place = tb_rows_place,
    .run_staged = tb_stage_rows,
    .run_direct = tb_direct_rows,
    .run_limit = tb_limit_rows,
    .reference = tb_rows_reference,
};
