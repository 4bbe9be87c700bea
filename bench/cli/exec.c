/* tilebench exec: the user's own command, as if the toolkit and a chip were there. */
#include <math.h>
#include <sys/stat.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/exec/child.h"
#include "bench/exec/launches.h"
#include "bench/exec/toolkit.h"
#include "bench/measure/origin.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/worker/worker.h"
#include "kernels/machine/waivers.h"

static void require_run_file(const char *path, bool force) {
    tb_error error;
    struct stat file;
    die_unless(check_output("-o", path, &error), &error);
    if (!force && !stat(path, &file) && S_ISREG(file.st_mode) && file.st_size)
        die("'%s' already exists; name another file, or give --force", path);
}

static void write_run(const launch_list *launches, const char *path, bool force, json_t *record) {
    tb_error error;
    run_writer w;
    bool written = writer_open(&w, path, force ? OPEN_REPLACE : OPEN_NEW, record, &error) &&
                   write_launches(launches, &w);
    die_unless(writer_close(&w) && written, &error);
}

static void add_waivers(char **list, const char *path) {
    autofree tb_waivers *waivers = allocate(1, sizeof *waivers);
    tb_error error;
    note_input(path);
    die_unless(tb_waivers_read(waivers, path, &error), &error);
    autofree char *whole = realpath(path, NULL);
    if (!whole || strchr(whole, ':'))
        die("waivers must be in a file without a colon in its path, unlike '%s'", path);
    append_text(list, ":", "%s", whole);
}

static void pass_on_waivers(const char *named) {
    autofree char *list = NULL;
    const op_list *ops = &given_projects()->ops;
    if (named)
        add_waivers(&list, named);
    for (int i = 0; !named && i < ops->count; i++) {
        autofree char *path = usual_waivers(ops->each[i]),
                      *whole = path ? realpath(path, NULL) : NULL;
        if (whole && !(list && strstr(list, whole)))
            add_waivers(&list, path);
    }
    if (list)
        setenv(TB_WAIVERS_VARIABLE, list, true);
}

static launch_list run_checked(const deployment *d, char **command, int *status) {
    tb_error error;
    autofree char *toolkit = lay_out_toolkit(d, &error), *cache = cache_folder();
    cache_step journal;
    die_unless(toolkit && cache_begin(&journal, cache, 0, &error), &error);
    worker_stop(main_worker());
    restore_environment();
    point_environment_at(toolkit, d, &error);
    autofree char *folder = or_die(realpath(journal.scratch, NULL));
    setenv(TB_JOURNAL_VARIABLE, folder, true);
    if (d->projects->time_limit_s) {
        autofree char *seconds = format_text("%g", d->projects->time_limit_s);
        setenv("TILEBENCH_SECONDS", seconds, true);
    }
    bool ran = run_child(command, status, &error);
    launch_list launches = read_journal(folder);
    cache_end(&journal, NULL);
    die_unless(ran, &error);
    return launches;
}

int exec_command(int argc, char **argv) {
    json_t *words = command_to_json(argc, argv);
    char *target = NULL, *output = NULL, *label = NULL, *built = NULL, *waivers = NULL;
    autofree char *chosen = NULL;
    bool force = false;
    add_options(
        {"target", "CHIP", "Whose rules apply (by default the one that the project names)",
         .text = &target},
        {"output", "RUN.jsonl", "Write a point for each distinct launch", 'o', .text = &output},
        {"force", NULL, "Replace the run file if it exists", .on = &force},
        {"label", "TEXT", "The run's name in reports", .text = &label},
        {"waivers", "FILE", "Faults to accept (by default each project's waivers.txt)",
         .text = &waivers},
        {"op", "NAMES",
         "The operators that get aclnn_NAME.h (by default all, if there are up to 16)",
         .joined = &chosen},
        {"build", "NAME", "Only build this operator; its aclnn functions ask for that",
         .text = &built},
        {"host-file", "FILE", "With --build: read only this source of the host; may be repeated",
         .list = only_host_files()});
    word_list command = parse_arguments(
        argc, argv, "-- COMMAND...", argc,
        "Runs your own script, program or tests as if the toolkit and a chip were there, and "
        "checks every launch. Exits with 1 after a fault, and otherwise as the command did.");
    deployment d = {given_projects(), plugin_flags(), target ? chip_named(target) : NULL, chosen};
    const ascendc_options *o = given_projects();
    if (o->spec || o->like || o->expectations.count || o->data.count)
        die("under exec your program makes the data and compares the results, so --spec, --expect, "
            "--like and --data are for check");
    tb_error error;
    if (built) {
        json_decref(words);
        return answer_builder(&d, built, &error) ? 0 : (puts(error.message), EXIT_USAGE);
    }
    if (!command.count)
        die("name a command, as in 'tilebench exec -- bash run.sh'");
    pass_on_waivers(waivers);
    if (output)
        require_run_file(output, force);
    json_t *record =
        output ? new_run_record(&(settings){.criteria = {.absolute = NAN, .relative = NAN}}, words,
                                label)
               : words;
    int status;
    launch_list launches = run_checked(&d, command.items, &status);
    print_launches(&launches, stderr);
    if (output)
        write_run(&launches, output, force, record);
    json_decref(record);
    free(launches.each);
    free(launches.lines);
    return launches.faults ? EXIT_WRONG : launches.unable ? EXIT_USAGE : status;
}
