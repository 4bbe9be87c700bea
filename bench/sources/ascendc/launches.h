/* Finds the kernels of a unit, and turns its launches into C++. */
#ifndef BENCH_SOURCES_ASCENDC_LAUNCHES_H
#define BENCH_SOURCES_ASCENDC_LAUNCHES_H

#include "bench/sources/ascendc/unit.h"

/* With this option, the keyword outlasts preprocessing. */
#define KEEP_GLOBAL "-D__global__=__global__"

/* The name in the next declaration with __global__ after this token, or NULL. */
token *next_entry(token *after);

/* An operator project never calls its launches, whose arguments may be long out of date. */
typedef enum { KEEP_LAUNCHES, DROP_LAUNCHES } launch_choice;

/* Rewrites each `name<<<...>>>(...)`, and takes out __global__. False if there is no launch. */
bool rewrite_launches(unit *u, launch_choice choice);

/* Writes aclrtlaunch_NAME.h into the folder for each kernel, as the vendor's build does. */
bool write_launch_headers(const unit *u, const char *folder, tb_error *error);

#endif
