#include "bench/trial/statics.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/hash.h"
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

static statics statics_of(const tb_op *op) {
    statics s = {.code = (uintptr_t)op->compute};
    dl_iterate_phdr(find_statics, &s);
    return s;
}

uint64_t hash_statics(const tb_op *op) {
    statics s = statics_of(op);
    return s.bytes ? hash_bytes(0, s.data, s.bytes) : 0;
}

static char *copy_of(statics s) {
    return memcpy(allocate(s.bytes, 1), s.data, s.bytes);
}

typedef struct {
    tb_observer observer;
    statics statics;
    char *last;
    unsigned char *writers; /* of each byte: how many cores changed it, up to 2 */
} write_counter;

static void count_writes(tb_observer *observer, tb_core *core, tb_event event) {
    (void)core;
    write_counter *c = (write_counter *)observer;
    for (size_t at = 0; event == TB_CORE_END && at < c->statics.bytes; at++) {
        c->writers[at] += c->last[at] != c->statics.data[at] && c->writers[at] < 2;
        c->last[at] = c->statics.data[at];
    }
}

/* Counters and tables change too. But only data is the same after each run on one set, and another
 * after each run on the other; the order of the runs is one that no counter's bytes follow. */
bool shares_static_data(const tb_op *op,
                        void (*run)(void *argument, bool second, tb_observer *observer),
                        void *argument) {
    static const bool later_runs[] = {true, false, false};
    statics s = statics_of(op);
    char *after[2];
    for (int second = 0; second < 2; second++) {
        run(argument, second, NULL);
        after[second] = copy_of(s);
    }
    write_counter counter = {{count_writes, NULL}, s, copy_of(s), allocate(s.bytes, 1)};
    for (size_t i = 0; i < COUNT_OF(later_runs) && memcmp(after[0], after[1], s.bytes) != 0; i++) {
        run(argument, later_runs[i], i == 1 ? &counter.observer : NULL);
        for (size_t at = 0; at < s.bytes; at++)
            if (s.data[at] != after[later_runs[i]][at])
                after[0][at] = after[1][at];
    }
    bool shared = false;
    for (size_t at = 0; at < s.bytes; at++)
        shared |= after[0][at] != after[1][at] && counter.writers[at] > 1;
    free(after[0]);
    free(after[1]);
    free(counter.last);
    free(counter.writers);
    return shared;
}
