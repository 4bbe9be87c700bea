/* Multiplies two blocks on the calling thread. The matmul operator is built on this, and so is the
 * simulated Cube unit. */
#ifndef KERNELS_MATMUL_MULTIPLY_H
#define KERNELS_MATMUL_MULTIPLY_H

#include "kernels/simd/isa.h"
#include "kernels/simd/loops.h"
#include "kernels/tensor/dtype.h"

enum { TB_MATMUL_DTYPES = TB_FLOATS | TB_SET(TB_I8) };

static inline tb_dtype tb_sum_dtype(tb_dtype dtype) {
    return dtype == TB_I8 ? TB_I32 : TB_F32;
}

/* sums = a * b, or sums += a * b. Any of the sizes may be 0. */
typedef struct {
    tb_dtype dtype; /* of a and b: one of TB_MATMUL_DTYPES */
    int64_t m, n, k;
    tb_grid a, b;        /* m x k and k x n, with any strides */
    char *sums;          /* m x n of tb_sum_dtype(), in dense rows; integers wrap */
    int64_t sums_stride; /* from row to row, in bytes */
    bool accumulates;
    /* If given, bf16 may use a faster instruction that takes subnormal numbers as 0. This is then
     * set if an element is so small that the sums may be wrong: start them again without it. */
    bool *met_tiny;
} tb_multiplication;

typedef struct tb_matmul_loops {
    /* It may copy all of b to the thread's scratch memory, so b should fit in L2. False if there is
     * no memory for that. The order of the terms depends only on the sizes and the strides. */
    bool (*multiply)(const tb_multiplication *product);
    /* For the arithmetic peak: the instructions that multiply this dtype, on registers alone.
     * Returns the operations that it did, with a multiply-add as two. A round takes a few ns. */
    int64_t (*peak)(tb_dtype dtype, int64_t rounds);
    /* The terms that those instructions add to a sum at a time: 1, 2 or 4. */
    int64_t (*depth)(tb_dtype dtype);
} tb_matmul_loops;

/* With the best instruction set. */
static inline bool tb_multiply(const tb_multiplication *product) {
    return tb_isa_best()->loops->matmul->multiply(product);
}

#endif
