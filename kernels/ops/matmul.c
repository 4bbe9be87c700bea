/* Matmul. Its kernel is in kernels/matmul/. */
#include "kernels/matmul/matmul.h"
#include "kernels/ops/ops.h"

const tb_op OP(matmul) = {
    .name = "matmul",
    .summary = "the matrix product of MxK and KxN",
    .inputs = 2,
    .dtypes = TB_MATMUL_DTYPES,
    .infer = tb_infer_matmul,
    .tolerance = tb_matmul_tolerance,
    .kind = &tb_matmul_kind,
};
