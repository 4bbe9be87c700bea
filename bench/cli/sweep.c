/* tilebench sweep */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/base/files.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/cli/run_options.h"
#include "bench/measure/origin.h"
#include "bench/measure/sweep.h"
#include "bench/sources/ascendc/versions.h"
#include "bench/tune/patch.h"

typedef struct {
    run_options run;
    bool resume, dry_run, is_shard;
    size_t shard, shards; /* counted from 1 */
} sweep_options;

static void parse_shard(const option_row *row, char *text) {
    sweep_options *o = row->context;
    char *slash, *end = NULL;
    long shard = strtol(text, &slash, 10);
    slash += strspn(slash, " ");
    long shards = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (shard < 1 || shard > shards || shards > MAX_WORKLOADS || end[strspn(end, " \r\n")])
        die("--shard '%s' is not I/N, with I from 1 to N and N up to %d", text, MAX_WORKLOADS);
    o->shard = shard;
    o->shards = shards;
}

/* Keeps this shard's workloads at the front, and returns their number. */
static size_t take_shard(const sweep_options *o, workload *workloads, size_t count) {
    size_t kept = 0;
    for (size_t i = o->shard - 1; i < count; i += o->shards)
        workloads[kept++] = workloads[i];
    return kept;
}

/* A dry run refuses the run file that the real one would. */
static void require_usable_output(const sweep *s) {
    if (!s->path || !strcmp(s->path, "-"))
        return;
    tb_error error;
    die_unless(check_output("-o", s->path, &error), &error);
    struct stat file;
    if (s->mode == OPEN_NEW && !stat(s->path, &file) && S_ISREG(file.st_mode) && file.st_size)
        die("'%s' already exists; name another file, or give --force or --resume", s->path);
}

#define TILED_KINDS "add,stack,softmax"
#define ONE_OF_EACH_KIND (TILED_KINDS ",matmul")

/* Shapes, policies and tiles that come without an operator are not meant for a matmul. */
static void leave_matmul_out_if_unmeant(axes *a) {
    for (axis_id axis = AXIS_SHAPE; axis <= AXIS_TILE; axis++)
        if (axis != AXIS_TARGET && (a->given[axis] || a->scripted[axis]) && !a->scripted[AXIS_OP])
            a->defaults[AXIS_OP] = TILED_KINDS;
}

/* A report measures gains from these. */
static void mark_unchanged_sources(axes *a) {
    for (configuration *c = a->configurations; c < a->configurations + a->configuration_count; c++)
        for (int i = 0; c->for_op && i < a->added.count; i++)
            if (!strcmp(a->added.each[i]->name, c->for_op))
                c->as_written = !count_changes(running_version(a->added.each[i], c), c);
}

int sweep_command(int argc, char **argv) {
    sweep_options o = {
        .run.axes.defaults =
            {
                [AXIS_OP] = ONE_OF_EACH_KIND,
                [AXIS_DTYPE] = "f16,f32",
                /* Small and ragged; the tutorial's; short rows; long, ragged rows; a model's. */
                [AXIS_SHAPE] = "1999,8x2048,1025x100,3x100003,256x4096",
                [AXIS_CORES] = "1..all,8",
                [AXIS_POLICY] = "all",
                [AXIS_TILE] = "1K,4K,16K,64K,auto",
            },
        .run.axes.matmul_defaults =
            {
                /* Small; ragged; a model's, when it decodes; large. */
                [AXIS_SHAPE] = "64x64+64x64,250x1000+1000x333,4x2048+2048x2048,768x768+768x768",
                [AXIS_CORES] = "1..all",
                [AXIS_BLOCK] = "auto,48x64x64,192x256x256",
            },
        .shard = 1,
        .shards = 1,
    };
    json_t *command = command_to_json(argc, argv);
    add_options(
        {"resume", NULL, "Measure only the points that the run file lacks", .on = &o.resume},
        {"shard", "I/N", "Take every Nth workload, from the Ith on; I is 1 to N", .on = &o.is_shard,
         .take = parse_shard, .context = &o},
        {"dry-run", NULL, "Give the number of points, their memory and their time, and stop",
         .on = &o.dry_run},
        {"time-identical", NULL, "Time each of several identical plans, and not just one",
         .on = &o.run.settings.time_identical});
    parse_run_arguments(
        &o.run, argc, argv,
        "Verifies and times every workload under every configuration, and writes the points to "
        "a run file: tilebench-DATE-TIME.jsonl unless -o names one.");
    if (o.resume && o.run.force)
        die("--resume keeps the run file and --force replaces it; give only one");
    if (o.resume && !o.run.output)
        die("--resume needs the run file: give -o RUN.jsonl");
    axes *a = &o.run.axes;
    leave_matmul_out_if_unmeant(a);
    expand_run(&o.run);
    mark_unchanged_sources(a);
    sweep s = {
        .workloads = a->workloads,
        .workload_count = take_shard(&o, a->workloads, a->workload_count),
        .configurations = a->configurations,
        .configuration_count = a->configuration_count,
        .settings = o.run.settings,
        .record = new_run_record(&o.run.settings, command, o.run.label),
        .path = o.run.output,
        .mode = o.resume      ? OPEN_RESUME
                : o.run.force ? OPEN_REPLACE
                              : OPEN_NEW,
        .is_shard = o.is_shard,
    };
    int status = 0;
    tb_error error;
    die_unless(record_sources(s.record, a, &error), &error);
    if (o.dry_run) {
        require_usable_output(&s);
        die_unless(sweep_preview(&s, &error), &error);
    } else {
        exit_on_signals();
        die_unless(sweep_run(&s, &status, &error), &error);
    }
    json_decref(s.record);
    axes_free(a);
    return status;
}
