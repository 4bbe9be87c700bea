/* A point: one workload under one configuration, as a run file holds it. Members are named as
 * their JSON fields; docs/formats.md describes those. A point borrows its strings and arrays. */
#ifndef BENCH_RESULTS_POINT_H
#define BENCH_RESULTS_POINT_H

#include <jansson.h>

#include "tilebench/op.h"
#include "tiling/plan.h"

enum { RUN_FORMAT = 1 };

typedef enum { STATUS_OK, STATUS_INFEASIBLE, STATUS_WRONG } point_status;

/* Seconds per call, one value per round. */
typedef struct {
    const double *values;
    int count;
} samples;

typedef struct {
    /* Where it came from. Points of one run and batch were timed in the same rounds, so their
     * samples pair up by index. */
    const char *run, *host;
    int64_t batch;

    /* The workload. */
    const char *op, *dtype, *layout;
    int rank;
    int64_t shape[TB_MAX_RANK];
    int64_t inputs, dim; /* of an operator that takes any number of inputs; else inputs is 0 */
    const char *attrs;   /* other attributes that are not at their defaults, "alpha=2"; or "" */

    /* The configuration, as it was asked for. */
    const char *target, *policy;
    const char *tile; /* "auto", "max", or bytes in decimal */
    int64_t ub;       /* the target's UB bytes, after --ub */
    int64_t cores, threads, buffers;
    const char *path, *store_choice, *cache, *pin, *isa;

    /* What that came to. */
    point_status status;
    const char *reason; /* unless ok */
    const char *store;  /* store_choice, with "auto" decided where there is a plan */
    int64_t tile_bytes; /* 0 if the policy was to choose and found no plan */
    int64_t bytes;
    tb_counts counts; /* counted, as top-level fields; all 0 without a plan */

    /* Measured, when ok and not estimated. */
    const int *cpus;
    int cpu_count;
    samples samples_s, limit_samples_s;
    samples recheck_samples_s; /* a finalist's fresh rounds, paired among a batch's finalists */
    double median_s, gbps, limit_gbps;
    unsigned flags; /* a list of names in JSON */

    /* Estimated for an NPU by the cost model; such a point has no measured figure. */
    bool estimated, calibrated;
    double estimate_us;
    const char *bottleneck;
} point;

enum {
    FLAG_NOISY = 1,             /* still unsteady when the rounds reached their cap */
    FLAG_THROTTLED = 2,         /* a CPU quota stopped the threads */
    FLAG_OVERSUBSCRIBED = 4,    /* more threads than CPUs, or other work on them */
    FLAG_FREQUENCY_SCALING = 8, /* the CPUs' governor changes their clock */
    FLAG_ABOVE_LIMIT = 16,
    FLAG_UNPINNED = 32, /* pinning was asked for and had no effect */
};

/* The point record, which the caller owns. */
json_t *point_to_json(const point *p);

#endif
