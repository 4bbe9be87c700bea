/* Tells the journal of each line of a kernel when it first runs. */
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/ascendc/program.h"

enum { SLOTS = 1 << 14 };

/* Launches take turns, so one of each will do. */
static const tb_program_launch *running;
static uint64_t seen[SLOTS];
static int seen_count;

void tb_follow_lines(const tb_program_launch *p) {
    running = getenv(TB_JOURNAL_VARIABLE) ? p : NULL;
}

static void add_to_journal(uint64_t id, const void *code) {
    char path[PATH_MAX], library[PATH_MAX];
    struct link_map *map;
    if (!dladdr1(code, &(Dl_info){0}, (void **)&map, RTLD_DL_LINKMAP) ||
        !realpath(*map->l_name ? map->l_name : "/proc/self/exe", library))
        return;
    snprintf(path, sizeof path, "%s/" TB_JOURNAL_LINES, getenv(TB_JOURNAL_VARIABLE));
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dprintf(file, "%" PRIu64 "\t%d\t%.*s\t%s\n", id, running->is_direct, TB_HOST_NAME - 1,
            running->kernel, library);
    close(file);
}

/* In the command, the worker's takes its place. */
__attribute__((weak, visibility("default"))) void tb_trace_line(uint64_t id);

void tb_trace_line(uint64_t id) {
    if (!running)
        return;
    uint64_t key = (id ^ (uintptr_t)running->kernel << 20) * UINT64_C(0x9e3779b97f4a7c15);
    size_t slot = key >> 32 & (SLOTS - 1);
    while (seen[slot] && seen[slot] != key)
        slot = (slot + 1) % SLOTS;
    if (seen[slot])
        return;
    seen[slot] = key;
    add_to_journal(id, __builtin_return_address(0));
    if (++seen_count % (SLOTS / 2) == 0) /* which only makes some lines be told again */
        memset(seen, 0, sizeof seen);
}
