/* Most of a host's text is the C++ library's headers, and gcc can keep those compiled. */
#ifndef BENCH_SOURCES_ASCENDC_PRECOMPILE_H
#define BENCH_SOURCES_ASCENDC_PRECOMPILE_H

#include "bench/sources/ascendc/toolchain.h"

/* A preprocessed text that means the same under these options, but reads all that comes before the
 * user's first line from a precompiled header. NULL if there is none yet. The caller frees it. */
char *with_precompiled_start(const toolchain *t, const word_list *options, const char *text);

#endif
