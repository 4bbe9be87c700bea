/* One build of the host for many values of its constants. The build reads each constant from a
 * marked word of the library, and each set of values gets a copy with other words there. Code that
 * needs a constant at compile time does not build that way, and is then built for each value. */
#ifndef BENCH_SOURCES_ASCENDC_STAMP_H
#define BENCH_SOURCES_ASCENDC_STAMP_H

#include "bench/sources/ascendc/toolchain.h"

/* Settings are as set_constants() takes them. These are the same with marked words for values. */
word_list marked_settings(const word_list *settings);
bool is_marked_value(const char *value);

/* Whether the settings give whole numbers to just the marked constants. */
bool can_stamp(const word_list *marked, const word_list *settings);

/* The path of the copy, which the caller frees; or NULL. */
char *stamp_library(const toolchain *t, const char *marked_library, const word_list *settings,
                    tb_error *error);

#endif
