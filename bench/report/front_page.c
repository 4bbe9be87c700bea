/* The front page: a section for each of the reader's questions. */
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/units.h"
#include "bench/compare/totals.h"
#include "bench/report/commands.h"
#include "bench/report/pages.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"

enum { NAMED_RUNS = 3, MOST_WORKLOADS_UNFOLDED = 64, MAX_COMMANDS = 16 };

static const char *title_of(const survey *s) {
    const char *title = "";
    for (size_t i = 0; i < s->runs.count && i < NAMED_RUNS; i++)
        title = join_texts(title, ", ", s->runs.runs[i].name);
    return s->runs.count > NAMED_RUNS ? textf("%s and %zu more", title, s->runs.count - NAMED_RUNS)
                                      : title;
}

static const char *subtitle_of(const survey *s) {
    const run_record *run = s->results.points->origin;
    const char *text = count_text(s->subject_count, "workload");
    size_t measured = s->counts[false][STATUS_OK], estimated = s->counts[true][STATUS_OK];
    const char *started = run_text(run, NULL, "started");
    if (measured)
        text = join_texts(textf("%s · %s measured", text, count_text(measured, "point")), " on ",
                          s->runs.count == 1 ? run_text(run, "machine", "cpu") : "");
    if (estimated)
        text = textf("%s · %s estimated", text, count_text(estimated, "point"));
    return join_texts(text, " · ", textf("%.*s", (int)strcspn(started, "T"), started));
}

static void put_totals(report *r) {
    const survey *s = r->survey;
    policy_totals t = {0};
    for (size_t i = 0; i < s->subject_count; i++)
        totals_add(&t, s->subjects[i].findings->ranking.points);
    totals_finish(&t);
    for (const policy_total *row = t.rows; row < t.rows + t.count; row++) {
        if (!row->policy) {
            put(&r->page, "subsection", file_text(keep_text(totals_heading(row))));
            put_table(&r->page, "trrr", "Policy", "Total", "Over the best",
                      "Infeasible, and counted at the best time");
        }
        put_row(&r->page, row->policy ? row->policy : "the best for each",
                show_seconds(row->seconds).text, textf("%+.1f%%", 100 * (row->over_best - 1)),
                row->missing ? count_text(row->missing, "workload") : "");
        if (row + 1 == t.rows + t.count || !row[1].policy)
            put(&r->page, "/table");
    }
    totals_free(&t);
}

static void put_what_to_use(report *r) {
    const survey *s = r->survey;
    bool measured = !s->subjects->point->estimated;
    bool has_policies = false;
    for (size_t i = 0; i < s->policies.count; i++)
        has_policies |= !tiles_itself(*s->policies.groups[i].points);
    if (has_policies)
        put(&r->page, "policy-line");
    if (measured)
        put_advice(r, false);
    if (s->subjects[s->subject_count - 1].point->estimated) {
        if (measured)
            put(&r->page, "subsection", "Estimated for an NPU");
        put_advice(r, true);
    }
    put_totals(r);
    if (!has_policies && !measured)
        return;
    put(&r->page, "terms");
    if (has_policies)
        put(&r->page, "tiling-terms");
    if (measured)
        put(&r->page, "limit-term");
    put(&r->page, "/terms");
    if (measured)
        put(&r->page, "note", "Speeds were measured on a host CPU. They do not predict an NPU's.");
}

static void put_workload_row(document *d, const subject *w) {
    const finding *f = w->findings;
    const point *best = f->ranking.best;
    size_t wrong = count_status(f->ranking.points, STATUS_WRONG);
    const char *tiling = best ? tiling_text(f, best) : wrong ? "" : "none is feasible";
    put_row(d, page_of(w), keep_text(describe_workload(w->point)),
            join_texts(wrong ? textf("%zu WRONG", wrong) : "", "; ", tiling),
            best ? figure_text(best, 1) : "", best ? limit_text(best) : "", gain_text(f),
            keep_text(tied_policies(&f->ranking)));
}

static void put_workloads(report *r) {
    const survey *s = r->survey;
    document *d = &r->page;
    put(d, "note",
        textf("Each workload links to its own page, with plots, its plan and every point.%s",
              s->runs.count > 1
                  ? " Figures here are from the run that the advice names, where it has them."
                  : ""));
    for (const operator_summary *op = s->operators; op < s->operators + s->operator_count; op++) {
        bool estimated = op->subjects->point->estimated;
        put(d, "fold", op->name,
            textf("%s%s", count_text(op->count, "workload"), estimated ? ", estimated" : ""),
            s->subject_count <= MOST_WORKLOADS_UNFOLDED ? "open" : "");
        put(d, "anchor", textf("of-%s", op->slug));
        bool has_baseline = false;
        for (size_t i = 0; i < op->count; i++)
            has_baseline |= op->subjects[i].findings->baseline != NULL;
        const char *columns = textf("ltr%c%c%c", estimated ? '-' : 'b', has_baseline ? 'r' : '-',
                                    op->advice.count > 1 ? 't' : '-');
        put_table(d, columns, "Workload", "Winner",
                  estimated ? "Estimated time" : speed_unit(op->subjects->point), "Of the limit",
                  tiles_itself(op->subjects->point) ? "Over the source" : "Over the tutorial",
                  "Ties");
        for (size_t i = 0; i < op->count; i++)
            put_workload_row(d, &op->subjects[i]);
        put(d, "/table");
        put(d, "/fold");
    }
}

static void put_why(report *r) {
    const survey *s = r->survey;
    const char *state = "open";
    for (const operator_summary *op = s->operators; op < s->operators + s->operator_count; op++) {
        if (!op->advice.count)
            continue;
        put(&r->page, "fold", op->name, op->subjects->point->estimated ? "estimated" : "", state);
        size_t before = r->folder->script_count;
        put_operator_figures(r, op, !leads_with_figures(s, op));
        if (r->folder->script_count == before)
            put(&r->page, "paragraph", "Its plots are above, and on each workload's page.");
        put(&r->page, "/fold");
        state = "";
    }
    if (*state)
        put(&r->page, "paragraph", "No point is ok, so there is nothing to plot.");
}

static void put_how_to_repeat(report *r) {
    const results *all = &r->survey->results;
    const char *shown[MAX_COMMANDS];
    size_t count = 0;
    for (size_t i = 0; i < all->run_count && count < MAX_COMMANDS; i++) {
        const char *command = sweep_command_text(all->runs[i]);
        size_t seen = 0;
        while (seen < count && shown[seen] != command)
            seen++;
        if (seen == count && *command)
            put_command(&r->page, shown[count++] = command);
    }
    put(&r->page, "paragraph",
        textf("%sEvery point has a command of its own on its workload's page, infeasible points "
              "included. Run them with tilebench on your PATH, in the folder where the run was "
              "made. A sweep writes a new file, and replaces nothing.",
              count == MAX_COMMANDS ? "Only the first commands are shown. " : ""));
}

static const struct {
    const char *id, *title;
    void (*write)(report *r);
    bool (*is_needed)(const survey *s); /* NULL if it always is */
} sections[] = {
    {"versions", "Which version is the fastest?", put_versions, has_versions},
    {"advice", "What should I use?", put_what_to_use},
    {"workloads", "What about my workload?", put_workloads},
    {"why", "Why?", put_why},
    {"repeat", "Can I repeat it?", put_how_to_repeat},
    {"trust", "Can I trust it?", put_trust},
};

void put_report(folder *f, const survey *s) {
    change_list list = list_changes(s);
    report r = {f, s, page_open(f, NULL, title_of(s), subtitle_of(s))};
    if (list.count)
        put(&r.page, "link", "changes", changes_title(&list));
    bool is_needed[COUNT_OF(sections)];
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        is_needed[i] = !sections[i].is_needed || sections[i].is_needed(s);
        if (is_needed[i])
            put(&r.page, "link", sections[i].id, sections[i].title);
    }
    put(&r.page, "body");
    put_alarms(&r);
    if (list.count) {
        put(&r.page, "section", "changes", changes_title(&list));
        put_changes(&r, &list);
    }
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (is_needed[i]) {
            put(&r.page, "section", sections[i].id, sections[i].title);
            sections[i].write(&r);
        }
    }
    page_close(f, &r.page);
    for (size_t i = 0; i < s->subject_count; i++)
        put_workload_page(&r, &list, &s->subjects[i]);
    change_list_free(&list);
}
