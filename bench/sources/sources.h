/* The sources of workloads. Every command that takes workloads takes each one's flag. */
#ifndef BENCH_SOURCES_SOURCES_H
#define BENCH_SOURCES_SOURCES_H

#include "bench/axes/axes.h"

extern const workload_source case_source, profile_source;

#endif
