/* What the classes of matmul_tiling ask of tilebench. */
#ifndef TILEBENCH_ASCENDC_HOST_MATMUL_REQUEST_H
#define TILEBENCH_ASCENDC_HOST_MATMUL_REQUEST_H

#include "../device/matmul_tiling.h"
#include "abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Along M, N and K. One that is not positive is free. */
typedef struct {
    int32_t m, n, k;
} tb_host_sides;

typedef struct {
    bool is_set, transposed, is_nz, in_ub;
    int dtype; /* as ge::DataType numbers it */
} tb_host_matrix;

typedef struct {
    tb_host_chip chip;
    tb_host_matrix operands[TB_AC_OPERANDS];
    bool has_bias, may_split_k;
    int cores, order; /* 0 if it is free, or else 1 + iterateOrder */
    tb_host_sides whole, shape, single, align, base;
    tb_host_sides most_single, least_single, most_base, least_base;
    int32_t whole_kb, l1_bytes, l0c_bytes, ub_bytes, bias_bytes;
} tb_host_matmul;

/* Leaves the fields on batches as they are. False, with the reason, if there is no such tiling. */
__attribute__((visibility("default"))) bool tb_host_tile_matmul(const tb_host_matmul *request,
                                                                tb_ac_tiling *tiling,
                                                                char complaint[TB_HOST_COMPLAINT]);

#ifdef __cplusplus
}
#endif
#endif
