/* Where a report's figures come from: machine, method and command. */
#include <stdlib.h>
#include <string.h>

#include "bench/base/embed.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/report/sections.h"
#include "bench/results/describe.h"

EMBED(method, "bench/report/markup/method.txt");

enum { MAX_RECORDS = 16 };

const char *say_provenance(survey *s) {
    char *text = NULL;
    size_t measured = count_status(s->measured, STATUS_OK);
    append_text(&text, "", "%s in %s", counted(s, s->points.count, "point"),
                counted(s, count_distinct(s->points, subject_fields()), "workload"));
    const struct {
        size_t count;
        const char *name;
    } parts[] = {{measured, "measured"},
                 {count_status(s->estimated, STATUS_OK), "estimated"},
                 {count_status(s->points, STATUS_INFEASIBLE), "infeasible"},
                 {count_status(s->points, STATUS_WRONG), "wrong"}};
    for (size_t i = 0, shown = 0; i < COUNT_OF(parts); i++)
        if (parts[i].count)
            append_text(&text, shown++ ? ", " : ": ", "%zu %s", parts[i].count, parts[i].name);
    const run_record *run = s->points.points[0]->origin;
    if (s->runs.count == 1 && measured && *run_text(run, "machine", "cpu"))
        append_text(&text, " · ", "%s", run_text(run, "machine", "cpu"));
    if (s->runs.count == 1 && *run_text(run, NULL, "started"))
        append_text(&text, " · ", "%.*s", (int)strcspn(run_text(run, NULL, "started"), "T"),
                    run_text(run, NULL, "started"));
    return adopt(s, text);
}

/* The members of one of the run record's objects, whatever they are: "cpus 2, l1 32 KiB". */
static const char *say_members(survey *s, const run_record *run, const char *object) {
    char *text = NULL;
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(run->json, object), name, value) {
        const char *unit = strrchr(name, '_') ? strrchr(name, '_') : "";
        int stem = (int)(strlen(name) - strlen(unit));
        if (json_is_integer(value) && !strcmp(unit, "_bytes"))
            append_text(&text, " · ", "%.*s %s", stem, name,
                        show_bytes(json_integer_value(value)).text);
        else if (json_is_number(value) && !strcmp(unit, "_s"))
            append_text(&text, " · ", "%.*s %s", stem, name,
                        show_seconds(json_number_value(value)).text);
        else if (json_is_number(value))
            append_text(&text, " · ", "%s %.15g", name, json_number_value(value));
        else if (json_is_string(value))
            append_text(&text, " · ", "%s %s", name, json_string_value(value));
    }
    return adopt(s, text);
}

static void put_machine(document *d, survey *s, point_list run) {
    const point *first = run.points[0];
    field_set configuration = fields_with(ROLE_CONFIGURATION);
    const char *facts[][2] = {
        {"Machine", say_members(s, first->origin, "machine")},
        {"Build", say_members(s, first->origin, "build")},
        {"Settings", say_members(s, first->origin, "settings")},
        {"In every point",
         adopt(s, describe_fields(first, configuration & ~varying_fields(run, configuration)))},
        {"Started", run_text(first->origin, NULL, "started")},
    };
    put_table(d, "nt", "Run", first->host);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (*facts[i][1])
            put_row(d, facts[i][0], facts[i][1]);
    put(d, "/table");
}

/* One pair of differing sweeps is enough to warn of. */
static void put_differences(document *d, survey *s, point_list run) {
    static const char *const objects[] = {"machine", "build", "settings"};
    grouping sweeps = group_points(run, FIELD(run));
    char *differences = NULL;
    for (size_t i = 1; i < sweeps.count && !differences; i++) {
        for (size_t j = 0; j < COUNT_OF(objects); j++) {
            char *text = run_difference(sweeps.groups[0].points[0]->origin->json,
                                        sweeps.groups[i].points[0]->origin->json, objects[j]);
            if (text)
                append_text(&differences, ", ", "%s", adopt(s, text));
        }
    }
    if (differences)
        put(d, "note", say(s, "This run joins sweeps that differ: %s.", adopt(s, differences)));
    grouping_free(&sweeps);
}

static void put_commands(document *d, survey *s) {
    const char *shown[MAX_RECORDS];
    size_t count = 0;
    for (size_t i = 0; i < s->results.run_count && count < MAX_RECORDS; i++) {
        const json_t *words = json_object_get(s->results.runs[i]->json, "command");
        char *line = NULL;
        for (size_t w = 0; w < json_array_size(words); w++) {
            const char *word = json_string_value(json_array_get(words, w));
            append_text(&line, " ", "%s", adopt(s, shell_word(word ? word : "")));
        }
        const char *command = adopt(s, line);
        size_t seen = 0;
        while (seen < count && shown[seen] != command)
            seen++;
        if (seen < count || !*command)
            continue;
        if (!count)
            put(d, "subsection", "To reproduce");
        put(d, "command", shown[count++] = command);
    }
}

void put_machine_and_method(document *d, survey *s) {
    for (size_t i = 0; i < s->runs.count && i < MAX_RECORDS; i++) {
        put_machine(d, s, s->runs.groups[i]);
        put_differences(d, s, s->runs.groups[i]);
    }
    if (s->runs.count > MAX_RECORDS)
        put(d, "note", say(s, "The first %d of %zu runs.", MAX_RECORDS, s->runs.count));
    if (s->results.point_count > s->points.count)
        put(d, "note",
            say(s,
                "Left out for a later measurement of the same: %s. To overlay runs, give them "
                "different labels or keep them in separate files.",
                counted(s, s->results.point_count - s->points.count, "point")));
    put_commands(d, s);
    put(d, "subsection", "Method");
    for (const char *line = method; *line; line += strcspn(line, "\n") + 1)
        put(d, "paragraph", say(s, "%.*s", (int)strcspn(line, "\n"), line));
}
