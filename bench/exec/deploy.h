/* Projects' operators as aclnn functions: what the toolkit's build would generate and install. The
 * functions build nothing until they are called; then they run `tilebench exec --build`. */
#ifndef BENCH_EXEC_DEPLOY_H
#define BENCH_EXEC_DEPLOY_H

#include "bench/sources/ascendc/options.h"

typedef struct {
    const ascendc_options *projects;
    const char *flags;       /* that open them again, quoted for a shell */
    const tb_target *target; /* NULL for each operator's usual chip */
    const char *chosen;      /* the operators that need headers, with commas between; or NULL */
} deployment;

/* Writes aclnn_NAME.h for each operator. That takes a build of its host code, so in a large
 * project only the chosen ones get more than an #error. */
bool write_aclnn_headers(const deployment *d, const char *folder, tb_error *error);

/* C++ that needs no preprocessor. The caller frees it. */
char *aclnn_source(const deployment *d);

/* What tb_operator_open() takes, for the caller to free; or NULL. A sole operator needs no name. */
char *builder_of(const deployment *d, const char *name, tb_error *error);

/* Answers the request on standard input, as kernels/ascendc/deployed.h says. */
bool answer_builder(const deployment *d, const char *op, tb_error *error);

#endif
