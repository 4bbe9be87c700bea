/* Writes runs of several pieces in turn, as Stack does. */
#ifndef KERNELS_SIMD_LOOPS_INTERLEAVE_H
#define KERNELS_SIMD_LOOPS_INTERLEAVE_H

#include "kernels/simd/vec.h"

/* Lengths are in bytes. */
typedef struct {
    const tb_local *pieces;
    int count;
    int64_t run;
    int64_t skipped; /* the first piece's first run is shorter by this much */
} turns;

void PER_ISA(tb_interleave)(const turns *t, char *out, int64_t bytes, tb_access access);

#endif
