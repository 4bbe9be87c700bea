#include "kernels/simd/loops.h"

const tb_loops PER_ISA(tb_loops) = {
    .copy = PER_ISA(tb_copy),
    .fetch = PER_ISA(tb_fetch),
    .deliver = PER_ISA(tb_deliver),
    .move = PER_ISA(tb_move),
    .move_far = PER_ISA(tb_move_far),
    .fill = PER_ISA(tb_fill),
    .cast = PER_ISA(tb_cast),
    .step = PER_ISA(tb_vector_step),
    .traffic = PER_ISA(tb_traffic),
    .read = PER_ISA(tb_read_only),
    .matmul = &PER_ISA(tb_matmul_loops),
    .ops = PER_ISA(tb_ops),
};
