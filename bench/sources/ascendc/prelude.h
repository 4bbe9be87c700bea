/* What the toolkit's build would generate around a kernel. */
#ifndef BENCH_SOURCES_ASCENDC_PRELUDE_H
#define BENCH_SOURCES_ASCENDC_PRELUDE_H

#include "bench/sources/ascendc/build.h"

/* To a recipe from copy_kernel(), adds the unit that has the macros, the tiling structures, the
 * kernel and its entry. It leaves out what the kernel never mentions, so that variants which differ
 * only there share a build. */
void add_kernel_unit(recipe *r, const host_build *host, const tb_host_call *call, uint64_t key);

#endif
