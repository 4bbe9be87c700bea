/* Small edits of C++ files, each at a place that the compiler named. All else stays byte for byte,
 * comments and line endings included. */
#ifndef BENCH_TUNE_REWRITE_H
#define BENCH_TUNE_REWRITE_H

#include "bench/sources/ascendc/places.h"
#include "bench/sources/ascendc/project.h"

/* Each is false if the line does not spell the place out, as when a macro wrote it. The place's
 * name ends with the word that is edited. No edit adds or removes a line. */
bool rewrite_definition(edited_files *e, const source_place *p, const char *value);
bool rewrite_assignment(edited_files *e, const source_place *p, const char *value);
bool rewrite_argument(edited_files *e, const source_place *p, const char *value);
/* Wraps a call such as `platform.GetCoreNum()` in std::min(). */
bool limit_result(edited_files *e, const source_place *p, int most);

/* Adds a line, so call it after the others. It does nothing to a file that has the line. */
void include_header(edited_files *e, const char *file, const char *header);

/* The argument of the call at this place, or NULL. The caller frees it. */
char *argument_at(const source_place *p);

#endif
