/* Reading and editing C++ as text. An edit keeps every line where it was. */
#ifndef BENCH_SOURCES_ASCENDC_SOURCE_TEXT_H
#define BENCH_SOURCES_ASCENDC_SOURCE_TEXT_H

#include <stdbool.h>

#include "bench/base/text.h"

/* A whole file without its byte-order mark, or the end of the program. The caller frees it. */
char *read_source(const char *path);

/* A copy in which comments and the insides of literals are spaces, so that a search finds only
 * code. The caller frees it. */
char *code_of(const char *text);

/* The next whole word like this at or after `from`, in code that begins at `code`; or NULL. */
const char *find_word(const char *code, const char *from, const char *word);

int line_at(const char *code, const char *at);

/* Replaces a stretch of *text, and keeps its line breaks. */
void replace_span(char **text, size_t start, size_t end, const char *with);

typedef enum { NOT_DEFINED, DEFINED_AS_CONSTANT, DEFINED_AS_MACRO } definition;

/* Gives every `#define`, `const` and `constexpr` of this name another value. With `at_run_time`
 * that need not be a constant expression, and a `constexpr` becomes `const`. */
definition redefine(char **text, const char *name, const char *value, bool at_run_time);

#endif
