/* A point: one workload under one configuration, as a run file holds it. Members are named as
 * their JSON fields; docs/formats.md describes those. A point borrows its strings and arrays. */
#ifndef BENCH_RESULTS_POINT_H
#define BENCH_RESULTS_POINT_H

#include <jansson.h>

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

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): grouped by meaning */
    /* Where it came from. Points of one run and batch were timed in the same rounds, so their
     * samples pair up by index. */
    const char *run, *host;
    int64_t batch;
    const struct run_record *origin; /* set by the reader; not a field */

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
    samples probe_samples_s;   /* the core probe, around each sample */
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
    bool optional;    /* left out when zero or empty */
    const char *axis; /* its option's name, where that is not `name` */
} field;

/* Every field in the record's order, and then one without a name. */
extern const field point_fields[];

/* Some of point_fields: bit i stands for field i. */
typedef uint64_t field_set;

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

/* The point record, which the caller owns. */
json_t *point_to_json(const point *p);

/* A JSON string. Text that is not UTF-8, as a file's name may be, keeps only its ASCII. */
json_t *text_to_json(const char *text);

static inline bool is_ok(const point *p) {
    return p->status == STATUS_OK;
}

static inline bool is_measured(const point *p) {
    return p->status == STATUS_OK && !p->estimated;
}

#endif
