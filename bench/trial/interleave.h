/* Makes two cores meet, however many CPUs there are and however busy. One core's Compute is stopped
 * at its first write to its output, another's runs to its end, and the first goes on. What they
 * share, on the heap too, is then the other's. */
#ifndef BENCH_TRIAL_INTERLEAVE_H
#define BENCH_TRIAL_INTERLEAVE_H

#include "kernels/model/core.h"

/* Whether the job has two cores, and a Compute that is handed its output. */
bool can_interleave(const tb_job *job);

/* As tb_job_run(). */
bool run_interleaved(const tb_job *job, tb_error *error);

#endif
