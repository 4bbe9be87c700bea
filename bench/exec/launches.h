/* The launches that a command's processes have left in the journal. */
#ifndef BENCH_EXEC_LAUNCHES_H
#define BENCH_EXEC_LAUNCHES_H

#include "bench/results/writer.h"
#include "kernels/ascendc/journal.h"

typedef struct {
    tb_launch_record *each; /* by kernel, and then in the order of their first calls */
    size_t count;
    int64_t faults, unable;
    char *lines; /* the journal's file of them */
} launch_list;

/* The caller frees `each` and `lines`. */
launch_list read_journal(const char *folder);

/* A row for each kernel, and then the lines that never ran. */
void print_launches(const launch_list *l, FILE *out);

/* A point for each distinct launch. */
bool write_launches(const launch_list *l, run_writer *w);

#endif
