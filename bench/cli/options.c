#include "bench/cli/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"

static void take_tolerance(const option_row *row, char *text) {
    autofree char *flag = format_text("--%s", row->name);
    *(double *)row->context = amount_option(flag, text, INFINITY);
}

static void take_data_kind(const option_row *row, char *text) {
    criteria *c = row->context;
    const char *name = trim(strsep(&text, ":"));
    int64_t seed = (int64_t)c->seed;
    if (text && !(parse_number(text, &seed) && seed >= 0))
        die("--data-kind has the seed '%s', which is no whole number from 0 up", text);
    c->seed = seed;
    autofree char *known = NULL;
    for (c->data = 0; c->data < DATA_KIND_COUNT; c->data++) {
        if (data_kind_name(c->data) && !strcasecmp(name, data_kind_name(c->data)))
            return;
        if (data_kind_name(c->data))
            append_text(&known, ", ", "%s", data_kind_name(c->data));
    }
    die("--data-kind '%s' is unknown; allowed: %s", name, known);
}

void add_criteria_options(criteria *c) {
    *c = USUAL_CRITERIA;
    add_options(
        {"atol", "X", "Allow this absolute error, in place of the operator's",
         .take = take_tolerance, .context = &c->absolute},
        {"rtol", "X", "Likewise this share of the expected value, on top of it",
         .take = take_tolerance, .context = &c->relative},
        {"data-kind", "KIND[:SEED]",
         "The data that is made up for an Ascend C operator, as 'large'", .take = take_data_kind,
         .context = c},
        {"checked", NULL, "Run every kernel under checked execution too", .on = &c->checked});
}

char *judging_flags(const criteria *c) {
    char *flags = format_text("%s", plugin_flags());
    if (!isnan(c->absolute))
        append_text(&flags, "", " --atol %.15g", c->absolute);
    if (!isnan(c->relative))
        append_text(&flags, "", " --rtol %.15g", c->relative);
    if (!has_usual_data(c))
        append_text(&flags, "", " --data-kind %s:%" PRIu64, data_kind_name(c->data), c->seed);
    return flags;
}

double amount_option(const char *flag, const char *text, double most) {
    char *end;
    double amount = strtod(text, &end);
    if (end == text || end[strspn(end, " \t\r\n")] || !isfinite(amount) || amount < 0)
        die("%s '%s' is not a finite number from 0 up", flag, text);
    if (amount > most)
        die("%s '%s' is more than %g", flag, text, most);
    return amount;
}

void refuse_timing_axes(const axes *a) {
    if (a->given[AXIS_CACHE] || a->given[AXIS_PIN])
        die("--%s is for commands that time a call, and this one does not",
            axis_name(a->given[AXIS_CACHE] ? AXIS_CACHE : AXIS_PIN));
}

void require_output(const char *flag, const char *path) {
    tb_error error;
    die_unless(check_output(flag, path, &error), &error);
    file_start start = start_of_file(path);
    const char *record = strstr(start.text, "\"record\"");
    int matched = 0;
    if (record && sscanf(record, "\"record\" : \"run\"%n", &matched) >= 0 && matched)
        die("%s %s would overwrite a run file; name another file", flag, path);
}

const tb_target *chip_option(axes *owner, const char *text) {
    const tb_target *target = text ? single_value(owner, AXIS_TARGET, text).item : NULL;
    if (target && !target->timing)
        die("--target %s has no cost model; name the chip that was profiled", target->name);
    return target;
}

profile load_profile(word_list files) {
    profile p;
    tb_error error;
    if (!files.count)
        die("name a profiler's kernel_details.csv or op_summary*.csv");
    die_unless(profile_read(&p, files.items, (int)files.count, &error), &error);
    require_separate_stdout();
    return p;
}

results load_runs(char *const *paths, int count) {
    results r = {0};
    tb_error error;
    die_unless(results_load(&r, paths, count, &error), &error);
    require_separate_stdout();
    return r;
}

void require_separate_stdout(void) {
    tb_error error;
    die_unless(check_not_input("the output to", "/dev/stdout", &error), &error);
}
