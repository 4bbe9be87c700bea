/* Runs a policy that may crash or never return, as one from a plug-in can. For one thread. */
#ifndef BENCH_TRIAL_GUARD_H
#define BENCH_TRIAL_GUARD_H

#include "tiling/plan.h"

/* Takes over the signals of faults and a CPU-time timer, until guard_stop() hands them back. */
void guard_start(void);
void guard_stop(void);

typedef enum { POLICY_PLANNED, POLICY_REFUSED, POLICY_CRASHED, POLICY_HUNG } policy_outcome;

/* As tb_plan_make(). Unless there is a plan, `why_not` says what happened. */
policy_outcome guarded_plan(const tb_footprint *footprint, const tb_tiling *tiling, tb_plan *plan,
                            tb_error *why_not);

#endif
