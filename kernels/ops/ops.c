#include "kernels/ops/ops.h"

#include "kernels/simd/loops.h"

#define ADDRESS(name) &OP(name),
const tb_op *const PER_ISA(tb_ops)[] = {BUILT_IN_OPS(ADDRESS) NULL};
