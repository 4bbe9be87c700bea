#include "bench/measure/origin.h"

#include <hwloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "bench/axes/axes.h"
#include "bench/axes/front.h"
#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/units.h"
#include "bench/results/point.h"
#include "bench/sources/plugins/load.h"
#include "tiling/target.h"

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

/* It changes with the source, the compiler and the flags of the command or of any plug-in. */
static uint64_t program_hash(void) {
    uint64_t hash = hash_contents(0, "/proc/self/exe");
    for (int i = 0; plugin_file(i); i++)
        hash = hash_contents(hash, plugin_file(i));
    return hash;
}

json_t *build_to_json(void) {
    return json_pack("{ss ss so ss}", "version", TB_VERSION, "compiler", COMPILER, "id",
                     hash_to_json(program_hash()), "isa", tb_isa_best()->name);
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
        "id", hash_to_json(id),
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

static bool add_source(json_t *sources, const tb_op *op, tb_error *error) {
    autofree char *name = versioned_name(op);
    json_auto_t *text = text_to_json(name);
    const char *key = json_string_value(text);
    return json_object_get(sources, key) ||
           !json_object_set_new(sources, key, front_of(op)->describe_source(op, error));
}

bool record_sources(json_t *record, const axes *a, tb_error *error) {
    json_t *sources = json_object();
    json_object_set_new(record, "sources", sources);
    for (int i = 0; i < a->lists[AXIS_TARGET].count; i++) {
        const tb_target *target = a->lists[AXIS_TARGET].values[i].item;
        if (target->is_host || tb_chip_find(target->name))
            continue;
        autofree char *text = tb_target_text(target);
        json_t *name = text_to_json(target->name);
        json_object_set_new(
            sources, json_string_value(name),
            json_pack("{so}", "values", hash_to_json(hash_bytes(0, text, strlen(text)))));
        json_decref(name);
    }
    for (const workload *w = a->workloads; w < a->workloads + a->workload_count; w++) {
        const op_front *front = front_of(w->op);
        const tb_op *op;
        for (int i = 0; front->describe_source && (op = chosen_version(a, w->op, i)); i++)
            if (!add_source(sources, op, error))
                return false;
    }
    return true;
}
