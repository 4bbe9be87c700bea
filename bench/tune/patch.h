/* A configuration of an Ascend C operator, written back into its source. */
#ifndef BENCH_TUNE_PATCH_H
#define BENCH_TUNE_PATCH_H

#include <stdio.h>

#include "bench/sources/ascendc/operator.h"

/* The edits after which the source, on all of its cores, does what it did under the configuration.
 * The caller frees them, after a failure too. */
bool edit_source(const ascendc_op *op, const configuration *c, edited_files *edits,
                 tb_error *error);

/* How many of the constants, fields and cores it changes. A constant may have its value already. */
int count_changes(const ascendc_op *op, const configuration *c);

/* A unified diff, for `patch -p1` in the project's folder. */
bool print_patch(FILE *out, const ascendc_op *op, const edited_files *edits, tb_error *error);

#endif
