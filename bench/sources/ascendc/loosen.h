/* Rewrites C++ that the vendor's compiler takes, and the system's does not. */
#ifndef BENCH_SOURCES_ASCENDC_LOOSEN_H
#define BENCH_SOURCES_ASCENDC_LOOSEN_H

#include "bench/sources/ascendc/unit.h"

/* Most of it needs the compiler's `messages` on an earlier attempt, which may be NULL. Then only
 * the lines that have errors change. */
void loosen(unit *u, const char *messages);

/* Whether the messages find more than one function for a call of this name, at its line. */
bool is_ambiguous_call(const token *t, const char *messages);

#endif
