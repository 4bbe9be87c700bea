#include "kernels/ascendc/journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

uint64_t tb_journal_key(const tb_launch_identity *identity) {
    uint64_t key = 0, word;
    for (size_t at = 0; at < sizeof *identity; at += sizeof word) {
        memcpy(&word, (const char *)identity + at, sizeof word);
        key = (key ^ key >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return key | 1;
}

void tb_add_launches(tb_launch_record *sum, const tb_launch_record *more) {
    sum->calls += more->calls;
    sum->faults += more->faults;
    sum->unable += more->unable;
    sum->estimate_us += more->estimate_us;
    sum->warm_us += more->warm_us;
    sum->flushed_us += more->flushed_us;
    if (!*sum->reason)
        memcpy(sum->reason, more->reason, sizeof sum->reason);
}

void tb_journal_add(uint64_t key, const tb_launch_record *more) {
    const char *folder = getenv(TB_JOURNAL_VARIABLE);
    if (!folder)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64, folder, key);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    flock(file, LOCK_EX);
    tb_launch_record sum;
    if (pread(file, &sum, sizeof sum, 0) == sizeof sum) {
        tb_add_launches(&sum, more);
    } else {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        sum = *more;
        sum.first_ns = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    }
    static bool has_warned;
    if (pwrite(file, &sum, sizeof sum, 0) != sizeof sum && !has_warned)
        has_warned = fprintf(stderr, "tilebench: warning: cannot record launches in %s\n", folder);
    close(file);
}
