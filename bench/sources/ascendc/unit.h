/* A source as the compiler's preprocessor leaves it: its tokens, which can be edited, and the files
 * and macros that it came from. An edit keeps every line where it was. */
#ifndef BENCH_SOURCES_ASCENDC_UNIT_H
#define BENCH_SOURCES_ASCENDC_UNIT_H

#include "bench/base/pool.h"
#include "bench/sources/ascendc/toolchain.h"

/* A word, a number, a literal, :: or ==, or else one character. */
typedef struct {
    const char *at;
    int length, line;
    const char *file; /* NULL in the system's headers */
    char *edit;       /* what takes its place, or NULL */
} token;

/* One of the user's, without parameters. */
typedef struct {
    const char *name, *value, *file;
    int line;
} macro;

typedef struct {
    char *text;
    token *tokens,
        *end; /* but for our headers' and what those include; empty ones lie on both sides */
    macro *macros;
    size_t macro_count;
    word_list files;    /* all that were read */
    word_list sources;  /* those of them that are the user's */
    word_list includes; /* each name that an #include gave, after its " or < */
    int gcc_version;    /* 0 for clang */
    char *messages;     /* of a compiler that failed */
    char *appendix;     /* text that follows the last token, or NULL */
    pool storage;
} unit;

/* preprocess.c: `options` are all of the compiler's. Free the unit after a failure too. */
bool preprocess(const toolchain *t, const word_list *options, const char *source, unit *u,
                tb_error *error);

/* What follows the # of the line that `at` lies in, in a file's text; or "". */
const char *directive_around(const char *text, const char *at);

/* Reads the output of -E -dD -dI, whose directives stay out of the unit's text. */
void unit_read(unit *u, const char *output, const char *our_headers);
void unit_free(unit *u);

/* The text with its edits. The caller frees it. */
char *unit_text(const unit *u);

bool is(const token *t, const char *text);

/* The bracket that matches this one of ( [ { < or their partners; or else an empty token.
 * A < or > that only compares gives itself. */
token *partner(token *t);

/* The start of a name such as `ns::kernel<half, 2>` that ends with this token. */
token *start_of_name(token *last);

/* The tokens from `first` to `last`, with `gap` between them. The caller frees it. */
char *spell(const token *first, const token *last, const char *gap);

/* Puts a text, which it takes over, in the place of these tokens. */
void replace(token *first, token *last, char *text);

#endif
