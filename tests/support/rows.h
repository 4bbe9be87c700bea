/* Judges calls of row operators and of matmul. */
#ifndef TESTS_SUPPORT_ROWS_H
#define TESTS_SUPPORT_ROWS_H

#include "kernels/model/job.h"

/* Fails the test unless every output is the reference's, within the operator's tolerance. Returns
 * how many elements were judged. */
int64_t expect_rows(const tb_call *call, const char *what);

/* Runs the call, with its outputs poisoned first. False if the job is infeasible. */
bool run_rows(const tb_call *call, const tb_config *config);

/* Of the outputs' elements, wherever they lie. */
uint64_t hash_outputs(const tb_call *call);

#endif
