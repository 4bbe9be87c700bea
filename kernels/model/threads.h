/* OpenMP ends the program when it cannot start a thread. This finds out beforehand. */
#ifndef KERNELS_MODEL_THREADS_H
#define KERNELS_MODEL_THREADS_H

#include <stddef.h>

/* The bytes that a value of OMP_STACKSIZE asks for; 0 for NULL, or for one that OpenMP ignores. */
size_t tb_stack_bytes(const char *setting);

/* Starts this many threads as OpenMP would, ends them, and returns how many started. */
int tb_try_threads(int count);

/* The size of a team that the calling thread can start: `wanted`, if the system allows it. Only a
 * size larger than any before is tried. */
int tb_team_that_starts(int wanted);

#endif
