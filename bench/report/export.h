/* Runs in other programs' formats. docs/report.md describes both. */
#ifndef BENCH_REPORT_EXPORT_H
#define BENCH_REPORT_EXPORT_H

#include "bench/results/run_file.h"

/* A row for every point. */
void export_csv(const results *r, FILE *out);

/* Google Benchmark's JSON, with a row for every sample of every measured point. */
void export_gbench(const results *r, FILE *out);

#endif
