/* The axes and the sources of workloads as command-line options. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/options.h"
#include "bench/sources/sources.h"

static void set_default(const option_row *row, char *setting) {
    axes *a = row->context;
    size_t length = strcspn(setting, "=");
    autofree char *names = NULL;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const char *name = axis_name(axis);
        if (setting[length] && strlen(name) == length && !strncasecmp(setting, name, length)) {
            a->defaults[axis] = setting + length + 1;
            a->scripted[axis] = true;
            return;
        }
        append_text(&names, ", ", "%s", name);
    }
    die("--default '%s' is not AXIS=LIST; the axes are %s", setting, names);
}

static char *help_with_values(const option_row *row) {
    const axes *a = row->context;
    tb_error error;
    die_unless(find_machine(&error), &error);
    const char *usual =
        a->defaults[row->index] ? a->defaults[row->index] : axis_table[row->index].usual;
    char *help = format_text("%s: %s", row->help, axis_allowed(a, row->index).text);
    if (usual)
        append_text(&help, " ", "(default %s)", usual);
    return help;
}

void add_axis_options(axes *a, axis_id first) {
    a->takes_its_chip = true;
    allow_versions();
    option_row rows[AXIS_COUNT + 3] = {
        {.help =
             "Axes. Each takes a comma list; 256..64K doubles, and 1..48:1 counts in steps. With "
             "--ascendc, the defaults of --op, --dtype, --target and --cores are the "
             "operator's own, and --policy is 'own', its tiling function:",
         .group = 10},
        [AXIS_COUNT + 1] = {"default", "AXIS=LIST",
                            "For scripts: values that the axis's own flag replaces", .group = 11,
                            .take = set_default, .context = a}};
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        rows[1 + axis] = (option_row){axis_name(axis),
                                      "LIST",
                                      axis_table[axis].help,
                                      .group = 10,
                                      .joined = &a->given[axis],
                                      .full_help = help_with_values,
                                      .context = a,
                                      .index = axis};
    add_option_rows(first ? rows + 1 + first : rows);
}

static const workload_source *const sources[] = {&case_source, &profile_source};

static void take_source(const option_row *row, char *path) {
    axes *a = row->context;
    if (a->source && a->source != sources[row->index])
        die("--%s and --%s both give the workloads; give only one", a->source->flag, row->name);
    a->source = sources[row->index];
    a->source_path = path;
}

void add_workload_options(axes *a) {
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        add_options({sources[i]->flag, "FILE", sources[i]->help, .take = take_source, .context = a,
                     .index = (int)i});
    add_options({"top", "N", "Of a profile, only the N with the most time",
                 NUMBER_IN(a->top, 1, MAX_WORKLOADS)});
    add_axis_options(a, AXIS_OP);
}

void expand_axes(axes *a) {
    tb_error error;
    if (a->top && a->source != &profile_source)
        die("--top needs --profile");
    die_unless(find_machine(&error) && ascendc_adjust_axes(given_projects(), a, &error) &&
                   axes_expand(a, &error),
               &error);
    require_separate_stdout();
}

axis_value single_value(axes *a, axis_id axis, const char *text) {
    axis_list kept = a->lists[axis];
    a->lists[axis] = (axis_list){0};
    tb_error error;
    die_unless(find_machine(&error) && axis_parse(a, axis, text, &error), &error);
    if (a->lists[axis].count != 1)
        die("--%s '%s' names %d values; give one", axis_name(axis), text, a->lists[axis].count);
    axis_value value = a->lists[axis].values[0];
    free(a->lists[axis].values);
    a->lists[axis] = kept;
    return value;
}
