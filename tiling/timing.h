/* The cost model's parameters for one chip. docs/cost-model.md gives the source of each. */
#ifndef TILING_TIMING_H
#define TILING_TIMING_H

#include <stdbool.h>

/* One core's copy engine for one direction. A GB/s is a byte per nanosecond. */
typedef struct {
    double latency_ns;     /* before the first byte moves */
    double link_gbps;      /* while bytes move */
    double sustained_gbps; /* which no size of copy exceeds */
} tb_dma;

typedef struct tb_timing {
    double mhz;
    double memory_gbps;    /* that all cores together reach with long copies */
    double unaligned_cost; /* the most that an unaligned start adds to a copy, as a share */
    const tb_dma *in, *out;
    bool calibrated;
} tb_timing;

#endif
