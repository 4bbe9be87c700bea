/* The limit loop: the fastest plain loop that we have with a call's reads and writes. */
#ifndef KERNELS_MODEL_LIMIT_H
#define KERNELS_MODEL_LIMIT_H

#include "kernels/model/job.h"

/* Reads as many bytes of each input as the call does, densely from its start, and writes as many
 * to the output, which then holds nonsense; an operator in place keeps its data. Threads take
 * equal contiguous parts. A call's limit is the best of the variants 0 to TB_LIMIT_VARIANTS - 1,
 * the first made for the caches and the second for memory. */
enum { TB_LIMIT_VARIANTS = 2 };
void tb_limit_run(const tb_call *call, int threads, int variant);

#endif
