/* The registry of built-in operators: one row each. Every source in this folder is compiled once
 * per instruction set. */
#ifndef KERNELS_OPS_OPS_H
#define KERNELS_OPS_OPS_H

#include "kernels/simd/vec.h"

#define BUILT_IN_OPS(ROW)                                                                          \
    ROW(add)                                                                                       \
    ROW(nan_to_num)                                                                                \
    ROW(nan_to_num_inplace)                                                                        \
    ROW(less_equal)                                                                                \
    ROW(less_equal_select)                                                                         \
    ROW(stack)                                                                                     \
    ROW(sub)                                                                                       \
    ROW(mul)                                                                                       \
    ROW(div)                                                                                       \
    ROW(exp)                                                                                       \
    ROW(gelu)                                                                                      \
    ROW(swiglu)                                                                                    \
    ROW(cast)                                                                                      \
    ROW(softmax)                                                                                   \
    ROW(rms_norm)                                                                                  \
    ROW(layer_norm)                                                                                \
    ROW(reduce_sum)                                                                                \
    ROW(reduce_max)                                                                                \
    ROW(transpose)                                                                                 \
    ROW(matmul)

#define OP(name) PER_ISA(tb_op_##name)
#define DECLARE_OP(name) extern const tb_op OP(name);
BUILT_IN_OPS(DECLARE_OP)

#endif
