/* Runs of vector kernels that could be fused into one. A profile has no addresses, so a kernel is
 * taken to read an earlier one's output if it has an input of that size and dtype. */
#ifndef BENCH_TUNE_CHAINS_H
#define BENCH_TUNE_CHAINS_H

#include "bench/sources/profile/profile.h"

enum { LONGEST_CHAIN = 24 };

typedef struct {
    const kernel_group *groups[LONGEST_CHAIN];
    int length;
    int64_t calls;             /* the times that the whole run occurs */
    int64_t bytes, kept_bytes; /* that one run moves, and that the fused kernel would */
    double total_us, gain_us;  /* over all calls; measured, and estimated */
} chain;

typedef struct {
    chain *items; /* the largest gain first; the caller frees them */
    size_t count;
} chain_list;

chain_list find_chains(const profile *p, const tb_target *chip);

#endif
