/* What a check has found, and where. */
#ifndef KERNELS_MACHINE_DIAGNOSTIC_H
#define KERNELS_MACHINE_DIAGNOSTIC_H

#include "tiling/check.h"

/* A line of a kernel. The file is NULL for a step of the pipeline's own. */
typedef struct {
    const char *file;
    int line;
} tb_site;

typedef struct {
    tb_fault fault;
    tb_site site;
    const char *stage, *hint; /* either may be NULL */
    /* tilebench lacks memory, a call or a feature. That says nothing about the kernel. */
    bool could_not_run;
} tb_diagnostic;

/* Whether both have one name and one line. */
bool tb_same_finding(const tb_diagnostic *a, const tb_diagnostic *b);

/* For a debugger's breakpoint: called at a fault, with the kernel still on the stack. */
void tb_stop_at_fault(const tb_diagnostic *diagnostic);

#endif
