/* The fields of an operator's tiling data: shown by name, and replaced for --tiling. */
#ifndef BENCH_SOURCES_ASCENDC_FIELDS_H
#define BENCH_SOURCES_ASCENDC_FIELDS_H

#include "bench/sources/ascendc/tiling.h"

/* What --tiling calls the number of cores that are launched, unless a field has this name. */
#define BLOCK_DIM_FIELD "block_dim"

/* Whether the operator's tiling data may have this field. Only its kernel knows a hand-written
 * structure, so that may have any. */
bool check_tiling_field(const tb_op *op, const char *name, tb_error *error);

/* Takes "tileLength=64,inner.rows[1]=2". False if a field is missing or cannot hold its value. */
bool replace_fields(ascendc_tiling *tiling, const char *settings, tb_error *why_not);

#endif
