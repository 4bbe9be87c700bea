#include "bench/base/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"

const char *system_root = "";

static file_start read_file(const char *folder, const char *name) {
    autofree char *path = format_text("%s%s/%s", system_root, folder, name);
    return start_of_file(path);
}

/* The number after the first `key`, or NaN, which fmin() and fmax() pass over. */
static double read_number(const char *folder, const char *name, const char *key) {
    file_start c = read_file(folder, name);
    char *at = strstr(c.text, key), *end;
    if (!at)
        return NAN;
    at += strlen(key);
    double number = strtod(at, &end);
    return end == at ? NAN : number;
}

static bool lists(char *controllers, const char *controller) {
    while (controllers)
        if (!strcmp(strsep(&controllers, ","), controller))
            return true;
    return false;
}

/* Combines what `read` finds in our control group and those above it, in either version. */
static double fold_groups(const char *controller, double (*read)(const char *folder),
                          double (*combine)(double, double)) {
    file_start groups = read_file("/proc/self", "cgroup");
    double result = NAN;
    for (char *rest = groups.text, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        bool unified = line && !*controllers;
        if (!line || !(unified || lists(controllers, controller)))
            continue;
        autofree char *folder =
            format_text("/sys/fs/cgroup/%s%s", unified ? "." : controller, line);
        for (char *top = folder + strlen("/sys/fs/cgroup/"), *end = strchr(top, 0); end;
             end = strrchr(top, '/')) {
            *end = 0;
            result = combine(result, read(folder));
        }
    }
    return result;
}

/* The kernel reclaims a group's cached files before it enforces the limit. */
static double memory_left(const char *folder) {
    return fmin(read_number(folder, "memory.max", "") - read_number(folder, "memory.stat", "anon "),
                read_number(folder, "memory.limit_in_bytes", "") -
                    read_number(folder, "memory.stat", "total_rss "));
}

int64_t free_memory(void) {
    struct rlimit address_space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    double mapped = 1024 * fmax(read_number("/proc/self", "status", "VmSize:"), 0);
    double bytes = fmin(0x1p62, (double)address_space.rlim_cur - mapped);
    bytes = fmin(bytes, 1024 * read_number("/proc", "meminfo", "MemAvailable:"));
    return (int64_t)fmax(fmin(bytes, fold_groups("memory", memory_left, fmin)), 0);
}

int64_t out_of_memory_kills(void) {
    return (int64_t)fmax(read_number("/proc", "vmstat", "oom_kill "), 0);
}

static double quota_of(const char *folder) {
    double quota = fmax(read_number(folder, "cpu.max", "") / read_number(folder, "cpu.max", " "),
                        read_number(folder, "cpu.cfs_quota_us", "") /
                            read_number(folder, "cpu.cfs_period_us", ""));
    return quota > 0 ? quota : NAN;
}

double cpu_quota(void) {
    return fmax(fold_groups("cpu", quota_of, fmin), 0);
}

static double throttling_of(const char *folder) {
    return read_number(folder, "cpu.stat", "nr_throttled ");
}

static double sum(double a, double b) {
    return fmax(a, 0) + fmax(b, 0);
}

int64_t throttled_periods(void) {
    return (int64_t)fmax(fold_groups("cpu", throttling_of, sum), 0);
}

bool frequency_scales(int cpu) {
    char folder[64];
    snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%d/cpufreq", cpu);
    file_start governor = read_file(folder, "scaling_governor");
    return *governor.text && !strstr(governor.text, "performance") &&
           !strstr(governor.text, "userspace");
}

double seconds_kept_waiting(void) {
    return 1e-9 * fmax(read_number("/proc/thread-self", "schedstat", " "), 0);
}

bool has_huge_pages(void) {
    file_start choice = read_file("/sys/kernel/mm/transparent_hugepage", "enabled");
    return *choice.text && !strstr(choice.text, "[never]");
}
