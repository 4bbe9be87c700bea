/* What a row of a profile tells of its kernel: its kind, and its work. */
#ifndef BENCH_SOURCES_PROFILE_KERNELS_H
#define BENCH_SOURCES_PROFILE_KERNELS_H

#include "bench/sources/profile/columns.h"

/* `core` is the kind of core as the file names it, or "". */
kernel_kind kind_of_kernel(const csv_row *row, const columns *c, const char *core,
                           const char *type);

/* Sets the bytes that a call moves. False if the shapes do not tell. */
bool count_traffic(kernel_group *g);

/* Fills in the sizes and the flops of a matmul that has shapes. */
void size_matmul(kernel_group *g, const csv_row *row, const columns *c);

#endif
