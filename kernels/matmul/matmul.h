/* The kind of matmul: what its parts share. Shapes follow torch.matmul. */
#ifndef KERNELS_MATMUL_MATMUL_H
#define KERNELS_MATMUL_MATMUL_H

#include "kernels/matmul/multiply.h"
#include "kernels/model/core.h"

extern const tb_op_kind tb_matmul_kind;

/* beta * addend + alpha * (a * b), for aclnnAddmm. The addend is the third input. */
extern const tb_op tb_op_addmm;

/* Attributes. The first two say that an input is given as its transpose. */
enum { TB_TRANSPOSE_X1, TB_TRANSPOSE_X2, TB_ADDMM_BETA, TB_ADDMM_ALPHA };

enum { TB_MATRIX_A, TB_MATRIX_B, TB_MATRIX_OUT, TB_MATRIX_ADDEND, TB_MATRICES };

/* A bound call as a batch of products. A vector counts as a matrix of one row or column. */
typedef struct {
    int64_t m, n, k;
    tb_grid first[TB_MATRICES]; /* of the batch */
    int rank;                   /* of the batch; innermost first, with strides in bytes */
    int64_t shape[TB_MAX_RANK], strides[TB_MAX_RANK][TB_MATRICES];
} tb_products;

/* kind.c */
bool tb_infer_matmul(const tb_call *call, tb_tensor *result, tb_error *error);
void tb_find_products(const tb_call *call, tb_products *products);

/* run.c */
void tb_run_matmul(tb_core *core);

/* reference.c */
tb_tolerance tb_matmul_tolerance(tb_dtype dtype);
void tb_matmul_reference(const tb_call *call, int part, int parts, tb_expected_sink *sink);

#endif
