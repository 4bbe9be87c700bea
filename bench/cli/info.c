/* tilebench info */
#include <stdlib.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/measure/origin.h"
#include "bench/measure/rounds.h"
#include "bench/sources/plugins/load.h"

static const char *text_in(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static int64_t number_in(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

static void describe_build(table *t) {
    json_t *build = build_to_json();
    table_row(t, "tilebench\t%s, build %s, %s", text_in(build, "version"), text_in(build, "id"),
              text_in(build, "compiler"));
    autofree char *isas = NULL;
    for (int i = 0; tb_isa_at(i); i++)
        append_text(&isas, ", ", "%s%s", tb_isa_at(i)->name,
                    tb_isa_at(i)->supported() ? "" : " (not on this CPU)");
    table_row(t, "isa\t%s; built with %s", text_in(build, "isa"), isas);
    for (int i = 0; plugin_file(i); i++)
        table_row(t, "plug-in\t%s", plugin_file(i));
    json_decref(build);
}

static void describe_machine(table *t) {
    json_t *m = machine_to_json();
    table_row(t, "host\t%s, %s", text_in(m, "host"), text_in(m, "os"));
    table_row(t, "cpu\t%s", text_in(m, "cpu"));
    table_row(t, "usable\t%d CPUs on %d cores", (int)number_in(m, "cpus"),
              (int)number_in(m, "cores"));
    if (this_machine()->slower_cpus)
        table_row(t, "left out\t%d slower CPUs, which --all-cpus adds",
                  this_machine()->slower_cpus);
    const tb_caches *c = &this_machine()->caches;
    if (c->assumed)
        table_row(t, "caches\tnot reported; taken to hold up to %s", show_bytes(c->capacity).text);
    else
        table_row(t, "caches\tL1 %s and L2 %s for a core, L2 %s and L3 %s in all",
                  show_bytes(c->l1.smallest).text, show_bytes(c->l2.smallest).text,
                  show_bytes(c->l2.total).text, show_bytes(c->l3.total).text);
    table_row(t, "memory\t%s, %s free", show_bytes(number_in(m, "memory_bytes")).text,
              show_bytes(free_memory()).text);
    json_decref(m);
}

static void describe_placement(table *t, tb_pin pin) {
    int count = this_machine()->host.cores, cpus[TB_MAX_THREADS];
    if (!tb_place(this_machine(), pin, count, cpus))
        die("out of memory");
    autofree char *order = NULL;
    for (int i = 0; i < count; i++)
        append_text(&order, " ", "%d", cpus[i]);
    table_row(t, "pin %s\t%s", axis_word_for(AXIS_PIN, pin), order);
}

static void describe_conditions(table *t) {
    tb_error error;
    const tb_team *team = pin_team(1, TB_PIN_COMPACT, &error);
    die_unless(team, &error);
    table_row(t, "pinning\t%s", team->pinned ? "works" : "has no effect");
    table_row(t, "huge pages\t%s", has_huge_pages() ? "available" : "not available");
    table_row(t, "frequency scaling\t%s", frequency_scales(team->cpus[0]) ? "on" : "none seen");
    table_row(t, cpu_quota() > 0 ? "CPU quota\t%.3g CPUs" : "CPU quota\tnone", cpu_quota());
}

int info_command(int argc, char **argv) {
    parse_arguments(
        argc, argv, NULL, 0,
        "Describes this build, this machine, and what on it may disturb a measurement.");
    tb_error error;
    die_unless(find_machine(&error), &error);
    table t = {.align = "ll"};
    describe_build(&t);
    describe_machine(&t);
    describe_placement(&t, TB_PIN_COMPACT);
    describe_placement(&t, TB_PIN_SCATTER);
    describe_conditions(&t);
    table_print(&t, stdout);
    return 0;
}
