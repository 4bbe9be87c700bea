/* The one pipeline. A trial takes a workload under one configuration after another through
 *
 *     trial_plan()     plan, and check the plan
 *     trial_job()      name the job that runs that very plan
 *     trial_pass()     make operands, execute and judge, once for each set of data
 *
 * trial_run() does all three. `plan` stops after the first, and a sweep goes on to time the job.
 * Users' code runs in the worker, so whatever it does ends in a verdict. */
#ifndef BENCH_TRIAL_TRIAL_H
#define BENCH_TRIAL_TRIAL_H

#include "bench/axes/axes.h"
#include "bench/trial/judge.h"
#include "bench/trial/operands.h"
#include "kernels/machine/launch.h"
#include "kernels/machine/waivers.h"
#include "kernels/model/team.h"
#include "kernels/steps/checked.h"

typedef enum {
    TRIAL_SOUND, /* so far */
    TRIAL_INFEASIBLE,
    TRIAL_FAULTY, /* the plan is */
    TRIAL_WRONG,  /* the kernel is */
    TRIAL_UNABLE, /* tilebench lacks memory, a call or a feature, and the command must end */
} trial_verdict;

/* A probe follows addresses only, and counts as infeasible if it is stopped as endless. */
typedef enum {
    PROBE_NONE,
    PROBE_BRIEF,
    PROBE_TILING,   /* for the caller, which only asks the tiling function */
    PROBE_ENDS,     /* the start of the first and the last core's work, which must not overlap */
    PROBE_LAST_CORE /* brief, and wrong unless that core gets past 2^32 elements of the outputs */
} probe_kind;

/* A sound plan, ready to run any number of times. It borrows its configuration. */
typedef struct {
    const configuration *configuration;
    uint64_t plan_hash;
    tb_store store; /* with TB_STORE_AUTO decided */
} planned_job;

enum { TRIAL_ACCEPTED = 64 };

/* It points into itself, so it must not be copied. */
typedef struct trial {
    const struct trial_front *front;
    worker *worker;
    workload workload;
    criteria criteria;
    tb_call call;
    tb_footprint footprint;
    tb_diagnostic *unbound; /* how a plug-in failed to bind the call, for every plan; or NULL */
    bool exists;            /* if not, why_not says so for every configuration */

    /* For the caller to set before the first plan, if it wishes. */
    cache_state cache; /* of the operands, for timing them afterwards */
    int threads;       /* that fill and judge them */
    bool pins;      /* each team: this one as `pin` says, and a job's as its configuration does */
    bool estimates; /* each plan on a chip */
    tb_pin pin;
    probe_kind probe;
    bool hides_warnings;
    bool launches_once;  /* for each plan, without the runs that vary its conditions */
    tb_waivers *waivers; /* in shared memory that is older than the worker; or NULL */
    tb_span_sink *spans; /* in shared memory: gets the calls behind the next estimate */
    int64_t most_spans;
    tb_explanation *explanation; /* gets that of each Ascend C plan; the trial frees it; or NULL */
    tb_checked_hooks *watcher;   /* also sees checked runs; the worker gets a copy */
    size_t watcher_bytes;

    /* The latest configuration, and what became of it. */
    configuration configuration; /* without a policy if the plan came from a file */
    trial_verdict verdict;
    tb_error why_not; /* if infeasible or unable */
    int fault_count;
    tb_fault faults[TB_MAX_FAULTS];
    tb_diagnostic diagnostic;                        /* if wrong */
    tb_diagnostic further[TB_MAX_LAUNCH_FAULTS - 1]; /* more faults of the same launch */
    int further_count;
    bool only_races;       /* which leave the outputs as the program's order gives them */
    mismatches mismatches; /* also those that were excused */
    tb_plan plan;
    struct ascendc_tiling *tiling; /* a tiling function's answer, in place of shares; or NULL */
    bool on_addresses; /* the kernel was launched to check its plan, but not yet on data */
    bool gave_up;      /* on following them */
    bool moved_data, was_judged; /* in any launch: it changed an output; a value was compared */
    bool has_estimate;
    bool was_refused;  /* by the tiling function, at the last time of asking */
    bool has_doubt;    /* a warning may mean a wrong result or a hang on a chip */
    uint64_t warnings; /* a bit for each that it gave, by a hash */
    int64_t effort;    /* that the machine counted in the first checked launch */
    tb_estimate estimate;

    /* What execution keeps from run to run. */
    void *state; /* the front's */
    operands operands;
    bool is_isolated; /* users' code has a part in it, so its jobs run in the worker */
    bool mostly_nan, statics_cleared, has_hung;
    int filled;           /* 1 + the data_kind that the inputs hold, or 0 */
    uint64_t inputs_hash; /* as they were filled */
    uint64_t outputs_hash;
    uint64_t accepted[TRIAL_ACCEPTED]; /* of outputs found right, which need no reference again */
    struct {
        uint64_t key;
        mismatches mismatches;
    } rejected;          /* the last outputs that were found wrong */
    int64_t preparation; /* counts trial_prepare_timing() */

    /* The job in hand, for the process that runs it. */
    uint64_t plan_hash;
    void *launch; /* from the front, without pointers into this process; or NULL */
    size_t launch_bytes;
    void *entry;
    tb_job *running;

    tb_share shares[TB_MAX_SHARES];
} trial;

/* Binds the workload's call. The trial borrows the lists of both arguments. */
trial *trial_open(const workload *w, criteria c) __attribute__((returns_nonnull));
void trial_close(trial *t);

/* False if the workload cannot exist. */
bool workload_footprint(const workload *w, tb_footprint *footprint, tb_error *why_not);

/* False, with the most telling reason, if none of the axes' workloads can exist. */
bool has_a_workload(const axes *a, tb_error *why_not);

trial_verdict trial_plan(trial *t, const configuration *c);

/* The same for another footprint, as a search over sizes needs. */
trial_verdict trial_plan_for(trial *t, const tb_footprint *footprint, const tb_tiling *tiling);

/* Runs work on many trials in a new worker. It can read all that was made before, and only the
 * bytes of `state` come back. False, with the state as it was, if the worker dies. */
bool trial_in_worker(void (*work)(void *state), void *state, size_t bytes);

/* Only the verdict, on the plan that `t` holds. */
trial_verdict trial_check(trial *t, const tb_footprint *footprint, const tb_tiling *tiling);

/* Where `t->tiling` is set: only asks the tiling function. */
trial_verdict trial_tile(trial *t, const configuration *c);

/* Of the plan that was just found sound. Only a chip has an estimate. A plug-in's comes from its
 * code, which may fail, so make it first or set `estimates`. An Ascend C project needs the latter.
 */
tb_counts trial_counts(const trial *t);
trial_verdict trial_make_estimate(trial *t);
tb_estimate trial_estimate(const trial *t);

/* Equal for equal plans. */
uint64_t plan_hash(const tb_plan *plan);

/* The job for a plan that was found sound and had this hash. */
trial_verdict trial_job(trial *t, const configuration *c, uint64_t hash, planned_job *j);

/* The memory that running and timing it takes. */
int64_t trial_bytes(const trial *t);

/* Whether that fits in this much, and the files of the inputs' data fit them. */
bool trial_fits(const trial *t, int64_t memory, tb_error *why_not);

/* Passes count from 0, and the first may add to their number. Changing the data costs more than a
 * run, so take all jobs through one pass before the next. */
int trial_passes(const trial *t);
trial_verdict trial_pass(trial *t, const planned_job *j, int pass);

/* All passes, or all stages. The outputs then hold the last run's. */
trial_verdict trial_passes_of(trial *t, const planned_job *j);
trial_verdict trial_run(trial *t, const configuration *c);

/* Runs on data what planning followed only by its addresses, if memory can hold that. */
trial_verdict trial_confirm(trial *t, const configuration *c);

/* Whether an output has a reference or a golden file, and whether every output has. */
bool is_compared(const trial *t, int output);
bool is_fully_compared(const trial *t);

/* Why the verdict is not TRIAL_SOUND; the separator comes before a hint. The caller frees it. */
char *trial_reason(const trial *t, const char *separator);

/* Pins a team of this size; NULL if OpenMP cannot start it. The result holds until the next call.
 */
const tb_team *pin_team(int threads, tb_pin pin, tb_error *error);

/* Whether OpenMP can start the threads of every configuration. */
bool has_threads_for(const configuration *configurations, size_t count, tb_error *error);

#endif
