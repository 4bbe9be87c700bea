/* A real host keeps its library loaded, so a static variable outlasts a call. These are the calls
 * that a tiling function is given first, to see whether it remembers one. */
#ifndef BENCH_SOURCES_ASCENDC_EARLIER_CALLS_H
#define BENCH_SOURCES_ASCENDC_EARLIER_CALLS_H

#include "kernels/ascendc/include/host/abi.h"

typedef enum { NO_HISTORY, AFTER_LARGER_CALLS, AFTER_SMALLER_CALLS } call_history;

enum { EARLIER_CALLS = 2 };

/* One for each tensor: another combination of the prototype's, if it has one. */
void choose_other_dtypes(const tb_host_prototype *p, const tb_host_call *call, int *dtypes);

/* Changes a call into one of those that come before it. The first differs most, and the second is
 * for a function that refuses that. */
void make_earlier_call(tb_host_call *call, call_history history, int place,
                       const int *other_dtypes);

#endif
