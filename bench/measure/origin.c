#include "bench/measure/origin.h"

#include <hwloc.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "bench/axes/axes.h"
#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/units.h"
#include "bench/results/point.h"
#include "bench/sources/plugins/load.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static hwloc_obj_t next_usable(hwloc_obj_type_t type, hwloc_obj_t last) {
    const tb_machine *m = this_machine();
    return hwloc_get_next_obj_covering_cpuset_by_type(m->topology, m->cpus, type, last);
}

static json_int_t count_usable(hwloc_obj_type_t type) {
    json_int_t count = 0;
    for (hwloc_obj_t object = NULL; (object = next_usable(type, object));)
        count++;
    return count;
}

json_t *machine_to_json(void) {
    struct utsname system = {0};
    uname(&system);
    hwloc_obj_t package = next_usable(HWLOC_OBJ_PACKAGE, NULL);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    const tb_machine *m = this_machine();
    /* clang-format off */
    return json_pack("{so so sI sI so* sI sI sI sI sI so}",
        "host", text_to_json(system.nodename),
        "cpu", text_to_json(model ? model : system.machine),
        "cpus", count_usable(HWLOC_OBJ_PU),
        "cores", count_usable(HWLOC_OBJ_CORE),
        "slower_cpus", m->slower_cpus ? json_integer(m->slower_cpus) : NULL,
        "l1_bytes", (json_int_t)m->caches.l1.smallest,
        "l2_bytes", (json_int_t)m->caches.l2.smallest,
        "l2_total_bytes", (json_int_t)m->caches.l2.total,
        "l3_bytes", (json_int_t)m->caches.l3.total,
        "memory_bytes", (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
        "os", json_sprintf("%s %s %s", system.sysname, system.release, system.machine));
    /* clang-format on */
}

static json_t *id_to_json(uint64_t hash) {
    return json_sprintf("%016" PRIx64, hash);
}

static uint64_t hash_file(uint64_t hash, const char *path) {
    FILE *program = fopen(path, "rbe");
    if (!program)
        return hash;
    char block[65536];
    for (size_t size; (size = fread(block, 1, sizeof block, program));)
        hash = hash_bytes(hash, block, size);
    fclose(program);
    return hash;
}

/* It changes with the source, the compiler and the flags of the command or of any plug-in. */
static uint64_t program_hash(void) {
    uint64_t hash = hash_file(0, "/proc/self/exe");
    for (int i = 0; plugin_file(i); i++)
        hash = hash_file(hash, plugin_file(i));
    return hash;
}

json_t *build_to_json(void) {
    return json_pack("{ss ss so ss}", "version", TB_VERSION, "compiler", COMPILER, "id",
                     id_to_json(program_hash()), "isa", tb_isa_best()->name);
}

json_t *command_to_json(int argc, char **argv) {
    json_t *words = json_pack("[ss]", "tilebench", strchr(argv[0], ' ') + 1);
    for (int i = 1; i < argc; i++)
        json_array_append_new(words, text_to_json(argv[i]));
    return words;
}

static void warn_of_the_machine(const tb_machine *m) {
    if (m->slower_cpus)
        warning("this CPU has fast and slow cores; using %d CPUs of the fast kind, and leaving out "
                "%d that --all-cpus would add",
                m->host.cores, m->slower_cpus);
    if (m->caches.assumed)
        warning("hwloc does not give the caches' sizes; --cache cold takes them to hold up to %s",
                show_bytes(m->caches.capacity).text);
}

json_t *new_run_record(const settings *s, json_t *command, const char *label) {
    warn_of_the_machine(this_machine());
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char started[32], host[256] = "";
    strftime(started, sizeof started, "%FT%TZ", gmtime(&now.tv_sec));
    gethostname(host, sizeof host - 1);
    uint64_t id = hash_bytes(hash_bytes(getpid(), &now, sizeof now), host, strlen(host));
    /* clang-format off */
    return json_pack("{ss si so ss ss so so* so so s{si si sf sI so* so* so*}}",
        "record", "run",
        "format", RUN_FORMAT,
        "id", id_to_json(id),
        "started", started,
        "version", TB_VERSION,
        "command", command,
        "label", label ? text_to_json(label) : NULL,
        "machine", machine_to_json(),
        "build", build_to_json(),
        "settings",
            "repetitions", s->repetitions,
            "max_repetitions", s->max_repetitions,
            "min_time_s", s->min_time_s,
            "seed", (json_int_t)s->criteria.seed,
            "checked", s->criteria.checked ? json_true() : NULL,
            "atol", json_real(s->criteria.absolute), /* NULL for a NaN */
            "rtol", json_real(s->criteria.relative));
    /* clang-format on */
}
