/* Runs a sub-case under any number of configurations, and compares each output with the expected
 * one. Nothing is timed. */
#ifndef BENCH_TRIAL_EXECUTION_H
#define BENCH_TRIAL_EXECUTION_H

#include "bench/axes/axes.h"
#include "bench/sources/cases/case_file.h"
#include "bench/trial/mismatch.h"
#include "bench/trial/operands.h"

/* It points into itself, so it must not be copied. */
typedef struct {
    const sub_case *sub_case;
    tb_call call;
    operands operands;
    tb_tensor expected;
    bool inputs_spent;
} execution;

/* Whether its .bin files fit their tensors, and it needs at most `memory` bytes. Reads no data. */
bool can_execute(const sub_case *c, int64_t memory, tb_error *error);

/* Fills the inputs, and takes the expected output from the golden file or, if that is NULL, from
 * the operator's reference. False, with nothing to free, if the operator refuses the tensors. */
bool execution_start(execution *e, const sub_case *c, const char *golden, tb_error *why_not);
void execution_free(execution *e);

typedef enum { OUTCOME_COMPARED, OUTCOME_INFEASIBLE, OUTCOME_FAULT } outcome;

/* Plans, checks the plan and runs it. `why` explains any outcome but OUTCOME_COMPARED. */
outcome execution_run(execution *e, const configuration *c, tolerance t, mismatches *found,
                      tb_error *why);

/* "add f16 [8, 2048], f16 [1] -> f16 [8, 2048]". The caller frees it. */
char *sub_case_text(const sub_case *c);

#endif
