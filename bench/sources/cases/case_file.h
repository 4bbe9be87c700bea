/* Reads msopst case files, and expands each case into its sub-cases. docs/cases.md says what is
 * accepted. The reader opens no file that a case names. */
#ifndef BENCH_SOURCES_CASES_CASE_FILE_H
#define BENCH_SOURCES_CASES_CASE_FILE_H

#include <jansson.h>

#include <stdio.h>

#include "bench/axes/axes.h"
#include "bench/data/given.h"

enum { MAX_CASE_FILE_MIB = 16, MAX_SUB_CASES = 10000, MAX_CASE_TENSORS = 250000 };

typedef struct {
    double error; /* both absolute and relative */
    double share; /* of the elements, that may lie beyond it */
} threshold;

typedef struct {
    const char *name;
    const char *skipped; /* why it cannot be run, in which case the rest is not set; or NULL */
    workload workload;
    shape_list out_shapes;
    threshold threshold;
    bool expects_failure;
    const json_t *reference; /* from calc_expect_func_file, for spec_reference(); or NULL */
} sub_case;

typedef struct {
    sub_case *cases;
    size_t count;
    json_t *json;       /* which the inputs' data borrows from */
    json_t *references; /* holds the sub-cases' */
    pool storage;
} case_file;

/* `path` says where the files that cases name are to be found. `op`, unless NULL, stands for every
 * operator that the file names. Otherwise those are among `added`, if there are any. False if no
 * case can be read. Call case_file_free() either way. */
bool case_file_read(case_file *file, FILE *stream, const char *path, const tb_op *op, op_list added,
                    tb_error *error);
bool case_file_load(case_file *file, const char *path, const tb_op *op, op_list added,
                    tb_error *error);

void case_file_free(case_file *file);

/* Whether the sub-case lists the outputs that its bound call has. */
bool lists_outputs_of(const sub_case *c, const tb_call *call, tb_error *why_not);

#endif
