/* A profile: the kernels that a profiler saw on a chip, in groups of alike calls. See
 * docs/profiles.md. */
#ifndef BENCH_SOURCES_PROFILE_PROFILE_H
#define BENCH_SOURCES_PROFILE_PROFILE_H

#include "bench/base/pool.h"
#include "bench/sources/profile/tensors.h"
#include "bench/sources/profile/types.h"

typedef enum { PIPE_VECTOR, PIPE_SCALAR, PIPE_COPY_IN, PIPE_COPY_OUT, PIPE_COUNT } profiled_pipe;
typedef enum { KIND_VECTOR, KIND_CUBE, KIND_COMMUNICATION, KIND_OTHER, KERNEL_KINDS } kernel_kind;

typedef struct {
    const char *type;         /* as in the file; the kernel's name where it gives none */
    const kernel_type *known; /* its row in the table of types, or NULL */
    tensor_list inputs, outputs;
    kernel_kind kind;
    bool is_vector; /* or may be, where the file names no core */
    bool has_shapes;
    int rank;              /* among the profile's groups */
    int cores;             /* the most that a call asked for; 0 if the file does not say */
    int64_t read, written; /* bytes that one call moves */
    double m, n, k;        /* of a matmul */
    double flops;          /* of one call of a matmul; else 0 */
    int64_t calls;
    double total_us, median_us;
    double *durations;          /* only while reading */
    double pipe_us[PIPE_COUNT]; /* a call's mean time in each; 0 if the file does not say */
    double
        cold_share; /* of a typical call's traffic, what went to memory: a guess from the order */
    int64_t warm_calls; /* that the same guess takes to have read nothing from memory */
} kernel_group;

typedef struct {
    kernel_group **groups; /* those of vector kernels and then the rest, the longest total first */
    size_t count, all_count;
    int64_t calls; /* of vector kernels, as the total is */
    double total_us;
    double mhz;       /* 0 if the file does not say */
    bool has_shapes;  /* of any group */
    bool split_cores; /* the chip has vector cores apart from its cube cores */
    struct profile_row *rows;
    size_t row_count;
    pool storage;
} profile;

/* Warns of bad rows, and fails if a file is not a profile or there is no kernel. Call
 * profile_free() either way. */
bool profile_read(profile *p, char *const *paths, int count, tb_error *error);
void profile_free(profile *p);

/* op_files.c: `msprof op` writes OpBasicInfo.csv for a kernel, and PipeUtilization.csv beside it.
 */
bool is_pipe_file(const char *path);
/* The mean over the cores in the file beside this one; zeros if there is no such file. */
bool read_op_pipes(const char *path, double pipe_us[PIPE_COUNT], tb_error *error);

/* What to tell a user whose profile has no shapes. */
extern const char HOW_TO_RECORD_SHAPES[];

/* Whether the file is named as one. */
bool is_profile(const char *path);

static inline bool has_pipe_times(const kernel_group *g) {
    return g->pipe_us[PIPE_VECTOR] + g->pipe_us[PIPE_SCALAR] + g->pipe_us[PIPE_COPY_IN] +
               g->pipe_us[PIPE_COPY_OUT] >
           0;
}

static inline double group_gbps(const kernel_group *g) {
    return (double)(g->read + g->written) / g->median_us / 1000;
}

/* The built-in chip that is most like the profile's. *why receives the evidence, in words. */
const tb_target *guess_chip(const profile *p, char **why);

/* The named chip, with a warning if the profile is unlike it; for NULL, the guess, with a notice.
 */
const tb_target *chip_for(const profile *p, const tb_target *named);

/* Sets each group's `cold_share`, for a chip with an L2 of this size. */
void trace_reuse(profile *p, int64_t l2_bytes);

/* One row of a file, of any kind of kernel. A profile keeps them in the order in which they ran. */
typedef struct profile_row {
    kernel_group *group;
    double start_us, us;
    int file, line;
} profile_row;

#endif
