/* The system's C++ compiler with the user's arguments for it, and our Ascend C headers. */
#ifndef BENCH_SOURCES_ASCENDC_TOOLCHAIN_H
#define BENCH_SOURCES_ASCENDC_TOOLCHAIN_H

#include <stddef.h>

#include "tilebench/policy.h"

/* The vendor's flag, and what our headers get in place of its "=off". */
#define AUTO_SYNC "--cce-auto-sync"
#define MANUAL_SYNC "-DTILEBENCH_MANUAL_SYNC=1"

typedef struct {
    char **items;
    size_t count;
} word_list;

void words_add(word_list *list, const char *word);
void words_format(word_list *list, const char *format, ...) __attribute__((format(printf, 2, 3)));
void words_extend(word_list *list, const word_list *more);
bool words_have(const word_list *list, const char *word);
void words_free(word_list *list);
#define autowords __attribute__((cleanup(words_free))) /* as autofree */
#define WORDS(...)                                                                                 \
    (&(const word_list){(char *[]){__VA_ARGS__}, sizeof(char *[]){__VA_ARGS__} / sizeof(char *)})

/* Adds the words of a text as a shell would split it, but runs nothing. `what` is for a message. */
bool words_split(word_list *list, const char *text, const char *what, tb_error *error);

/* A whole regular file, or NULL. `size` may be NULL. The caller frees it. */
char *read_text(const char *path, size_t *size);
bool write_text(const char *path, const char *text, tb_error *error);

/* Runs a program in the C locale; true if it succeeds. The caller frees its standard output and its
 * messages, either of which may be left out with NULL. */
bool run_program(const word_list *command, char **output, char **messages);

/* The folder of one of tilebench's files, where it is installed or in its source tree: at either
 * path under a folder above the command. Or NULL. The caller frees it. */
char *find_part(const char *file, const char *installed, const char *in_tree, tb_error *error);

/* The step of a build that an argument is for. */
typedef enum { PREPROCESSING = 1, EVERY_STEP = 2, LAST_STEP = 4, SOURCE = 8 } argument_kind;

typedef struct {
    word_list compiler;  /* $CXX or c++, and the options that Ascend C needs */
    word_list arguments; /* with each @FILE expanded, and -IFOLDER as two words */
    argument_kind *kinds;
    uint64_t identity; /* of the compiler's programs, and of the variables that steer them */
    char *headers;     /* the folder of kernel_operator.h */
    char *cache;       /* a folder; NULL if nothing is to be kept */
} toolchain;

/* Close it after a failure too. */
bool toolchain_open(toolchain *t, const word_list *arguments, tb_error *error);
void toolchain_close(toolchain *t);

/* Adds the user's arguments that are of any of these kinds. */
void add_arguments(word_list *command, const toolchain *t, unsigned kinds);

#endif
