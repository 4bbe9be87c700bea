/* The three ways in which `check` finds plans to prove. Each prints what it found and returns the
 * exit status. */
#ifndef BENCH_CLI_CHECK_PLANS_H
#define BENCH_CLI_CHECK_PLANS_H

#include "bench/axes/axes.h"

/* Each policy over all sizes, whatever the workloads' shapes. */
int verify_all_sizes(const axes *a);

/* Just the plans that the axes name. It is a failure if there is none. */
int verify_shapes(const axes *a);

/* The plans in a file, or on standard input for "-". A file that cannot be read ends the program.
 */
int verify_file(const char *path);

#endif
