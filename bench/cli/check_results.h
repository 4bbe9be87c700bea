/* The forms in which `check` gives a search's result. */
#ifndef BENCH_CLI_CHECK_RESULTS_H
#define BENCH_CLI_CHECK_RESULTS_H

#include "bench/cli/check.h"
#include "bench/search/search.h"

search_result search_or_die(const search_request *request);
void count_result(check_tally *n, const search_result *r);

/* Why a result that is not faulty proved nothing; NULL if it did. */
const char *why_unproved(const search_result *r);

/* With one of its findings, or NULL. The keys say what was searched, and what was counted. */
json_t *result_to_json(const search_result *r, const finding *f, const char *subject_key,
                       const char *subject, const char *count_key);

void show_smallest(const workload *w);
void show_rule(const search_result *r);

/* junit.c. Without a path, these do nothing. */
typedef struct junit {
    char *path;
    char *cases;
    int tests, failures, errors;
} junit;

void add_to_junit(junit *j, const char *subject, const search_result *r);
void add_plan_to_junit(junit *j, const trial *t);
void write_junit(junit *j);

#endif
