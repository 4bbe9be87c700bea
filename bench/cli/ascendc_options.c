/* --ascendc and the flags that go with it, for every command. */
#include <stdlib.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/sources/ascendc/build.h"
#include "bench/sources/plugins/load.h"

static ascendc_options given;
static word_list paths;

static char last_flag[16];

static void add_data(const char *text) {
    autofree char *copy = format_text("%s", text);
    char *spec = copy;
    const char *name = trim(strsep(&spec, "="));
    if (!spec || !*trim(spec))
        die("--data '%s' is not TENSOR=SPEC, such as index=0..9", text);
    note_input(trim(spec));
    words_format(&given.data, "%s=%s", name, trim(spec));
}

static const tb_op *built_in_like(char *text) {
    const char *name = trim(text);
    autofree char *known = NULL;
    for (int i = 0; tb_op_at(i) && !is_from_plugin(tb_op_at(i)); i++) {
        if (same_name(name, strlen(name), tb_op_at(i)->name))
            return tb_op_at(i);
        append_text(&known, ", ", "%s", tb_op_at(i)->name);
    }
    die("--like '%s' is unknown; allowed: %s", name, known);
}

static void take(const option_row *row, char *text) {
    tb_error error;
    char *end;
    if (!strcmp(row->name, "like"))
        given.like = built_in_like(text);
    if (!strcmp(row->name, "spec"))
        note_input(given.spec = text);
    if (!strcmp(row->name, "data"))
        add_data(text);
    if (!strcmp(row->name, "cxxflags"))
        die_unless(words_split(&given.cxxflags, text, "--cxxflags", &error), &error);
    if (!strcmp(row->name, "time-limit")) {
        given.time_limit_s = strtod(text, &end);
        if (*trim(end) || !(given.time_limit_s >= 0.01 && given.time_limit_s <= 1e6))
            die("--time-limit '%s' is not a number of seconds from 0.01 to a million", text);
    }
    snprintf(last_flag, sizeof last_flag, "--%s", row->name);
    repeat_flag(last_flag, text);
}

void add_ascendc_options(bool with_heading) {
    enum { GROUP = 12 };
    if (with_heading)
        add_options({.help = "Ascend C:", .group = GROUP});
    add_options(
        {"ascendc", "PATH",
         "Load the operators of the project in this folder; several that define one operator are "
         "its versions",
         .group = GROUP, .list = &paths, .take = take},
        {"spec", "FILE",
         "What the operator means, in Python (default: spec.py in its folder); or none",
         .take = take},
        {"expect", "[OUTPUT=]EXPR",
         "The right output element, in C over the inputs and attributes, such as 'x * k + y'",
         .list = &given.expectations, .take = take},
        {"like", "OP", "The right output is that of this built-in operator", .take = take},
        {"data", "TENSOR=SPEC",
         "What a tensor holds at first; LOW..HIGH, numbers to repeat, a .bin or .npy file, or none",
         .take = take},
        {"cxxflags", "FLAGS", "More flags for the compiler, such as -I and -D", .take = take},
        {"time-limit", "SECONDS", "The CPU time after which a loop counts as endless",
         .take = take});
}

void need_no_reference(void) {
    given.only_shows = true;
}

void allow_versions(void) {
    given.takes_versions = true;
}

word_list *only_host_files(void) {
    return &given.host_files;
}

void open_projects(void) {
    if (*last_flag && !paths.count)
        die("%s is for an Ascend C operator: give --ascendc PATH", last_flag);
    tb_error error;
    for (size_t i = 0; i < paths.count; i++)
        die_unless(ascendc_open(&given, paths.items[i], &error), &error);
}

const ascendc_options *given_projects(void) {
    return &given;
}
