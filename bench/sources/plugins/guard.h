/* Keeps a plug-in's crash, exit or endless loop from going unexplained. Until guard_start(), which
 * the loading of a plug-in calls, none of this costs anything. For the main thread. */
#ifndef BENCH_SOURCES_PLUGINS_GUARD_H
#define BENCH_SOURCES_PLUGINS_GUARD_H

#include "bench/axes/workload.h"

void guard_start(void);
bool is_guarding(void);

/* Completes "crashed while ...", until the next note. Takes the text over; NULL clears it. After
 * the message the signal takes its usual course, so core files and debuggers work as they always
 * do. */
void guard_note(char *activity);

/* Notes "ACTIVITY FLAGS", or clears the note if `c` is NULL. */
void guard_note_point(const char *activity, const workload *w, const configuration *c);

/* Ends the program with EXIT_WRONG after this much time on the CPUs or blocked; 0 lifts the limit.
 */
void guard_limit(double seconds);

/* Calls a function that asks this policy for a plan. If the policy crashes or never returns, gives
 * "crash" or "hang" and says what happened; otherwise NULL. */
const char *guard_policy(const tb_policy *policy, void (*ask)(void *), void *argument,
                         tb_error *what);

#endif
