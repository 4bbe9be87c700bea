/* Can I trust it? What is missing or went wrong, the machine, and the method. */
#include <string.h>

#include "bench/base/embed.h"
#include "bench/base/memory.h"
#include "bench/base/units.h"
#include "bench/report/pages.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"

EMBED(measuring_method, "bench/report/markup/measuring.txt");
EMBED(estimating_method, "bench/report/markup/estimating.txt");

enum { MAX_RUNS = 16, MAX_WRONG_WORKLOADS = 5 };

static void put_interruptions(document *d, const results *r) {
    for (size_t i = 0; i < r->run_count; i++) {
        char *what = describe_interruption(r, i);
        if (what)
            put(d, "notice", "alarm", "This run is incomplete.",
                textf("%s was interrupted: %s. A sweep goes on where it stopped with --resume.",
                      file_text(r->runs[i]->file), keep_text(what)));
    }
}

void put_alarms(report *r) {
    const survey *s = r->survey;
    document *d = &r->page;
    put(d, "notices");
    put_interruptions(d, &s->results);
    if (s->uncompared)
        put(d, "notice", "caution", "Not known to be right.",
            textf("The values of %s were compared with nothing. Sweep with a spec, --expect or "
                  "--like.",
                  count_text(s->uncompared, "point")));
    size_t workloads = 0;
    for (const finding *f = s->findings; f < s->findings + s->finding_count; f++) {
        autofree point_list wrong =
            points_like(f->ranking.points, &(point){.status = STATUS_WRONG}, FIELD(status));
        if (wrong.count && workloads++ < MAX_WRONG_WORKLOADS) {
            const point *p = wrong.points[0];
            const subject *w = subject_of(s, p);
            put(d, "linked-notice", "alarm",
                textf("%s gave a wrong result in", count_text(wrong.count, "point")),
                textf("%s%s: %s", s->runs.count > 1 ? textf("In %s, ", f->run->name) : "",
                      tiling_text(f, p), p->reason),
                page_of(w), w->name);
        }
    }
    if (workloads > MAX_WRONG_WORKLOADS)
        put(d, "notice", "alarm",
            textf("Wrong results in %s more.",
                  count_text(workloads - MAX_WRONG_WORKLOADS, "workload")),
            "The list of workloads marks them.");
    put(d, "/notices");
}

static void put_completeness(document *d, const results *r) {
    bool recorded = true, interrupted = false;
    for (size_t i = 0; i < r->run_count; i++) {
        recorded &= records_its_size(r->runs[i]) || !r->runs[i]->point_count;
        interrupted |= *keep_text(describe_interruption(r, i)) != '\0';
    }
    if (interrupted)
        put(d, "notice", "alarm", "Incomplete.",
            "A sweep was interrupted; see the top of the page.");
    else if (recorded)
        put(d, "notice", "good", "Complete.", "Every point that was asked for is here.");
    else
        put(d, "notice", "", "Perhaps not complete.",
            "The run file does not record how many points were asked for.");
}

static void put_flags(document *d, const survey *s) {
    static const struct {
        unsigned flag;
        const char *meaning;
    } warnings[] = {
        {FLAG_NOISY, "stayed noisy (pairing the rounds cancels swings that hit all alike)"},
        {FLAG_THROTTLED, "were throttled by a CPU quota"},
        {FLAG_OVERSUBSCRIBED, "had to share their CPUs"},
        {FLAG_FREQUENCY_SCALING, "ran under frequency scaling"},
        {FLAG_ABOVE_LIMIT, "ran above the limit"},
        {FLAG_UNPINNED, "could not be pinned"},
    };
    const char *detail = "";
    for (size_t w = 0; w < COUNT_OF(warnings); w++) {
        size_t count = 0;
        for (const named_run *run = s->runs.runs; run < s->runs.runs + s->runs.count; run++)
            for (size_t i = 0; i < run->latest.count; i++)
                count += (run->latest.points[i]->flags & warnings[w].flag) != 0;
        if (count)
            detail = join_texts(detail, "; ", textf("%zu %s", count, warnings[w].meaning));
    }
    if (*detail)
        put(d, "notice", "caution", "Some timings carry a warning.",
            textf("Of %s, %s.", count_text(s->counts[false][STATUS_OK], "timed point"), detail));
    else
        put(d, "notice", "good", "Steady.", "No timing carries a warning.");
}

/* The members of one of the run record's objects, whatever they are: "cpus 2, l1 32 KiB". */
static const char *members_text(const run_record *run, const char *object) {
    const char *text = "", *name;
    json_t *value;
    json_object_foreach(json_object_get(run->json, object), name, value) {
        const char *unit = strrchr(name, '_') ? strrchr(name, '_') : "", *member = "";
        int stem = (int)(strlen(name) - strlen(unit));
        if (json_is_integer(value) && !strcmp(unit, "_bytes"))
            member = textf("%.*s %s", stem, name, show_bytes(json_integer_value(value)).text);
        else if (json_is_number(value) && !strcmp(unit, "_s"))
            member = textf("%.*s %s", stem, name, show_seconds(json_number_value(value)).text);
        else if (json_is_number(value))
            member = textf("%s %.15g", name, json_number_value(value));
        else if (json_is_string(value))
            member = textf("%s %s", name, json_string_value(value));
        text = join_texts(text, " · ", member);
    }
    return text;
}

static const char *differences_text(const point *a, const point *b) {
    return join_texts(keep_text(run_difference(a->origin->json, b->origin->json, "machine")), ", ",
                      keep_text(run_difference(a->origin->json, b->origin->json, "settings")));
}

static void put_origin(document *d, const survey *s, const named_run *run) {
    autofree point_list measured = filter_points(run->latest, is_measured);
    const point *first = measured.count ? measured.points[0] : run->latest.points[0];
    field_set shared = fields_with(ROLE_CONFIGURATION) & ~FIELD(tile);
    shared &= ~varying_fields(run->latest, shared);
    const char *joined = "";
    for (size_t i = 1; i < measured.count && !*joined; i++)
        if (measured.points[i]->origin != measured.points[i - 1]->origin)
            joined = differences_text(first, measured.points[i]);
    const char *facts[][2] = {
        {"File", file_text(first->origin->file)},
        {"Started", run_text(first->origin, NULL, "started")},
        {"Build", members_text(first->origin, "build")},
        {"Machine", measured.count ? members_text(first->origin, "machine") : ""},
        {"Settings", measured.count ? members_text(first->origin, "settings") : ""},
        {"In every point", measured.count ? keep_text(describe_fields(first, shared)) : ""},
        {"Its sweeps differ", joined},
        {"The first run differs", measured.count && run > s->runs.runs
                                      ? differences_text(s->runs.runs->latest.points[0], first)
                                      : ""},
        {"Measured again", run->points.count > run->latest.count
                               ? textf("%s; the latest is shown",
                                       count_text(run->points.count - run->latest.count, "point"))
                               : ""},
    };
    put_table(d, "nt", "Run", run->name);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (*facts[i][1])
            put_row(d, facts[i][0], facts[i][1]);
    put(d, "/table");
}

static void put_paragraphs(document *d, const char *title, const char *lines) {
    put(d, "subsection", title);
    for (const char *line = lines; *line; line += strcspn(line, "\n") + 1)
        put(d, "paragraph", textf("%.*s", (int)strcspn(line, "\n"), line));
}

void put_trust(report *r) {
    const survey *s = r->survey;
    document *d = &r->page;
    size_t timed = s->counts[false][STATUS_OK];
    size_t wrong = s->counts[false][STATUS_WRONG] + s->counts[true][STATUS_WRONG];
    size_t infeasible = s->counts[false][STATUS_INFEASIBLE] + s->counts[true][STATUS_INFEASIBLE];
    put(d, "notices");
    put_completeness(d, &s->results);
    if (wrong)
        put(d, "notice", "alarm", textf("%s gave a wrong result.", count_text(wrong, "point")),
            "Such a point is never ranked.");
    else if (s->uncompared)
        put(d, "notice", "caution", "Not verified.", "Some outputs had no reference.");
    else if (timed)
        put(d, "notice", "good", "Verified.", "No point gave a wrong result.");
    if (timed)
        put_flags(d, s);
    if (infeasible)
        put(d, "notice", "", textf("%s.", count_text(infeasible, "infeasible point")),
            "None was changed to fit. Each workload's page gives the reasons.");
    put(d, "/notices");
    for (size_t i = 0; i < s->runs.count && i < MAX_RUNS; i++)
        put_origin(d, s, &s->runs.runs[i]);
    if (s->runs.count > MAX_RUNS)
        put(d, "note", textf("The first %d of %zu runs.", MAX_RUNS, s->runs.count));
    if (timed)
        put_paragraphs(d, "How it was measured", measuring_method);
    if (s->counts[true][STATUS_OK])
        put_paragraphs(d, "How it was estimated", estimating_method);
}
