/* Runs users' code in a child process, so that no crash or endless loop there ends tilebench. */
#ifndef BENCH_SOURCES_ASCENDC_ISOLATE_H
#define BENCH_SOURCES_ASCENDC_ISOLATE_H

#include "bench/sources/ascendc/toolchain.h"
#include "kernels/steps/checked.h"

/* A built library, and the user's files in it. */
typedef struct {
    char *path;
    word_list sources;
    uint64_t *keys; /* the tiling keys that a kernel tests, in rising order */
    size_t key_count;
} user_library;

typedef struct {
    const char *what; /* "the kernel" */
    const user_library *library;
    const char *symbol;
    double seconds; /* of CPU time, so a busy machine makes no difference */
    /* Gets the symbol's address. What it leaves in `result` comes back, even after a crash. */
    void (*work)(void *symbol, void *context, void *result);
    void *context, *result;
    size_t result_size;
} isolated_work;

/* False with a `crash` or an `endless-loop`, at the user's line where that can be told. What the
 * code prints goes to standard error, up to a limit for the whole command. */
bool run_isolated(const isolated_work *w, tb_diagnostic *found);

/* A diagnostic that can leave the child, whose strings end with it. */
typedef struct {
    tb_diagnostic diagnostic;
    char file[1024], hint[512];
} packed_diagnostic;

void pack_diagnostic(packed_diagnostic *to, const tb_diagnostic *from);
tb_diagnostic unpack_diagnostic(const packed_diagnostic *packed);

#endif
