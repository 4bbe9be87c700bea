/* Finds the operators in a project's folder, their sources, and the options for compiling those. */
#ifndef BENCH_SOURCES_ASCENDC_PROJECT_H
#define BENCH_SOURCES_ASCENDC_PROJECT_H

#include "bench/sources/ascendc/unit.h"

typedef enum { HOST, KERNEL } half;
typedef enum { UNTRACED, TRACE_LINES, TRACE_BLOCKS } tracing; /* each includes the one before */

/* Other texts for some of the user's files, which are named by their real paths. */
typedef struct {
    word_list paths, texts;
} edited_files;

static inline void edited_files_free(edited_files *e) {
    words_free(&e->paths);
    words_free(&e->texts);
    *e = (edited_files){0};
}

/* What build.c has made or found out. */
typedef struct {
    struct host_build *hosts;
    struct kernel_build *kernels;
    const char *kernel_file;
    unit host_unit; /* as it was read for the list of operators, until it is built; or empty */
    struct constant *constants;
    struct host_build *marked; /* see stamp.h; or NULL */
    edited_files edits;        /* set them before anything is built */
    tracing traced;            /* see traced.h; set it before anything is built */
    bool counts_blocks;        /* kernels that are built from now on; only an estimate needs that */
} op_builds;

typedef struct {
    const struct project *project;
    char *class_name, *name; /* AddCustom, add_custom */
    const char *host_file;   /* that has its OP_ADD */
    op_builds *builds;
} project_op;

/* Paths begin as the user typed the project's. */
typedef struct project {
    char *path;
    toolchain tools;
    char *acl_headers;
    word_list folders[2], files[2]; /* of each half */
    word_list helpers; /* the host's sources that register no operator, and that none includes */
    project_op *ops;
    size_t op_count;
} project;

/* Lists at least one operator. `flags` are the user's, for the compiler. The project lasts as long
 * as the program. Unless `only` is empty, the host's other sources are passed by, and there may be
 * no operator. */
const project *project_open(const char *path, const word_list *flags, const word_list *only,
                            tb_error *error);

/* AddCustom as add_custom. The caller frees it. */
char *snake_case(const char *name);

/* Whether two names differ only in letter case and underscores. */
bool same_name(const char *a, size_t a_length, const char *b);

/* The operator's own, then the helpers beside it. */
word_list host_sources(const project_op *op);

/* The kernel's source; NULL if there is none, or more than one. */
const char *find_kernel(const project_op *op, tb_error *error);

/* As next_entry(), for the operator's own. */
token *next_entry_of(const project_op *op, token *after);

/* Ours for every step; and all that preprocess a half whose main source is `file`. */
void add_code_options(word_list *options, half side);
word_list preprocessor_options(const project *p, half side, const char *file);

/* If a source's unit failed for want of a header that lies nearby, adds its folder to the options.
 */
bool seek_header(const project *p, const char *file, const unit *failed, word_list *options);

#endif
