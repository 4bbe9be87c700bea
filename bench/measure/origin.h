/* Where a run's points come from: the machine, the build, the settings and the command. */
#ifndef BENCH_MEASURE_ORIGIN_H
#define BENCH_MEASURE_ORIGIN_H

#include <jansson.h>

#include "bench/axes/axes.h"
#include "bench/measure/settings.h"

/* The caller owns what these return. docs/formats.md describes the members. */
json_t *machine_to_json(void);
json_t *build_to_json(void);

/* A command's arguments as the words of its command line. Call it before options are parsed,
 * which reorders them. */
json_t *command_to_json(int argc, char **argv);

/* A run record with a new id. It takes over `command`; `label` may be NULL. */
json_t *new_run_record(const settings *s, json_t *command, const char *label);

/* Adds the operators' sources and the platform files that these axes use. A sweep is resumed only
 * if those that it has met before are unchanged. */
bool record_sources(json_t *record, const axes *a, tb_error *error);

#endif
