/* Lays the steps of a kernel that is written with steps.h on a chip's pipes. The kernel runs
 * without its data: it sees zeros, and no copy or vector step is carried out. */
#ifndef KERNELS_STEPS_ESTIMATE_H
#define KERNELS_STEPS_ESTIMATE_H

#include "kernels/machine/timeline.h"
#include "kernels/model/core.h"

/* True of a plug-in. A built-in operator's vector code shows no steps. */
bool tb_is_timed_by_steps(const tb_op *op);

/* Each takes a bound call with a sound plan, on a target that has `timing`. */

/* From the steps where that holds and they have no fault, and else from the cost model's formula.
 */
tb_estimate tb_call_estimate(const tb_call *call, const tb_footprint *footprint,
                             const tb_tiling *tiling, const tb_plan *plan);

/* Gives the sink the spans of each core's first tiles, up to any fault. */
void tb_call_spans(const tb_call *call, const tb_tiling *tiling, const tb_plan *plan,
                   int64_t most_tiles, tb_span_sink *sink);

#endif
