/* Reads msopst case files, and expands each case into its sub-cases. docs/cases.md says what is
 * accepted. The reader opens no file that a case names. */
#ifndef BENCH_SOURCES_CASES_CASE_FILE_H
#define BENCH_SOURCES_CASES_CASE_FILE_H

#include <stdio.h>

#include "bench/sources/cases/source.h"

enum { MAX_CASE_FILE_MIB = 16, MAX_SUB_CASES = 10000, MAX_CASE_TENSORS = 250000 };

typedef struct {
    double error; /* both absolute and relative */
    double share; /* of the elements, that may lie beyond it */
} threshold;

typedef struct {
    char *name;
    const tb_op *op;
    tb_value attrs[TB_MAX_ATTRS];
    int input_count;
    tb_tensor *tensors; /* the inputs and then the output: contiguous, and without data */
    source *sources;    /* of each input */
    threshold threshold;
    bool expects_failure;
    bool names_python_reference;
    bool checked; /* run it under checked execution first */
} sub_case;

typedef struct {
    sub_case *cases;
    size_t count;
    json_t *json; /* which the sources borrow from */
} case_file;

/* `path` says where the files that cases name are to be found. `op`, unless NULL, stands for every
 * operator that the file names. Call case_file_free() whatever the result. */
bool case_file_read(case_file *file, FILE *stream, const char *path, const tb_op *op,
                    tb_error *error);

/* For commands: the same, but a file that is refused ends the program with one line. */
case_file case_file_load(const char *path, const tb_op *op);

void case_file_free(case_file *file);

void sub_case_free(sub_case *c);

/* The bound call, which borrows the sub-case's inputs; or why the operator refuses them. */
bool sub_case_call(const sub_case *c, tb_call *call, tb_error *why_not);

#endif
