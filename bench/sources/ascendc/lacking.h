/* Tells a build that failed for want of a call of ours from one with a fault of its own. */
#ifndef BENCH_SOURCES_ASCENDC_LACKING_H
#define BENCH_SOURCES_ASCENDC_LACKING_H

/* One line that names the call at the user's line, for the caller to free; NULL if the compiler's
 * first error is another. The messages are gcc's or clang's, in the C locale. */
char *lacking_call(const char *messages);

#endif
