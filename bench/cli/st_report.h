/* st_report.json, in msopst's layout. docs/cases.md lists its fields. */
#ifndef BENCH_CLI_ST_REPORT_H
#define BENCH_CLI_ST_REPORT_H

#include "bench/trial/judge.h"

/* Call it before the arguments are parsed, which reorders them. */
json_t *st_report_start(int argc, char **argv);

void st_report_add(json_t *report, const sub_case *c, const judgement *j);

/* Adds the summary, writes the file and frees the report; or ends the program. */
void st_report_finish(json_t *report, size_t failures, const char *path);

#endif
