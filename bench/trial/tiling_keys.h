/* A tiling key in effect chooses another kernel, so a verdict holds only for the keys that ran. */
#ifndef BENCH_TRIAL_TILING_KEYS_H
#define BENCH_TRIAL_TILING_KEYS_H

#include "bench/sources/ascendc/tiling.h"

/* Whether a kernel has run on data under this tiling key. */
bool has_key_run(const tb_op *op, uint64_t key);
void note_key_run(const tb_op *op, const ascendc_tiling *tiling);

/* The numbers in the kernel's TILING_KEY_IS() of which that is not so, as an array; or NULL. */
json_t *keys_not_run(const tb_op *op);

#endif
