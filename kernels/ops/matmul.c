/* Matmul. Its kernel is in kernels/matmul/. */
#include "kernels/matmul/matmul.h"
#include "kernels/ops/ops.h"

const tb_op OP(matmul) = {
    .name = "matmul",
    .summary = "the matrix product of MxK and KxN",
    .inputs = 2,
    .dtypes = TB_MATMUL_DTYPES,
    .attrs = {[TB_TRANSPOSE_X1] = {"transpose_x1", 0}, [TB_TRANSPOSE_X2] = {"transpose_x2", 0}},
    .infer = tb_infer_matmul,
    .tolerance = tb_matmul_tolerance,
    .kind = &tb_matmul_kind,
};
