/* Finds kernels whose cores share memory outside the UB. Such a kernel is right whenever its cores
 * happen not to meet, so ordinary runs prove nothing of it. */
#ifndef BENCH_TRIAL_STATICS_H
#define BENCH_TRIAL_STATICS_H

#include "kernels/model/core.h"

/* A hash of the static memory of the operator's plug-in; 0 for a built-in operator. */
uint64_t hash_statics(const tb_op *op);

/* Whether two cores write tensor data to the same byte of that memory. `run` runs the kernel on one
 * thread, on its first set of data or on its second, with this observer, which may be NULL. */
bool shares_static_data(const tb_op *op,
                        void (*run)(void *argument, bool second, tb_observer *observer),
                        void *argument);

#endif
