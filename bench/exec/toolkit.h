/* A folder in the cache that is shaped like the vendor's toolkit, and the environment that points
 * users' scripts at it. */
#ifndef BENCH_EXEC_TOOLKIT_H
#define BENCH_EXEC_TOOLKIT_H

#include "bench/exec/deploy.h"

/* Its path, which the caller frees; or NULL. Equal deployments get one path, so that what a script
 * has built under one command still runs under the next. */
char *lay_out_toolkit(const deployment *d, tb_error *error);

bool point_environment_at(const char *toolkit, const deployment *d, tb_error *error);

/* Replaces a file in one step, unless it holds this text. Makes the folders above it. */
bool place_file(const char *path, const char *text, tb_error *error);

char *find_acl_headers(tb_error *error);

/* The path of this program. The caller frees it. */
char *our_command(void);

#endif
