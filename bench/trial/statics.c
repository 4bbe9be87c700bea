#include "bench/trial/statics.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"

typedef struct {
    uintptr_t code;
    const char *data;
    size_t bytes;
} statics;

/* The last writable segment holds .data and .bss. The command itself has no name. */
static int find_statics(struct dl_phdr_info *object, size_t size, void *argument) {
    (void)size;
    statics *wanted = argument, own = *wanted;
    bool has_code = false;
    for (const ElfW(Phdr) *p = object->dlpi_phdr; p < object->dlpi_phdr + object->dlpi_phnum; p++) {
        uintptr_t start = object->dlpi_addr + p->p_vaddr;
        has_code |= p->p_type == PT_LOAD && own.code - start < p->p_memsz;
        if (p->p_type == PT_LOAD &&
            p->p_flags & PF_W) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            own = (statics){own.code, (const char *)start, p->p_memsz};
    }
    if (has_code && *object->dlpi_name)
        *wanted = own;
    return has_code;
}

/* Counters and tables change too. But only data is the same after each run on one set, and another
 * after each run on the other; the order of the runs is one that no counter's bytes follow. */
int64_t count_static_data(const tb_op *op, void (*run)(void *argument, bool second),
                          void *argument) {
    static const bool later_runs[] = {true, false, false};
    statics s = {.code = (uintptr_t)op->compute};
    dl_iterate_phdr(find_statics, &s);
    if (!s.bytes)
        return 0;
    char *after[2];
    for (int second = 0; second < 2; second++) {
        run(argument, second);
        after[second] = memcpy(allocate(s.bytes, 1), s.data, s.bytes);
    }
    for (size_t i = 0; i < COUNT_OF(later_runs) && memcmp(after[0], after[1], s.bytes) != 0; i++) {
        run(argument, later_runs[i]);
        for (size_t at = 0; at < s.bytes; at++)
            if (s.data[at] != after[later_runs[i]][at])
                after[0][at] = after[1][at];
    }
    int64_t count = 0;
    for (size_t at = 0; at < s.bytes; at++)
        count += after[0][at] != after[1][at];
    free(after[0]);
    free(after[1]);
    return count;
}
