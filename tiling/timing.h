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
    double memory_gbps;    /* the memory's peak, which all cores share */
    double unaligned_cost; /* what a start off a burst adds to a copy's time, as a share */
    const tb_dma *in, *out;
    bool calibrated; /* published timings of this chip stand behind the parameters */
} tb_timing;

#endif
