/* Values for the attributes that have no default, where nothing states the operator's domain. */
#ifndef BENCH_SEARCH_ATTRIBUTE_GUESSES_H
#define BENCH_SEARCH_ATTRIBUTE_GUESSES_H

#include "bench/axes/workload.h"
#include "bench/base/pool.h"

enum { ATTRIBUTE_GUESSES = 3 };

bool sets_attribute(const workload *w, const char *name);

/* Gives a value to each that has none. Returns their names for the caller to free, or NULL. */
char *guess_attributes(workload *w, int guess, pool *storage);

#endif
