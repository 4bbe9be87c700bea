/* Where workloads come from, other than the axes. Every command that takes workloads takes each
 * source's flag. */
#ifndef BENCH_SOURCES_SOURCES_H
#define BENCH_SOURCES_SOURCES_H

#include <argp.h>

#include "bench/axes/axes.h"

typedef struct workload_source {
    const char *flag, *help;
    /* Calls axes_add_workload() for each, and warns of what it leaves out. The axes' lists are
     * filled. A file that cannot be read ends the program. */
    void (*load)(axes *a, const char *path);
} workload_source;

extern const workload_source case_source, profile_source;

/* The name of the chip that a profile seems to be of, which it announces. */
const char *profiled_chip(const char *path);

/* The axes' flags and the sources'. Its input is an `axes`. */
extern const struct argp workloads_argp;

/* As axes_expand(), with the workloads of the source if one was named. */
void expand_with_source(axes *a);

#endif
