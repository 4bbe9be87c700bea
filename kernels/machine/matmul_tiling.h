/* TCubeTiling, as the host, the kernel and the machine all see it. */
#ifndef TILEBENCH_DEVICE_MATMUL_TILING_H
#define TILEBENCH_DEVICE_MATMUL_TILING_H

#include <stdint.h>

/* clang-format off */
#define TB_CUBE_TILING_FIELDS(X) \
    X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) \
    X(baseM) X(baseN) X(baseK) X(depthA1) X(depthB1) X(stepM) X(stepN) X(isBias) X(transLength) \
    X(iterateOrder) X(shareMode) X(shareL1Size) X(shareL0CSize) X(shareUbSize) X(batchM) X(batchN) \
    X(singleBatchM) X(singleBatchN) X(stepKa) X(stepKb) X(depthAL1CacheUB) X(depthBL1CacheUB) \
    X(dbL0A) X(dbL0B) X(dbL0C) \
    X(ALayoutInfoB) X(ALayoutInfoS) X(ALayoutInfoN) X(ALayoutInfoG) X(ALayoutInfoD) \
    X(BLayoutInfoB) X(BLayoutInfoS) X(BLayoutInfoN) X(BLayoutInfoG) X(BLayoutInfoD) \
    X(CLayoutInfoB) X(CLayoutInfoS1) X(CLayoutInfoN) X(CLayoutInfoG) X(CLayoutInfoS2) \
    X(BatchNum) X(reserved)
/* clang-format on */

#define TB_CUBE_TILING_FIELD(name) int32_t name;
typedef struct {
    TB_CUBE_TILING_FIELDS(TB_CUBE_TILING_FIELD)
} tb_ac_tiling;
#undef TB_CUBE_TILING_FIELD

enum { TB_AC_A, TB_AC_B, TB_AC_C, TB_AC_BIAS, TB_AC_OPERANDS };

/* GetTiling leaves what it was told of each operand in `reserved`, for the kernel to be held to: a
 * tb_ac_type and two flags. A tiling that was filled in by hand lacks the mark. */
enum {
    TB_AC_TOLD_TYPE = 15,
    TB_AC_TOLD_TRANSPOSED = 16,
    TB_AC_TOLD_NZ = 32,
    TB_AC_TOLD_BITS = 6,
    TB_AC_TOLD_MARK = 0x5b
};

#endif
