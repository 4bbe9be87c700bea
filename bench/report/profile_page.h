/* The report of a profile. */
#ifndef BENCH_REPORT_PROFILE_PAGE_H
#define BENCH_REPORT_PROFILE_PAGE_H

#include "bench/report/folder.h"
#include "bench/tune/analysis.h"

/* Writes the front page, between folder_open() and folder_close(). */
void put_profile_report(folder *f, const analysis *a, const char *path);

#endif
