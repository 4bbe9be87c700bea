/* st_report.json, in msopst's layout. docs/formats.md lists its fields. */
#ifndef BENCH_CLI_ST_REPORT_H
#define BENCH_CLI_ST_REPORT_H

#include "bench/sources/cases/case_file.h"
#include "bench/trial/judge.h"

/* What became of a sub-case under all configurations. */
typedef struct {
    bool failed;    /* whatever the case expects */
    bool by_itself; /* the operator refused it or got it wrong, and not just the tiling */
    int ran, infeasible;
    /* Of the configuration that failed, or else of the one with the most mismatches; or NULL. */
    char *reason, *flags;
    mismatches mismatches;
} case_result;

static inline bool is_as_expected(const sub_case *c, const case_result *r) {
    return c->expects_failure ? r->failed && r->by_itself : !r->failed;
}

/* Call it before the arguments are parsed, which reorders them. */
json_t *st_report_start(int argc, char **argv);

/* `r` is NULL for a case that was skipped. */
void st_report_add(json_t *report, const sub_case *c, const case_result *r);

/* Adds the summary, writes the file and frees the report; or ends the program. */
void st_report_finish(json_t *report, size_t failures, const char *path);

#endif
