/* --ascendc and the flags that go with it, for every command. */
#ifndef BENCH_SOURCES_ASCENDC_OPTIONS_H
#define BENCH_SOURCES_ASCENDC_OPTIONS_H

#include <argp.h>

#include "tilebench/op.h"

extern const struct argp ascendc_argp;

/* Finds the projects ahead of argp, so that every other option knows their operators' names. */
void ascendc_load(int argc, char **argv);

/* The project's operator that a case file means by this name, or NULL. One without --expect or
 * --like then takes `namesake`, a built-in operator, as its reference, unless that is NULL. */
const tb_op *ascendc_op_for_case(const char *name, const tb_op *namesake);

#endif
