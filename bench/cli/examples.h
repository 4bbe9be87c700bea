/* What each command's --help opens with: an example, and the flags that most users need. */
#ifndef BENCH_CLI_EXAMPLES_H
#define BENCH_CLI_EXAMPLES_H

#include <stdbool.h>

/* `command` is "tilebench NAME". The result is shell lines, each indented; or NULL. */
const char *example_of(const char *command);

/* `flag` has no dashes before it. */
bool is_usual_flag(const char *command, const char *flag);
bool is_listed_flag(const char *command, const char *flag);

#endif
