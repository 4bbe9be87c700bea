/* Runs the user's command in our place: with our streams, and our signals. */
#ifndef BENCH_EXEC_CHILD_H
#define BENCH_EXEC_CHILD_H

#include "tilebench/policy.h"

/* Gives back the variables that tilebench hides from its own libraries. */
void restore_environment(void);

/* `status` is as a shell gives it: 128 + N after signal N. */
bool run_child(char *const *command, int *status, tb_error *error);

#endif
