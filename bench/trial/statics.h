/* Finds a kernel that keeps tensor data in static memory, which all cores share. Such a kernel is
 * right whenever its cores happen not to meet, so its results alone prove nothing. */
#ifndef BENCH_TRIAL_STATICS_H
#define BENCH_TRIAL_STATICS_H

#include "tilebench/op.h"

/* How many bytes of the static memory of the operator's plug-in follow the data of the last run.
 * `run` runs the kernel on its first set of data or on its second. */
int64_t count_static_data(const tb_op *op, void (*run)(void *argument, bool second),
                          void *argument);

#endif
