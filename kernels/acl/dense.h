/* Calls that need no job: the direct path would hand Compute their operands as they are, and they
 * fit the caches. Planning one would take longer than a small one's work. Each thread gets the
 * share that `auto` would give it, as one tile. */
#ifndef KERNELS_ACL_DENSE_H
#define KERNELS_ACL_DENSE_H

#include "tilebench/op.h"

enum { TB_DENSE_INPUTS = 8 };

typedef struct {
    int64_t count; /* of the output; 0 if the call is not dense */
    int64_t effort;
    int64_t row;    /* its length, if shares must be whole rows; or 0 */
    tb_access hint; /* TB_REPEATS or TB_CYCLES, if the last input is broadcast */
    int cores;      /* that it has work for */
    int inputs;
    bool fits_one_core; /* its L2 */
    tb_local in[TB_DENSE_INPUTS];
} tb_dense_call;

/* For a bound call. */
void tb_dense_find(const tb_call *call, tb_dense_call *dense);

/* On a team of `threads`, unless that has lately been slower than the calling thread alone. */
void tb_dense_run(const tb_call *call, const tb_dense_call *dense, int threads);

#endif
