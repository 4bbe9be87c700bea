/* What the cost model makes of each group of a profile: how fast it could be, and why it is not. */
#ifndef BENCH_TUNE_ANALYSIS_H
#define BENCH_TUNE_ANALYSIS_H

#include "bench/base/table.h"
#include "bench/tune/chains.h"
#include "bench/tune/step.h"

/* A kernel is called slow for one reason, the first of these that holds. */
typedef enum {
    SLOW_UNKNOWN, /* there are no shapes */
    SLOW_FEW_CORES,
    SLOW_LAUNCH,
    NOT_SLOW_WARM, /* it beats the memory */
    NOT_SLOW_AT_LIMIT,
    SLOW_UNALIGNED,
    SLOW_VECTOR_WORK,
    SLOW_SCALAR_WORK,
    SLOW_COPIES,
} slowness;

typedef struct {
    const kernel_group *group;
    const char *op; /* "stream" if only its bytes are modelled; NULL if nothing is */
    double limit_us;
    /* The rest is of the best tiling, and only with an `op`. */
    double estimate_us, warm_us, flushed_us, gain_us;
    int cores, buffers, split;
    int tile_bytes;
    slowness reason;
} group_advice;

typedef struct {
    profile profile;
    const tb_target *target;
    char *guessed_from;   /* NULL if the user named the target */
    group_advice *groups; /* as many as the profile has, the most promising first */
    size_t modelled;      /* the first groups, which have an `op` */
    double operator_us, streamed_us, gain_us;
    bool has_pipe_times;
    step_survey step;
    chain_list chains;
} analysis;

extern const char STREAM[];

/* Takes the profile over. A NULL target is guessed. */
void analyse_profile(analysis *a, profile p, const tb_target *target);
void analysis_free(analysis *a);

/* In words, which the caller frees. */
char *slowness_text(const group_advice *a, const tb_target *target);
char *best_tiling_text(const group_advice *a);

char *analysis_summary(const analysis *a);
/* How long the profile is, and how much of it idle. NULL if it has no start times. */
char *span_summary(const analysis *a);

/* These groups, in the columns that any of them fills. The table borrows `align`, which it sets. */
enum { ADVICE_ALIGN_SIZE = 16 };
table advice_table(const analysis *a, size_t first, size_t count, char *align);
extern const char WITHOUT_PIPE_TIMES[], ADVICE_LEGEND[];

/* The names under which JSON gives them. */
const char *pipe_name(profiled_pipe pipe);
const char *reason_name(slowness reason);

#endif
