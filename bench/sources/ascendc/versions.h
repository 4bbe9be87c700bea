/* Projects that define the same operator are its versions. Each version is an ascendc_op. A
 * workload is bound to one of them, and a configuration says whose code runs it. */
#ifndef BENCH_SOURCES_ASCENDC_VERSIONS_H
#define BENCH_SOURCES_ASCENDC_VERSIONS_H

#include "bench/sources/ascendc/operator.h"

/* Adds a version after the last, and names them all anew. */
void add_version(ascendc_op *first, ascendc_op *added);

/* In the order given. NULL past the last, and for an operator that only one project defines. */
const op_version *ascendc_version_at(const tb_op *op, int index);

/* The operator whose code runs under this configuration. */
static inline const ascendc_op *running_version(const tb_op *op, const configuration *c) {
    return (const ascendc_op *)(c->version ? c->version->op : op);
}

/* A prepared operator once more, with builds of its own and no other versions. `edits` may be NULL.
 * It lasts as long as the program, and its `version` can stand in a configuration. */
ascendc_op *copy_op(const ascendc_op *op, const edited_files *edits, tracing traced);

/* Whether a call of one prepared version is also a call of the other. */
bool takes_same_calls(const tb_op *op, const tb_op *other, tb_error *error);

#endif
