/* Says what was running when a plug-in brings the program down. The signal then takes its usual
 * course, so the exit status, core files and debuggers work as they do for any program. */
#ifndef BENCH_PLUGINS_CRASH_H
#define BENCH_PLUGINS_CRASH_H

void crash_watch(void);

/* Completes "crashed while ...", until the next note. Takes the text over; NULL clears it. */
void crash_note(char *activity);

#endif
