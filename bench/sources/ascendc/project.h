/* Finds the operators in a project's folder, and copies their sources for a build. */
#ifndef BENCH_SOURCES_ASCENDC_PROJECT_H
#define BENCH_SOURCES_ASCENDC_PROJECT_H

#include "bench/sources/ascendc/toolchain.h"

/* Paths begin as the user typed the project's. */
typedef struct {
    char *path;
    word_list host_folders, kernel_folders;
    word_list host_files, kernel_files;
} project;

typedef struct {
    const project *project;
    char *class_name, *name; /* AddCustom, add_custom */
    const char *host_file;   /* that has its OP_ADD */
} project_op;

/* Lists at least one operator, or ends the program. Both last as long as the program. */
project_op *project_open(const char *path, size_t *count);

/* AddCustom as add_custom. The caller frees it. */
char *snake_case(const char *name);

/* Whether two names differ only in letter case and underscores. */
bool same_name(const char *a, size_t a_length, const char *b);

/* The file that defines the operator's kernel, or the end of the program. */
const char *find_kernel(const project_op *op);

/* The name of the operator's entry in a kernel's code, at or after `from`; or NULL. */
const char *find_entry(const project_op *op, const char *code, const char *from);

/* Each adds private copies of the sources, and of the project's headers that they include, marked
 * with the user's file and line. The first file is the main one. The recipe's flags may name more
 * folders of headers. */
void copy_host(const project_op *op, recipe *r);
void copy_kernel(const project_op *op, recipe *r);

#endif
