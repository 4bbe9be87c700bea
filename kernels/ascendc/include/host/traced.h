/* Comes first in the kernel of a traced build, so that each call's Site tells of its line.
 * tilebench adds the definition, which depends on the user's files. */
#ifndef TILEBENCH_ASCENDC_HOST_TRACED_H
#define TILEBENCH_ASCENDC_HOST_TRACED_H

namespace tilebench {
__attribute__((always_inline)) inline int note_site(const char *file, int line);
}

#define __builtin_LINE() ::tilebench::note_site(__builtin_FILE(), __builtin_LINE())

#endif
