/* From the names that case files give operators, such as AddCustom or Pack, to the registry's. */
#ifndef BENCH_SOURCES_CASES_OP_NAMES_H
#define BENCH_SOURCES_CASES_OP_NAMES_H

#include "bench/axes/workload.h"

/* NULL, with the known operators in `error`, if there is none. */
const tb_op *op_for_case(const char *name, tb_error *error);

/* Whether the name holds this part, which is in lower case, once its punctuation is left out. */
bool name_holds(const char *name, const char *part);

/* The one that has this name, in any style of writing; or NULL. */
const tb_op *op_among(op_list ops, const char *name);

#endif
