/* A traced build tells bench/worker/coverage.h what it does. It also lists the lines with an Ascend
 * C call that the compiler kept, so code that these dtypes and this key can never run is not among
 * them. */
#ifndef BENCH_SOURCES_ASCENDC_TRACED_H
#define BENCH_SOURCES_ASCENDC_TRACED_H

#include "bench/sources/ascendc/build.h"

/* The kernel includes this before all else. */
#define TRACED_HEADER "host/traced.h"

/* Adds to a unit's text, and to the options that come last. `sources` are the user's files. */
void trace_text(char **text, tracing level, half side, const word_list *sources);
void trace_options(word_list *options, tracing level, half side);

typedef struct {
    uint64_t id;
    const char *file; /* the library's */
    int line;
} call_line;

/* The `sources` of any library or program that has traced code. */
word_list list_marked_files(const char *library);

/* With repeats. The caller frees them. */
call_line *list_call_lines(const user_library *kernel, size_t *count);

#endif
