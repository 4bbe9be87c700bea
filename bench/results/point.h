/* A point: one workload under one configuration, as a run file holds it. Members are named as
 * their JSON fields; docs/formats.md describes those. A point borrows its strings and arrays. */
#ifndef BENCH_RESULTS_POINT_H
#define BENCH_RESULTS_POINT_H

#include <jansson.h>

#include "bench/base/json.h"
#include "tilebench/op.h"
#include "tiling/plan.h"

enum { RUN_FORMAT = 1 };

typedef enum { STATUS_OK, STATUS_INFEASIBLE, STATUS_WRONG } point_status;
extern const char *const status_names[3];

/* Seconds per call, one value per round. */
typedef struct {
    const double *values;
    int count;
} samples;

/* A kernel's line on one pipe, as tb_line_time has it. */
typedef struct {
    const char *file, *call, *pipe;
    int line;
    double busy_us, wait_us, critical_us;
} line_time;

typedef struct {
    const line_time *each;
    int count;
} line_times;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): grouped by meaning */
    /* Where it came from. Points of one run and batch were timed in the same rounds, so their
     * samples pair up by index. */
    const char *run, *host;
    int64_t batch;
    const struct run_record *origin; /* set by the reader; not a field */

    /* The workload and the configuration as they were asked for: a member for each axis. But `ub`
     * is the target's where none was asked for, and `tile` is a word or bytes in decimal. */
#define MEMBER_text(name) const char *name;
#define MEMBER_tile MEMBER_text
#define MEMBER_settings MEMBER_text
#define MEMBER_int64(name) int64_t name;
#define MEMBER_nonzero MEMBER_int64
#define MEMBER_dim MEMBER_int64
#define MEMBER_shape(name) int64_t name[TB_MAX_RANK];
#define AXIS(id, owner, member, field, type, ...) MEMBER_##type(field)
#include "bench/axes/axes.def"
#undef AXIS
    int rank;
    bool has_dim;
    const char *dtypes, *shapes; /* each input's, joined by +; "" unless they differ */

    /* What that came to. */
    point_status status;
    const char *reason; /* unless ok */
    const char *store;  /* store_choice, with "auto" decided where there is a plan */
    int64_t tile_bytes; /* 0 if the policy was to choose and found no plan */
    int64_t bytes;
    int64_t flops;    /* of a matmul: 2MNK */
    tb_counts counts; /* counted, as top-level fields; all 0 without a plan */
    const char
        *plan_id; /* equal for equal plans of a workload; empty or NULL if that is not known */
    const char *shares, *column_shares, *depth_shares, *step_shares; /* see shares.h */
    /* A matmul's: MxNxK, the boxes along the batch, M, N and K, and a word.
     */
    const char *block_used, *grid_used, *order_used;
    bool baseline_only; /* tune added it for comparison, and it cannot win */
    bool as_written;    /* from tune: an Ascend C source as it is, on all of its cores */
    bool uncompared;    /* it was timed, but some output had no reference to be compared with */

    /* Measured, when ok and not estimated. */
    const int *cpus;
    int cpu_count;
    samples samples_s, limit_samples_s;
    samples probe_samples_s;   /* the core probe, around each sample */
    samples recheck_samples_s; /* a finalist's fresh rounds, paired among a batch's finalists */
    double median_s, gbps, limit_gbps;
    double memory_roof_gbps,
        arithmetic_roof_gbps;   /* where there are both; the lower is the limit */
    double gflops, peak_gflops; /* of a matmul */
    unsigned flags;             /* a list of names in JSON */

    /* Estimated for an NPU by the cost model; such a point has no measured figure. */
    bool estimated, calibrated;
    double estimate_us, estimate_warm_us, estimate_flushed_us;
    int64_t calls; /* of the workload, in a profile; or 0 */
    const char *bottleneck;
    /* For Ascend C: the costliest lines first, and the best advice, which may be NULL or empty. */
    line_times lines;
    const char *advice;
    double advice_estimate_us;
} point;

enum {
    FLAG_NOISY = 1,             /* still unsteady when the rounds reached their cap */
    FLAG_THROTTLED = 2,         /* a CPU quota stopped the threads */
    FLAG_OVERSUBSCRIBED = 4,    /* more threads than CPUs, or other work on them */
    FLAG_FREQUENCY_SCALING = 8, /* the CPUs' governor changes their clock */
    FLAG_ABOVE_LIMIT = 16,
    FLAG_UNPINNED = 32, /* pinning was asked for and had no effect */
};

/* The part that a field plays. Roles combine into sets. */
enum {
    ROLE_ORIGIN = 1,
    ROLE_WORKLOAD = 2,
    ROLE_CONFIGURATION = 4,
    ROLE_OUTCOME = 8,
    ROLE_COUNTED = 16,
    ROLE_MEASURED = 32,
    ROLE_ESTIMATED = 64,
};

typedef struct {
    const char *name;
    const struct field_type *type;
    size_t offset;
    unsigned role;
    bool optional; /* left out when zero or empty */
} field;

/* Every field in the record's order, and then one without a name. */
extern const field point_fields[];

/* Some of point_fields: bit i stands for field i. */
typedef unsigned __int128 field_set;

/* The fields that have one of these roles. */
field_set fields_with(unsigned roles);

/* Each field's index, as FIELD_cores; and the set of only that field, as FIELD(cores). */
typedef enum {
#define ROW(name, ...) FIELD_##name,
#include "bench/results/fields.def"
#undef ROW
} field_id;
#define FIELD(name) ((field_set)1 << FIELD_##name)

static inline field_set field_bit(const field *f) {
    return (field_set)1 << (f - point_fields);
}

#define FOR_EACH_FIELD(f, set)                                                                     \
    for (const field *f = point_fields; (f)->name; (f)++) /* NOLINT(bugprone-macro-parentheses) */ \
        if ((set) >> ((f)-point_fields) & 1)

/* The field's value, which the caller owns; NULL if this point's record has no such field. */
json_t *field_to_json(const field *f, const point *p);

/* Orders two points by these fields, numbers by value and shapes by size; 0 if they agree. */
int point_order(const point *a, const point *b, field_set fields);

/* An object with these fields, and the whole point record. The caller owns them. */
json_t *fields_to_json(const point *p, field_set fields);
json_t *point_to_json(const point *p);

static inline bool is_ok(const point *p) {
    return p->status == STATUS_OK;
}

/* Whether its operator's own tiling function cut it, so that its tiles and buffers are unknown. */
bool tiles_itself(const point *p);

/* Of the plain loop behind limit_samples_s. It shows the machine's state, whatever the kernel's. */
static inline double memory_loop_gbps(const point *p) {
    return p->memory_roof_gbps > 0 ? p->memory_roof_gbps : p->limit_gbps;
}

/* A matmul's speed is given in flops, and any other in bytes. */
static inline const char *speed_unit(const point *p) {
    return p->flops ? "GFLOP/s" : "GB/s";
}

static inline double in_speed_unit(const point *p, double gbps) {
    return p->flops && p->bytes ? gbps * (double)p->flops / (double)p->bytes : gbps;
}

static inline bool is_measured(const point *p) {
    return p->status == STATUS_OK && !p->estimated;
}

#endif
