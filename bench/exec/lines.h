/* The lines with an Ascend C call that a command's kernels have, and those that ran. */
#ifndef BENCH_EXEC_LINES_H
#define BENCH_EXEC_LINES_H

#include "bench/sources/ascendc/toolchain.h"

/* Adds "FILE:LINE" for each line of the kernel that nothing ran, in order. `journal` is the text of
 * the journal's file of lines. False if the kernel's lines are unknown. */
bool list_lines_not_run(const char *journal, const char *kernel, word_list *lines);

#endif
