/* Builds an operator's two halves, each when it is first needed. What is built lasts as long as the
 * program. A failed build may print the compiler's errors before it returns its own. */
#ifndef BENCH_SOURCES_ASCENDC_BUILD_H
#define BENCH_SOURCES_ASCENDC_BUILD_H

#include "bench/sources/ascendc/places.h"
#include "bench/sources/ascendc/project.h"
#include "bench/worker/worker.h"
#include "kernels/ascendc/tiling.h"
#include "tiling/target.h"

/* A built library, and the user's files in it. */
typedef struct {
    char *path;
    word_list sources;
    uint64_t *keys; /* the tiling keys that a kernel tests, in rising order */
    size_t key_count;
} user_library;

typedef struct host_build {
    const project_op *op;
    char *settings; /* "NAME=2,OTHER=8", or "" */
    user_library library;
    const tb_host_prototype *prototype;

    word_list values[2]; /* the settings of each half, as set_constants() takes them */
    uint64_t linked;     /* a digest of the libraries in it */
    struct host_build *next;
} host_build;

const host_build *build_host(const project_op *op, const char *settings, tb_error *error);

/* Compiles the host for many settings at once, so that build_host() need not. */
void build_hosts_ahead(const project_op *op, const char *const *settings, int setting_count);

/* tiling.c: runs a task in the worker, on the library's tb_host_functions. */
bool run_host_code(const host_build *host, task t, tb_diagnostic *found);

/* The library exports KERNEL_ENTRY, as tb_launch wants it. */
const user_library *build_kernel(const host_build *host, const tb_host_call *call, uint64_t key,
                                 tb_error *error);
#define KERNEL_ENTRY "tb_kernel_entry"

/* set_names.c: fills the host's `values` from its `settings`. */
bool read_settings(host_build *host, tb_error *error);
bool sets_a_macro(const project_op *op, const word_list *settings);

/* Whether --set can take this name, which may be qualified. */
bool check_constant(const project_op *op, const char *name, tb_error *error);

/* Adds the definitions that --set changes for this name. */
bool find_constant(const project_op *op, const char *name, place_list *found, tb_error *error);

/* Shows the host's sources, or the kernel's for its first dtypes, as they are written. */
typedef void unit_visitor(unit *u, half side, void *context);
void visit_half(const project_op *op, half side, unit_visitor *visit, void *context);
/* The host's, and the kernel's for each combination of dtypes, each chip and each key of an #if. */
const host_build *visit_units(const project_op *op, unit_visitor *visit, void *context,
                              tb_error *error);

/* Of all that the operator's code comes from: its sources and headers as the compiler sees them for
 * every dtype and chip, the flags, the libraries and the compiler. */
bool operator_digest(const project_op *op, uint64_t *digest, tb_error *error);

/* The structure that the host registers for a tiling key, or NULL. */
const tb_host_struct *tiling_struct(const host_build *host, uint64_t key);
const tb_host_struct *struct_named(const tb_host_prototype *prototype, const char *name);

/* plain_tiling.c: the fields of the structure that a kernel registers, and how many; 0 unless it
 * has this size, and holds only numbers and arrays of them. */
int plain_tiling_fields(const user_library *kernel, uint64_t size,
                        tb_host_field fields[TB_HOST_LIST]);

#endif
