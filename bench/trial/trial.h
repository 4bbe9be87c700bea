/* The one pipeline. A trial takes a workload under one configuration after another through
 *
 *     trial_plan()     plan, and check the plan
 *     trial_job()      make the job that runs that very plan
 *     trial_pass()     make operands, execute and judge, once for each set of data
 *
 * trial_run() does all three. `plan` stops after the first, and a sweep goes on to time the job. */
#ifndef BENCH_TRIAL_TRIAL_H
#define BENCH_TRIAL_TRIAL_H

#include "bench/axes/axes.h"
#include "bench/trial/judge.h"
#include "bench/trial/operands.h"
#include "kernels/model/team.h"
#include "kernels/steps/checked.h"
#include "tiling/cost.h"

typedef enum {
    TRIAL_SOUND, /* so far */
    TRIAL_INFEASIBLE,
    TRIAL_FAULTY, /* the plan is */
    TRIAL_WRONG,  /* the kernel is */
} trial_verdict;

enum { TRIAL_ACCEPTED = 64 };

typedef struct trial trial;

/* What stands behind the functions below. Our own operators are cut by a policy; an Ascend C
 * operator brings its tiling function, and has the table in own.c. */
typedef struct {
    void (*open)(trial *t), (*close)(trial *t); /* optional */
    trial_verdict (*plan)(trial *t);
    tb_counts (*counts)(const trial *t);
    tb_estimate (*estimate)(const trial *t);
    tb_job *(*job)(trial *t, uint64_t hash);
    int (*passes)(const trial *t);
    trial_verdict (*pass)(trial *t, const tb_job *job, int pass);
} trial_stages;

/* It points into itself, so it must not be copied. */
struct trial {
    const trial_stages *stages;
    workload workload;
    criteria criteria;
    bool exists; /* if not, why_not says so for every configuration */
    tb_call call;
    tb_footprint footprint;
    struct own_trial *own; /* what the stages of own.c keep; else NULL */

    /* For the caller to set before the first pass, if it wishes. */
    cache_state cache; /* of the operands, for timing them afterwards */
    int threads;       /* that fill and judge them */
    bool pins; /* each team: this one as `pin` says, and a job's as its configuration does */
    tb_pin pin;
    tb_checked_hooks *watcher; /* also sees checked runs */

    /* The latest configuration, and what became of it. */
    configuration configuration; /* without a policy if the plan came from a file */
    trial_verdict verdict;
    tb_error why_not; /* if infeasible */
    int fault_count;
    tb_fault faults[TB_MAX_FAULTS];
    tb_diagnostic diagnostic; /* if wrong */
    mismatches mismatches;    /* also those that were excused */
    tb_plan plan;

    /* What execution keeps from run to run. */
    operands operands;
    int filled;           /* 1 + the data_kind that the inputs hold, or 0 */
    uint64_t inputs_hash; /* as they were filled */
    uint64_t outputs_hash;
    uint64_t accepted[TRIAL_ACCEPTED]; /* of outputs found right, which need no reference again */
    bool mostly_nan, statics_cleared;

    tb_share shares[TB_MAX_SHARES];
};

/* Binds the workload's call. The trial borrows the lists of both arguments. */
trial *trial_open(const workload *w, criteria c) __attribute__((returns_nonnull));
void trial_close(trial *t);

/* False if the workload cannot exist. */
bool workload_footprint(const workload *w, tb_footprint *footprint, tb_error *why_not);

/* Ends the program, with the first reason, if none of the axes' workloads can exist. */
void require_a_workload(const axes *a);

trial_verdict trial_plan(trial *t, const configuration *c);

/* The same for another footprint, as a search over sizes needs. */
trial_verdict trial_plan_for(trial *t, const tb_footprint *footprint, const tb_tiling *tiling);

/* Only the verdict, on the plan that `t` holds. */
trial_verdict trial_check(trial *t, const tb_footprint *footprint, const tb_tiling *tiling);

/* Of the plan that was just found sound. Only a chip has an estimate. */
tb_counts trial_counts(const trial *t);
tb_estimate trial_estimate(const trial *t);

/* Equal for equal plans. */
uint64_t plan_hash(const tb_plan *plan);

/* The job for a plan that was found sound and had this hash, or NULL with the verdict. */
tb_job *trial_job(trial *t, const configuration *c, uint64_t hash);

/* Whether the operands fit in this much memory, and the files of the inputs' data fit them. */
bool trial_fits(const trial *t, int64_t memory, tb_error *why_not);

/* Gives the call its memory, unless it has that. */
void trial_make_operands(trial *t);

/* Passes count from 0, and the first may add to their number. Changing the data costs more than a
 * run, so take all jobs through one pass before the next. */
int trial_passes(const trial *t);
trial_verdict trial_pass(trial *t, const configuration *c, const tb_job *job, int pass);

/* For the table of stages, from execute.c. */
int count_data_passes(const trial *t);
trial_verdict run_data_pass(trial *t, const tb_job *job, int pass);

/* All passes, or all stages. The outputs then hold the last run's. */
trial_verdict trial_passes_of(trial *t, const configuration *c, const tb_job *job);
trial_verdict trial_run(trial *t, const configuration *c);

/* Why the verdict is not TRIAL_SOUND; the separator comes before a hint. The caller frees it. */
char *trial_reason(const trial *t, const char *separator);

/* Pins a team of this size, or ends the program. The result holds until the next call. */
const tb_team *pin_team(int threads, tb_pin pin);

/* Ends the program unless OpenMP can start the threads of every configuration. */
void require_threads(const configuration *configurations, size_t count);

/* The CPU time of one thread after which a kernel counts as endless. */
double run_seconds_at_most(const operands *o);

/* Runs a job once on the team that is pinned, or ends the program. */
void run_job(const tb_job *job);

#endif
