/* Decides whether a sub-case passes. */
#ifndef BENCH_TRIAL_JUDGE_H
#define BENCH_TRIAL_JUDGE_H

#include "bench/trial/execution.h"

typedef struct {
    bool failed; /* whatever the case expects */
    int ran, infeasible;
    /* Of the configuration that failed, or else of the one with the most mismatches; or NULL. */
    char *reason, *flags;
    mismatches mismatches;
    bool zero_input; /* an integer input was drawn from a range that holds only 0 */
} judgement;

/* Runs it under each configuration, until one fails. It also fails if none is feasible. */
judgement judge_case(const sub_case *c, const configuration *configurations, size_t count);

void judgement_free(judgement *j);

static inline bool is_as_expected(const sub_case *c, const judgement *j) {
    return j->failed == c->expects_failure;
}

#endif
