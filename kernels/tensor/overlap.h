/* Whether views share memory. The question is hard in general, so each answer takes a bounded
 * amount of work, and says which way it errs when that runs out. Views must have elements. */
#ifndef KERNELS_TENSOR_OVERLAP_H
#define KERNELS_TENSOR_OVERLAP_H

#include "kernels/tensor/tensor.h"

/* False only if the two have no byte in common. */
bool tb_may_overlap(const tb_tensor *a, const tb_tensor *b);

/* True only if two elements of the view lie at one address. */
bool tb_overlaps_itself(const tb_tensor *view);

/* Whether each element of `out` is the very element that `input` broadcasts to its place. */
bool tb_same_view(const tb_tensor *input, const tb_tensor *out);

#endif
