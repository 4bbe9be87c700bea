/* A harness gives one reader arbitrary bytes, and puts whatever it accepts to use. Each file in
 * readers/ is one, and links with libfuzzer.c to be fuzzed or with replay.c to run its seeds. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include <stdio.h>

#include "tilebench/policy.h"

/* Whether the reader accepted the stream. A refusal must have a message. */
bool read_and_use(FILE *stream, tb_error *error);

/* The same for bytes in memory. */
bool try_bytes(const void *bytes, size_t size, tb_error *error);

/* Aborts unless it holds, which a fuzzer counts as a finding. */
void require(bool holds, const char *what);

/* The stream up to its first zero byte. The caller frees it. */
char *text_of(FILE *stream);

/* The path of a file that holds the stream, until the next call. */
char *file_of(FILE *stream);

/* The real tb_target_read(). In a harness that name opens nothing, since a fuzzer makes up paths.
 */
bool __real_tb_target_read(const char *path, tb_target *target, tb_error *error);
bool __wrap_tb_target_read(const char *path, tb_target *target, tb_error *error);

#endif
