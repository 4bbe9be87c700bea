/* Operators that work element by element on views of their input: its halves, or its axes in
 * another order. A job lowers such a call to an elementwise one, whose inputs are the views. */
#ifndef KERNELS_MODEL_VIEWING_H
#define KERNELS_MODEL_VIEWING_H

#include "kernels/model/call.h"
#include "kernels/model/limit.h"

typedef struct tb_lowered {
    const tb_call *given;
    tb_call call;
    tb_op op;
    tb_tensor views[TB_MAX_INPUTS];
} tb_lowered;

/* `op` is the build of the call's operator that is to run. */
void tb_lower(const tb_call *call, const tb_op *op, tb_lowered *lowered);

/* Takes up the given call's tensors' `data` as they are now. */
void tb_follow_data(tb_lowered *lowered);

void tb_lowered_footprint(const tb_call *call, tb_footprint *footprint, tb_view *views);

#define TB_VIEWING_KIND(function)                                                                  \
    {                                                                                              \
        .views_of = (function), .footprint = tb_lowered_footprint, .run_limit = tb_limit_streams,  \
        .reference = tb_reference_by_element                                                       \
    }

#endif
