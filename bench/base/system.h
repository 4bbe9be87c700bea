/* What Linux says of the conditions that we measure under. */
#ifndef BENCH_BASE_SYSTEM_H
#define BENCH_BASE_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>

/* The folder that holds proc/ and sys/: "" unless a test has made its own. */
extern const char *system_root;

/* What can be allocated without swapping or breaking the limit of a control group. */
int64_t free_memory(void);

/* How often Linux has killed a process for lack of memory. It only rises. */
int64_t out_of_memory_kills(void);

/* How often a CPU quota has stopped our control group or one above it. It only rises. */
int64_t throttled_periods(void);

/* The tightest CPU quota on this process, in CPUs; 0 if there is none. */
double cpu_quota(void);

/* Whether this CPU has a governor that changes its clock with the load. */
bool frequency_scales(int cpu);

/* How long the calling thread has been ready to run while its CPU ran something else. */
double seconds_kept_waiting(void);

/* Whether the kernel gives huge pages to those who ask. */
bool has_huge_pages(void);

#endif
