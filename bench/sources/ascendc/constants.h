/* --set: the constants and macros of a unit, by their qualified names. */
#ifndef BENCH_SOURCES_ASCENDC_CONSTANTS_H
#define BENCH_SOURCES_ASCENDC_CONSTANTS_H

#include "bench/sources/ascendc/places.h"
#include "bench/sources/ascendc/project.h"

/* One half's definitions of a name, each as "::Scope::NAME". */
typedef struct {
    word_list names;
    place_list places; /* by those names */
    bool is_local;     /* one of them lies in a function that is no member */
} definitions;

/* Adds those of the last word of `name`. */
void find_definitions(unit *u, const char *name, definitions *found);

/* Adds those of the host's definitions and of the kernel's that the user's name means. False if
 * they are unrelated, unless the name asks for all with `*::`. */
bool choose_definitions(const char *name, const definitions found[2], word_list chosen[2],
                        tb_error *error);

/* `settings` holds the name of a definition, then its value, and so on. */
void set_constants(unit *u, const word_list *settings);

/* redefine.c: as preprocess(), but with these edits, and with other values for the macros among the
 * settings. */
bool preprocess_with(const word_list *settings, const edited_files *edits, const toolchain *t,
                     const word_list *options, const char *source, unit *u, tb_error *error);

#endif
