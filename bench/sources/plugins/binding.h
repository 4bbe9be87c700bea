/* The command calls a plug-in's shape inference itself, but only after the worker has. */
#ifndef BENCH_SOURCES_PLUGINS_BINDING_H
#define BENCH_SOURCES_PLUGINS_BINDING_H

#include "bench/axes/workload.h"
#include "bench/worker/worker.h"

/* False if the operator is a plug-in's, and crashes or hangs when it is asked about this workload.
 */
bool survives_binding(worker *w, const workload *work, tb_diagnostic *found);

#endif
