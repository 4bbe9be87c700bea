/* A checked run and the verification of its result, with one diagnostic for whatever fails. */
#ifndef BENCH_TRIAL_DIAGNOSE_H
#define BENCH_TRIAL_DIAGNOSE_H

#include "bench/trial/verify.h"
#include "kernels/checked/checked.h"

/* Runs the job on the verifier's operands. `watcher` is NULL, or hooks that also see the run. */
bool diagnose(verifier *v, const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *watcher,
              tb_diagnostic *found);

/* "FILE:LINE: error[NAME]: core C, tile T, STAGE: DETAIL", then the separator and "hint: HINT".
 * The operator's name stands in where no line is to blame. The caller frees it. */
char *diagnostic_text(const tb_diagnostic *d, const tb_op *op, const char *separator);

#endif
