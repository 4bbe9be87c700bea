/* The system's C++ compiler, our Ascend C headers, and a cache of what they have built. */
#ifndef BENCH_SOURCES_ASCENDC_TOOLCHAIN_H
#define BENCH_SOURCES_ASCENDC_TOOLCHAIN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char **items; /* and then NULL, unless there are none */
    size_t count;
} word_list;

void words_add(word_list *list, const char *word);
void words_free(word_list *list);

/* Adds the words of a text as a shell would split it, but runs nothing. `what` is for a message. */
void words_split(word_list *list, const char *text, const char *what);

/* Where kernel_operator.h lies: beside an installed command, or in its source tree. */
const char *ascendc_include_folder(void);

/* Adds the words of $CXX, or c++. */
void add_compiler(word_list *command);

/* Runs a program with its output in the file `log`, which must exist. Returns its wait status, or
 * -1 with errno set. */
int run_logged(const word_list *command, const char *log);

/* Whether the compiler knows this flag. */
bool compiler_takes(const char *flag);

typedef struct {
    char *name, *text;
    bool is_unit; /* compiled, and not only included */
    char *origin; /* the user's file that it is a copy of, or NULL */
} build_file;

typedef struct {
    build_file *files;
    size_t file_count;
    word_list flags;
} recipe;

/* Takes over both strings. */
void recipe_add(recipe *r, char *name, char *text, bool is_unit);
void recipe_free(recipe *r);

/* The path of the shared library that the recipe made; NULL if it never did, or a file that it
 * read has changed since. The caller frees it. */
char *cached_library(const recipe *r);

/* The same, built if need be. Or NULL, with the compiler's messages, which the caller frees. */
char *build_library(const recipe *r, char **messages);

#endif
