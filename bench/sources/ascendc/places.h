/* Where in the user's files the things that tune changes are written. The compiler's view says
 * which lines count, so comments and inactive branches do not. */
#ifndef BENCH_SOURCES_ASCENDC_PLACES_H
#define BENCH_SOURCES_ASCENDC_PLACES_H

#include "bench/sources/ascendc/unit.h"

typedef struct {
    char *file, *name;
    int line;
    bool is_macro;
} source_place;

/* Starts as {0}, and has no repeats. */
typedef struct {
    source_place *each;
    size_t count;
} place_list;

void add_place(place_list *list, const char *file, int line, const char *name, bool is_macro);
void places_free(place_list *list);
#define autoplaces __attribute__((cleanup(places_free)))

/* Adds each `x.name` and `x->name` that this token follows: "(" for calls, "=" for assignments. */
void find_members(const unit *u, const char *name, const char *next, place_list *found);

/* Adds the macros and the `NAME = NUMBER;` of the unit, each by its last word. */
void find_numbers(const unit *u, place_list *found);

#endif
