/* What every command shares: option parsing. */
#ifndef BENCH_CLI_CLI_H
#define BENCH_CLI_CLI_H

#include <argp.h>

#include "bench/base/errors.h"

/* Parses a command's arguments; argv[0] is "tilebench COMMAND". An unknown option or a stray
 * argument ends the program with one line. Parsers call die() on a bad value. */
void parse_arguments(const struct argp *argp, int argc, char **argv, void *input);

#endif
