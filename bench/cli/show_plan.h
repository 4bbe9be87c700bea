/* Trials as people read them, on standard output. */
#ifndef BENCH_CLI_SHOW_PLAN_H
#define BENCH_CLI_SHOW_PLAN_H

#include "bench/trial/trial.h"

/* One line that says what was planned. */
void show_heading(const trial *t);

/* Each fault with its hint, or why there is no plan. Nothing for a sound plan. */
void show_problems(const trial *t);

/* The command that shows this plan. */
void show_command(const trial *t);

/* The heading, the shares, and then the problems or the counted figures and the estimate. */
void show_plan(const trial *t);

/* Every configuration of one workload, a row each, under a heading for each target. Returns
 * whether any plan is faulty. */
bool show_plan_table(trial *t, const configuration *configurations, size_t count);

#endif
