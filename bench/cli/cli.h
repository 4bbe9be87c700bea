/* What every command shares: exit statuses, messages and option parsing. */
#ifndef BENCH_CLI_CLI_H
#define BENCH_CLI_CLI_H

#include <argp.h>

enum { EXIT_WRONG = 1, EXIT_USAGE = 2, EXIT_REGRESSION = 3 };

/* Prints "tilebench: MESSAGE" as one line on standard error, and exits with EXIT_USAGE. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints "tilebench: warning: MESSAGE" as one line on standard error. */
void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Parses a command's arguments; argv[0] is "tilebench COMMAND". An unknown option or a stray
 * argument ends the program with one line. Parsers call die() on a bad value. */
void parse_arguments(const struct argp *argp, int argc, char **argv, void *input);

#endif
