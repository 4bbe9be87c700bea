#include "bench/report/changes.h"

#include <math.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/compare/comparison.h"
#include "bench/report/wording.h"

static const char *const kind_names[CHANGE_KINDS] = {
    "wrong", "slower", "infeasible", "missing", "faster", "fixed", "same", "unclear", "new"};

static change_kind kind_of(const pair *p) {
    static const change_kind by_verdict[] = {[VERDICT_FASTER] = CHANGE_FASTER,
                                             [VERDICT_SLOWER] = CHANGE_SLOWER,
                                             [VERDICT_SAME] = CHANGE_SAME,
                                             [VERDICT_UNCLEAR] = CHANGE_UNCLEAR};
    if (!p->candidate)
        return CHANGE_MISSING;
    if (!is_ok(p->candidate))
        return p->candidate->status == STATUS_WRONG ? CHANGE_WRONG : CHANGE_INFEASIBLE;
    if (!p->baseline)
        return CHANGE_NEW;
    return is_ok(p->baseline) ? by_verdict[p->speedup.verdict] : CHANGE_FIXED;
}

static void add_change(run_changes *c, const survey *s, pair p) {
    c->changes = grow(c->changes, c->count, sizeof *c->changes);
    c->changes[c->count++] = (change){subject_of(s, p.baseline ? p.baseline : p.candidate),
                                      kind_of(&p), p.baseline, p.candidate, p.speedup};
}

static const finding *finding_in(const subject *w, const named_run *run) {
    for (const finding *f = w->findings; f < w->findings + w->count; f++)
        if (f->run == run)
            return f;
    return NULL;
}

static void add_pairs(run_changes *c, const survey *s, bool estimated) {
    point kind = {.estimated = estimated};
    autofree point_list old = points_like(c->old->points, &kind, FIELD(estimated));
    autofree point_list new = points_like(c->new->points, &kind, FIELD(estimated));
    changes found = compare_runs(old, new);
    for (size_t i = 0; i < found.timed.count; i++)
        add_change(c, s, found.timed.pairs[i]);
    for (size_t i = 0; i < found.changed.count; i++)
        add_change(c, s, found.changed.pairs[i]);
    for (size_t i = 0; i < found.only_old.count; i++)
        if (is_ok(found.only_old.points[i]))
            add_change(c, s, (pair){.baseline = found.only_old.points[i]});
    for (size_t i = 0; i < found.only_new.count; i++)
        if (found.only_new.points[i]->status != STATUS_INFEASIBLE)
            add_change(c, s, (pair){.candidate = found.only_new.points[i]});
    changes_free(&found);
}

/* Where the runs share a workload but none of its configurations, their winners are compared. */
static void add_winners(run_changes *c, const survey *s) {
    autofree bool *paired = allocate(s->subject_count, sizeof *paired);
    for (size_t i = 0; i < c->count; i++)
        paired[c->changes[i].subject - s->subjects] |= c->changes[i].old && c->changes[i].new;
    for (size_t i = 0; i < s->subject_count; i++) {
        const finding *old = finding_in(&s->subjects[i], c->old);
        const finding *new = finding_in(&s->subjects[i], c->new);
        const point *a = old ? old->ranking.best : NULL, *b = new ? new->ranking.best : NULL;
        if (!paired[i] && a && b)
            add_change(c, s, (pair){a, b, speedup_across(a, b)});
    }
}

static int order_by_gravity(const void *first, const void *second) {
    const change *a = first, *b = second;
    double x = fabs(a->speed.log.value), y = fabs(b->speed.log.value);
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    return x != y ? (x < y) - (x > y) : (a->subject > b->subject) - (a->subject < b->subject);
}

static int order_by_subject(const void *first, const void *second) {
    const change *a = first, *b = second;
    return a->subject != b->subject ? (a->subject > b->subject ? 1 : -1) : order_by_gravity(a, b);
}

change_list list_changes(const survey *s) {
    change_list list = {allocate(s->runs.count, sizeof(run_changes)), 0};
    for (const named_run *run = s->runs.runs + 1; run < s->runs.runs + s->runs.count; run++) {
        run_changes c = {run, run, NULL, 0};
        for (const subject *w = s->subjects; w < s->subjects + s->subject_count; w++)
            if (w->findings[w->count - 1].run < c.old && finding_in(w, run))
                c.old = w->findings[w->count - 1].run;
        if (c.old == run)
            continue;
        add_pairs(&c, s, false);
        add_pairs(&c, s, true);
        add_winners(&c, s);
        if (c.count)
            qsort(c.changes, c.count, sizeof *c.changes, order_by_subject);
        list.runs[list.count++] = c;
    }
    return list;
}

void change_list_free(change_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->runs[i].changes);
    free(list->runs);
}

/* A workload's changes, and the one that stands for them. */
typedef struct {
    change shown; /* first, so that order_by_gravity() can sort these */
    size_t counts[CHANGE_KINDS];
} workload_change;

/* That is the gravest, with two exceptions. Configurations that the new run lacks count only if it
 * has none to compare. And without a clear change, it is the middle one of the commoner verdict. */
static workload_change sum_up(const change *first, const change *end) {
    workload_change w = {*first, {0}};
    for (const change *c = first; c < end && c->subject == first->subject; c++)
        w.counts[c->kind]++;
    const change *shown = first;
    size_t same = w.counts[CHANGE_SAME], unclear = w.counts[CHANGE_UNCLEAR];
    if (shown->kind == CHANGE_MISSING && w.counts[CHANGE_FASTER] + same + unclear)
        shown += w.counts[CHANGE_MISSING];
    if (shown->kind == CHANGE_SAME || shown->kind == CHANGE_UNCLEAR)
        shown += same >= unclear ? same / 2 : same + unclear / 2;
    w.shown = *shown;
    return w;
}

static const char *counts_text(const size_t *counts) {
    const char *text = "";
    for (int kind = 0; kind < CHANGE_KINDS; kind++)
        if (counts[kind])
            text = join_texts(text, ", ", textf("%zu %s", counts[kind], kind_names[kind]));
    return text;
}

static const char *configuration_text(const change *c) {
    field_set apart =
        c->old && c->new ? fields_apart(c->old, c->new, fields_with(ROLE_CONFIGURATION)) : 0;
    field_set choices =
        c->subject->findings->choices |
        (apart & ~(FIELD(policy) | FIELD(tile) | FIELD(cores) | FIELD(buffers) | FIELD(threads)));
    const char *text = keep_text(describe_tiling(c->new ? c->new : c->old, choices));
    if (apart)
        return textf("The winners: %s; before, %s", text,
                     keep_text(describe_tiling(c->old, choices)));
    return c->new && !is_ok(c->new) ? join_texts(text, ": ", c->new->reason) : text;
}

static const char *speed_text(const change *c) {
    return c->speed.ratio > 0 ? ratio_text(c->speed.ratio) : "";
}

static void put_headlines(document *d, const workload_change *rows, size_t count) {
    static const struct {
        change_kind kind;
        const char *tone, *what;
    } headlines[] = {
        {CHANGE_WRONG, "alarm", "gave a wrong result"},
        {CHANGE_SLOWER, "alarm", "became slower"},
        {CHANGE_INFEASIBLE, "alarm", "lost a feasible tiling"},
        {CHANGE_MISSING, "caution", "went missing"},
        {CHANGE_FASTER, "good", "became faster"},
    };
    size_t workloads[CHANGE_KINDS] = {0}, missing = 0;
    double most[CHANGE_KINDS] = {0};
    for (const workload_change *w = rows; w < rows + count; w++) {
        workloads[w->shown.kind]++;
        most[w->shown.kind] = fmax(most[w->shown.kind], fabs(w->shown.speed.log.value));
        missing += w->shown.kind == CHANGE_MISSING ? 0 : w->counts[CHANGE_MISSING];
    }
    put(d, "notices");
    for (size_t i = 0; i < COUNT_OF(headlines); i++) {
        change_kind kind = headlines[i].kind;
        if (workloads[kind])
            put(d, "notice", headlines[i].tone,
                textf("%zu of %s %s%s.", workloads[kind], count_text(count, "workload"),
                      headlines[i].what,
                      most[kind] > 0 ? textf(", by up to %s", ratio_text(exp(most[kind]))) : ""),
                "");
    }
    if (missing)
        put(d, "notice", "caution",
            textf("Shared workloads lack %s in the new run.", count_text(missing, "point")), "");
    size_t same = workloads[CHANGE_SAME], unclear = workloads[CHANGE_UNCLEAR];
    if (same + unclear)
        put(d, "notice", "",
            textf("No clear change in %zu of %s.", same + unclear, count_text(count, "workload")),
            unclear ? textf("Too noisy to tell: %zu.", unclear) : "");
    put(d, "/notices");
}

static void put_rows(document *d, const workload_change *rows, size_t count, bool estimated) {
    size_t shown = 0;
    for (const workload_change *w = rows; w < rows + count; w++) {
        const change *c = &w->shown;
        if (c->subject->point->estimated != estimated)
            continue;
        if (!shown++)
            put_table(d, "lvrrtt", "Workload", "Verdict", estimated ? "Estimated speed" : "Speed",
                      "Interval", "In this configuration", "All configurations");
        put_row(d, page_of(c->subject), c->subject->name, kind_names[c->kind], speed_text(c),
                interval_text(&c->speed), c->new ? configuration_text(c) : "",
                counts_text(w->counts));
    }
    if (shown)
        put(d, "/table");
}

static void put_change_figure(report *r, const run_changes *c, const workload_change *rows,
                              size_t count) {
    plot p = {PLOT_RANKING,
              "What changed",
              textf("%s against %s", c->new->name, c->old->name),
              "new speed over old",
              .estimated = rows->shown.subject->point->estimated,
              .relative = true,
              .ranges = true};
    for (const workload_change *w = rows; w < rows + count && p.series_count < MAX_PLOT_ROWS; w++) {
        const speedup *s = &w->shown.speed;
        if (s->ratio > 0 && w->shown.subject->point->estimated == p.estimated)
            add_ranking_row(&p, w->shown.subject->name, s->ratio < 1 ? STYLE_BAD : STYLE_GOOD,
                            s->ratio,
                            *interval_text(s) ? s->range : (interval){s->ratio, s->ratio});
    }
    put_figure(r->folder, &r->page, &p, textf("changes.%zu", c->new - r->survey->runs.runs),
               "The largest clear changes.");
}

static void put_run_changes(report *r, const run_changes *c) {
    document *d = &r->page;
    autofree workload_change *rows = allocate(c->count, sizeof *rows);
    size_t count = 0, changed = 0;
    for (size_t i = 0; i < c->count; i++) {
        if (!i || c->changes[i].subject != c->changes[i - 1].subject) {
            rows[count] = sum_up(&c->changes[i], c->changes + c->count);
            changed += rows[count++].shown.kind < CHANGE_SAME;
        }
    }
    qsort(rows, count, sizeof *rows, order_by_gravity);
    put(d, "versus", c->new->name, c->old->name);
    const char *machines = keep_text(run_difference(
        c->old->points.points[0]->origin->json, c->new->points.points[0]->origin->json, "machine"));
    if (*machines && !c->new->points.points[0]->estimated)
        put(d, "fact", "The machines differ:", textf("%s.", machines));
    put(d, "side-by-side");
    put_headlines(d, rows, count);
    if (changed)
        put_change_figure(r, c, rows, changed);
    put(d, "/side-by-side");
    put_rows(d, rows, changed, false);
    put_rows(d, rows, changed, true);
    if (changed < count) {
        put(d, "fold", "The others", count_text(count - changed, "workload"), "");
        put_rows(d, rows + changed, count - changed, false);
        put_rows(d, rows + changed, count - changed, true);
        put(d, "/fold");
    }
}

void put_changes(report *r, const change_list *list) {
    for (size_t i = 0; i < list->count; i++)
        put_run_changes(r, &list->runs[i]);
    put(&r->page, "note",
        "The verdicts are those of 'tilebench compare OLD NEW', which takes out the machine's "
        "drift. "
        "A workload shows the gravest change among the points that both runs have, and its page "
        "lists them all.");
}

static int find_change(const void *w, const void *c) {
    const subject *other = ((const change *)c)->subject;
    return ((const subject *)w > other) - ((const subject *)w < other);
}

void put_workload_changes(report *r, const change_list *list, const subject *w) {
    document *d = &r->page;
    for (const run_changes *run = list->runs; run < list->runs + list->count; run++) {
        const change *c =
            run->count ? bsearch(w, run->changes, run->count, sizeof *c, find_change) : NULL;
        if (!c)
            continue;
        while (c > run->changes && c[-1].subject == w)
            c--;
        const change *end = run->changes + run->count;
        workload_change sum = sum_up(c, end);
        put(d, "fold", textf("%s against %s", run->new->name, run->old->name),
            counts_text(sum.counts), sum.shown.kind < CHANGE_SAME ? "open" : "");
        put_table(d, "nvrr", "Configuration", "Verdict", "Speed", "Interval");
        for (; c < end && c->subject == w; c++)
            put_row(d, configuration_text(c), kind_names[c->kind], speed_text(c),
                    interval_text(&c->speed));
        put(d, "/table");
        put(d, "/fold");
    }
}
