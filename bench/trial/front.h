/* A front turns one way of writing an operator into launches. Operands, poisons, guards and judging
 * are execute.c's, and the same for all. */
#ifndef BENCH_TRIAL_FRONT_H
#define BENCH_TRIAL_FRONT_H

#include "bench/trial/trial.h"

typedef enum {
    RUN_ADDRESSES, /* checked, without data */
    RUN_CHECKED,
    RUN_POISONED, /* unchecked, but the UB starts with the poison */
    RUN_INTERLEAVED,
    RUN_AS_TIMED,
} run_mode;

/* One run of the job in hand. */
typedef struct {
    run_mode mode;
    data_kind data;
    int poison;
    const char *change; /* how it differs from the plain run, as "with half the UB"; or NULL */
    int stale; /* fills an Ascend C kernel's UB, and follows its inputs; 0 for the usual bytes */
} run;

/* Bytes that make a very high number, and a very low one, in every floating dtype. */
enum { HIGH_BYTE = 0x7b, LOW_BYTE = 0xf8 };

/* A function that is false leaves the reason in the trial's `diagnostic`. */
typedef struct trial_front {
    /* A launch may then change its inputs, and fill an output's last block of so many bytes. */
    bool changes_inputs;
    int block_bytes;
    bool keeps_nothing; /* from one checked launch to the next */
    data_kind timed_data;
    size_t state_bytes; /* that each trial gives it, zeroed */

    trial_verdict (*plan)(trial *t);
    tb_counts (*counts)(const trial *t);
    trial_verdict (*make_job)(trial *t, planned_job *j);
    int (*passes)(const trial *t);
    trial_verdict (*pass)(trial *t, int pass);
    bool (*launch)(trial *t, const run *r);
    /* Each starts a diagnostic: for the first of the trial's mismatches, or for a write at this
     * offset from an operand. */
    void (*explain_mismatch)(trial *t, const run *r);
    void (*explain_stray_write)(trial *t, int operand, int64_t offset);

    /* Optional. */
    void (*open)(trial *t), (*close)(trial *t);
    bool (*preset)(trial *t, const run *r); /* outputs that must not start as poison */
    bool (*has_reference)(const tb_call *call, int output);
    bool (*load)(trial *t, task *kernel); /* readies the job in hand for unchecked launches */

    /* Where the kernel runs: `start` is optional, and may make the trial's `running`. */
    bool (*start)(trial *t), (*call)(trial *t);
} trial_front;

extern const trial_front policy_trial_front, ascendc_trial_front;

/* execute.c */

/* Gives the call its memory, and the inputs this data. */
bool trial_fill(trial *t, data_kind data);
/* The byte that lies before and after this operand. */
int guard_byte(const trial *t, const run *r, int operand);
/* Also readies the outputs and the guards. */
bool trial_prepare(trial *t, const run *r);
/* Prepares, launches and judges. */
bool trial_execute(trial *t, const run *r);

bool pin_job_team(trial *t);
/* The CPU time of one thread after which a kernel counts as endless. */
double run_seconds_at_most(const trial *t);

/* trial.c */

/* Each starts the trial's diagnostic, and gives the detail for the caller to write. */
tb_error *found_fault(trial *t, const char *name, const char *hint);
tb_error *found_obstacle(trial *t);

/* Sets and returns the verdict, which follows from the diagnostic unless all is `right`. */
trial_verdict conclude(trial *t, bool right);

/* Makes it the job in hand, and adds to a task what that needs to launch it unchecked. */
bool trial_take(trial *t, const planned_job *j, task *kernel);

/* planning.c */

enum { PLANNING_SECONDS = 1 };

trial_verdict plan_by_policy(trial *t);
bool fail_as_impure(trial *t, const tb_policy *policy);
/* Makes the diagnostic the plan's fault. */
trial_verdict fail_planning(trial *t);

/* timed.c: lets the worker free what it timed, once the trial has no operands. */
void trial_end_timing(trial *t);

/* remote.c */

typedef bool trial_work(trial *t, void *state);

/* Calls `work` with the task's state, in the worker if `is_users`. There it gets a twin of the
 * trial, of which the diagnostic comes back. */
bool trial_call(trial *t, bool is_users, task about, trial_work *work);

/* For a plug-in's policy: the plan comes back too, as `why_not` does. */
bool trial_call_for_plan(trial *t, task about, trial_work *work);

#endif
