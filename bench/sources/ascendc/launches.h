/* Turns the ways in which a program launches a kernel into C++. */
#ifndef BENCH_SOURCES_ASCENDC_LAUNCHES_H
#define BENCH_SOURCES_ASCENDC_LAUNCHES_H

#include <stdbool.h>

/* Rewrites each `name<<<...>>>` in preprocessed text. False if there is none. */
bool rewrite_launches(char **text);

/* Writes aclrtlaunch_NAME.h into the folder for each kernel that the source defines, as the
 * vendor's build does. */
void write_launch_headers(const char *source, const char *folder);

#endif
