/* A trial: one workload planned under one configuration, and the checker's verdict on it. */
#ifndef BENCH_TRIAL_TRIAL_H
#define BENCH_TRIAL_TRIAL_H

#include "bench/axes/axes.h"
#include "tiling/check.h"
#include "tiling/plan.h"

typedef enum { TRIAL_SOUND, TRIAL_INFEASIBLE, TRIAL_FAULTY } trial_verdict;

/* It points into itself, so it must not be copied. */
typedef struct {
    workload workload;
    configuration configuration; /* without a policy if the plan came from a file */
    tb_footprint footprint;
    trial_verdict verdict;
    tb_error why_not; /* if infeasible */
    bool hung;        /* the policy never returned, which is slow to find out */
    int fault_count;
    tb_fault faults[TB_MAX_FAULTS];
    tb_plan plan;
    tb_share shares[TB_MAX_CORES];
} trial;

/* False if the workload cannot exist. */
bool workload_footprint(const workload *w, tb_footprint *footprint, tb_error *why_not);

/* Ends the program, with the first reason, if none of the axes' workloads can exist. */
void require_a_workload(const axes *a);

/* Plans and checks, between guard_start() and guard_stop(). */
trial_verdict trial_run(trial *t, const workload *w, const configuration *c);

/* The same for a footprint that is at hand. Sets only the plan and the verdict. */
trial_verdict trial_plan(trial *t, const tb_footprint *footprint, const tb_tiling *tiling);

/* Only the verdict, on the plan that `t` holds. */
trial_verdict trial_check(trial *t, const tb_footprint *footprint, const tb_tiling *tiling);

#endif
