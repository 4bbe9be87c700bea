/* A report's sections, in their order. */
#ifndef BENCH_REPORT_OUTLINE_H
#define BENCH_REPORT_OUTLINE_H

#include "bench/report/folder.h"
#include "bench/report/survey.h"

enum { DETAIL_AUTO = -1, MAX_DETAIL = 100 };

/* Writes into an open folder. `detail` is how many workloads of each operator get plots. */
void put_report(folder *f, survey *s, int detail);

#endif
