/* Kernels with Cube cores. The vendor's compiler settles each entry's kernel type, and compiles the
 * source once for each kind of core. We start the entry with its type. Where the two kinds see
 * different code, the Cube's is added to the same unit, in a namespace of its own. */
#ifndef BENCH_SOURCES_ASCENDC_KINDS_H
#define BENCH_SOURCES_ASCENDC_KINDS_H

#include "bench/sources/ascendc/unit.h"

/* The preprocessor's option for the source as a Cube core sees it. */
#define AS_CUBE_CORE "-DTILEBENCH_ON_CUBE"

/* If so, the caller also reads the source AS_CUBE_CORE, and makes the same edits there. */
bool may_have_cube_cores(const unit *u);

/* After all other edits. `cube` may be empty, and `messages` are those of earlier attempts. */
void start_entries(unit *u, unit *cube, const char *messages);

#endif
