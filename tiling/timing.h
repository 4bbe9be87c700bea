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

typedef enum { TB_UNCALIBRATED, TB_ON_PUBLISHED_TIMINGS, TB_ON_PROFILES } tb_calibration;

typedef struct tb_timing {
    double memory_gbps;    /* the memory's peak, which all cores share */
    double unaligned_cost; /* what a start off a burst adds to a copy's time, as a share */
    const tb_dma *in, *out;
    tb_calibration calibrated;
    double sustained_gbps; /* what streaming kernels get of that peak */
    double launch_us;      /* of a kernel on one core */
    double core_launch_us; /* for each further core */
} tb_timing;

/* One Cube core. */
typedef struct tb_cube_rates {
    double terms[3];    /* multiplications in a cycle, on elements of 1, 2 and 4 bytes */
    double step_cycles; /* that each pair of blocks adds */
    double to_l1, to_l0a, to_l0b, from_l0c; /* bytes in a cycle */
    /* How many times longer a copy to L1 takes if rows start off a burst, or even off a block. */
    double off_burst, off_block;
    double miss_ns; /* that a copy to L1 waits longer if it misses the L2 */
    double launch_us;
    bool calibrated;
} tb_cube_rates;

/* What a profile can tell of a chip. A platform file gives them under these names. */
enum { TB_LAUNCH_US, TB_CORE_LAUNCH_NS, TB_SUSTAINED_GBPS, TB_COPY_IN_GBPS, TB_FITTED_COUNT };

static const struct {
    const char *name;
    double low, high;
} tb_fitted[TB_FITTED_COUNT] = {
    [TB_LAUNCH_US] = {"launch_us", 0.01, 1000},
    [TB_CORE_LAUNCH_NS] = {"core_launch_ns", 0.1, 100000},
    [TB_SUSTAINED_GBPS] = {"memory_gbps", 1, 100000},
    [TB_COPY_IN_GBPS] = {"core_copy_gbps", 0.1, 10000},
};

void tb_fitted_values(const tb_timing *timing, double values[TB_FITTED_COUNT]);

/* `timing` points into the same structure, so it is not to be copied. */
typedef struct {
    tb_timing timing;
    tb_dma in, out;
} tb_fitted_timing;

/* The base with these values. Every rate of a core's copies changes in the same proportion. */
void tb_fit_timing(const tb_timing *base, const double values[TB_FITTED_COUNT],
                   tb_fitted_timing *fitted);

/* "uncalibrated", or "calibrated on" what. */
const char *tb_calibration_text(const tb_timing *timing);

#endif
