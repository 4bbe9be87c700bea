/* Says what was running when a plug-in brings the program down. The signal then takes its usual
 * course, so the exit status, core files and debuggers work as they do for any program. */
#ifndef BENCH_SOURCES_PLUGINS_CRASH_H
#define BENCH_SOURCES_PLUGINS_CRASH_H

#include "bench/axes/workload.h"

void crash_watch(void);

/* Completes "crashed while ...", until the next note. Takes the text over; NULL clears it. */
void crash_note(char *activity);

/* Notes "ACTIVITY FLAGS", or clears the note if `c` is NULL. Does nothing without a plug-in. */
void crash_blame(const char *activity, const workload *w, const configuration *c);

#endif
