/* tilebench calibrate */
#include <string.h>

#include "bench/base/files.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/tune/calibration.h"
#include "tiling/target.h"

static const char FIRST_LINE[] = "# Written by tilebench calibrate.\n";

static void refuse_to_overwrite(const char *path) {
    file_start start = start_of_file(path);
    if (*start.text && strncmp(start.text, FIRST_LINE, strlen(FIRST_LINE)) != 0)
        die("'%s' exists and is no calibration; name another file, or add --force", path);
}

static void write_target(const calibration *c, const char *path) {
    autofree char *target = or_die(tb_target_text(&c->target));
    autofree char *text = format_text(
        "%s# Median error on groups left out of the fit: %.1f%% on %d plain ones, %.1f%% on all "
        "%d.\n",
        FIRST_LINE, 100 * c->plain.after.median, c->plain.groups, 100 * c->all.after.median,
        c->all.groups);
    if (c->is_worse)
        append_text(&text, "",
                    "# That is no better than without the fit, so the values are not the fit's.\n");
    for (int i = 0; i < TB_FITTED_COUNT && !c->is_worse; i++)
        if (!c->determined[i])
            append_text(&text, "", "# The profile did not determine %s.\n", tb_fitted[i].name);
    append_text(&text, "", "%s", target);
    tb_error error;
    die_unless(write_output("-o", path, text, strlen(text), &error), &error);
}

static json_t *errors_to_json(const fit_errors *e) {
    return json_pack("{si s{sf sf} s{sf sf}}", "groups", e->groups, "before", "median",
                     e->before.median, "p90", e->before.p90, "after", "median", e->after.median,
                     "p90", e->after.p90);
}

static void print_record(const calibration *c, const char *path) {
    json_t *parameters = json_object();
    for (int i = 0; i < TB_FITTED_COUNT; i++)
        json_object_set_new(parameters, tb_fitted[i].name,
                            json_pack("{sf sf sb}", "before", c->before[i], "after", c->after[i],
                                      "fitted", c->determined[i]));
    json_t *record = json_pack("{so so si sb so so so}", "target", text_to_json(c->target.name),
                               "output", text_to_json(path), "mhz", c->target.mhz, "kept",
                               c->is_worse, "parameters", parameters, "held_out_error",
                               errors_to_json(&c->plain), "all_error", errors_to_json(&c->all));
    print_json(record);
}

static void add_errors(table *t, const char *name, const fit_errors *e) {
    table_row(t, "%s\t%d\t%.1f%%\t%.1f%%\t%.0f%%\t%.0f%%", name, e->groups, 100 * e->before.median,
              100 * e->after.median, 100 * e->before.p90, 100 * e->after.p90);
}

static void print_text(const calibration *c, const char *path) {
    table t = {.align = "lrrl"};
    table_row(&t, "parameter\tbefore\tafter");
    for (int i = 0; i < TB_FITTED_COUNT; i++)
        table_row(&t, "%s\t%.4g\t%.4g\t%s", tb_fitted[i].name, c->before[i], c->after[i],
                  c->is_worse        ? "kept: the fit is no better"
                  : c->determined[i] ? ""
                                     : "not fitted: the profile cannot determine it");
    table_print(&t, stdout);
    putchar('\n');
    t.align = "lrrrrr";
    table_row(&t, "error on groups left out of the fit\tgroups\tmedian before\tafter\t"
                  "90th percentile before\tafter");
    add_errors(&t, "plain elementwise kernels", &c->plain);
    add_errors(&t, "every modelled kernel", &c->all);
    table_print(&t, stdout);
    printf("\nWrote %s; give it to any command as --target.\n", path);
}

int calibrate_command(int argc, char **argv) {
    char *target = NULL, *output = NULL;
    bool force = false, json = false;
    add_options({"target", "CHIP", "The chip or FILE.ini; without it, guessed from the file",
                 .text = &target},
                {"output", "MY.ini", "The platform file to write", 'o', .text = &output},
                {"force", NULL, "Overwrite a file that calibrate did not write", .on = &force},
                {"json", NULL, "Print the parameters and errors as JSON", .on = &json});
    word_list files =
        parse_arguments(argc, argv, "FILE.csv...", argc,
                        "Fits the cost model to the chip on which the profiles were recorded.");
    axes owner = {0};
    const tb_target *named = chip_option(&owner, target);
    const char *ending = output ? strrchr(output, '.') : NULL;
    if (!ending || strcasecmp(ending, ".ini") != 0)
        die("name the file to write, as -o MY.ini; --target knows one by that ending");
    for (size_t i = 0; i < files.count; i++)
        note_input(files.items[i]);
    require_output("-o", output);
    if (!force)
        refuse_to_overwrite(output);

    profile p = load_profile(files);
    if (!p.has_shapes)
        die("the profile has no shapes, so it cannot determine anything; %s", HOW_TO_RECORD_SHAPES);
    const tb_target *chip = chip_for(&p, named);
    calibration c;
    tb_error why_not;
    if (!calibrate(&p, chip, &c, &why_not))
        die("cannot calibrate: %s; profile more of the model", why_not.message);
    write_target(&c, output);
    (json ? print_record : print_text)(&c, output);
    if (c.is_worse)
        warning("the fit predicts the groups left out no better than %s did without it, so the "
                "file keeps that chip's values",
                chip->name);
    if (c.after[TB_SUSTAINED_GBPS] > chip->timing->memory_gbps)
        warning(
            "the memory's rate is above the %.0f GB/s that %s was taken to peak at, and replaces "
            "that as its limit",
            chip->timing->memory_gbps, chip->name);
    profile_free(&p);
    axes_free(&owner);
    return 0;
}
