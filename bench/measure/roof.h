/* The arithmetic roof: how fast the cores would do a call's arithmetic if its data cost nothing. */
#ifndef BENCH_MEASURE_ROOF_H
#define BENCH_MEASURE_ROOF_H

#include "kernels/model/call.h"

/* Matmul has one, and so have the built-in operators whose arithmetic outlasts their traffic. */
bool has_arithmetic_roof(const tb_op *op);

/* Each thread multiplies in registers, or runs the operator's fastest loop on data in its L1.
 * Returns the work of all threads: flops for a matmul, and else elements of the first input. */
double run_arithmetic_loop(const tb_call *call, int threads);

#endif
