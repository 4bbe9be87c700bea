/* Compiles preprocessed texts, and says why a build failed. */
#ifndef BENCH_SOURCES_ASCENDC_COMPILE_H
#define BENCH_SOURCES_ASCENDC_COMPILE_H

#include "bench/sources/ascendc/toolchain.h"

/* The path of a shared library, from the cache if it can be; `linked` is a digest of the other
 * libraries in it. Or NULL, with `messages` if the compiler gave any. The caller frees both. */
char *compile_library(const toolchain *t, const word_list *options, const word_list *texts,
                      uint64_t *linked, char **messages, tb_error *error);

/* build_errors.c. The messages are gcc's or clang's, and `headers` is the folder of ours. */

/* True if the first error is for want of something of ours. `error` names it, at the user's line.
 */
bool lacks_call(const char *messages, const char *headers, tb_error *error);

/* Puts the cause in `error` if one line can tell it. Otherwise it prints the gist, and is false. */
bool explain_failure(const char *messages, const char *headers, tb_error *error);

#endif
