#include "bench/report/changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/compare/comparison.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"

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

static void add_pairs(run_changes *c, const survey *s, bool estimated, bool repeats_most) {
    point kind = {.estimated = estimated};
    autofree point_list old = points_like(c->old->points, &kind, FIELD(estimated));
    autofree point_list new = points_like(c->new->points, &kind, FIELD(estimated));
    changes found = compare_runs(old, new, c->apart);
    for (size_t i = 0; i < found.timed.count; i++)
        add_change(c, s, found.timed.pairs[i]);
    for (size_t i = 0; i < found.changed.count; i++)
        add_change(c, s, found.changed.pairs[i]);
    for (size_t i = 0; repeats_most && i < found.only_old.count; i++)
        if (is_ok(found.only_old.points[i]))
            add_change(c, s, (pair){.baseline = found.only_old.points[i]});
    for (size_t i = 0; i < found.only_new.count; i++)
        if (found.only_new.points[i]->status != STATUS_INFEASIBLE)
            add_change(c, s, (pair){.candidate = found.only_new.points[i]});
    changes_free(&found);
}

static field_set choices_apart(point_list old, point_list new) {
    field_set choices = fields_with(ROLE_CONFIGURATION) & ~rival_fields() & ~FIELD(isa);
    choices &= ~varying_fields(old, choices) & ~varying_fields(new, choices);
    return fields_apart(*old.points, *new.points, choices);
}

static size_t count_shared_points(const run_changes *c) {
    field_set key = (fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION) | FIELD(estimated)) &
                    ~(c->apart | FIELD(isa));
    point_list old = c->old->latest, new = c->new->latest;
    autofree point_list both = {allocate(old.count + new.count, sizeof *both.points),
                                old.count + new.count};
    memcpy(mempcpy(both.points, old.points, old.count * sizeof *old.points), new.points,
           new.count * sizeof *new.points);
    return count_distinct(old, key) + count_distinct(new, key) - count_distinct(both, key);
}

/* Runs are related if they share half of the smaller one's points. Sweeps that only overlap say
 * nothing of a change. And what a run lacks is missing only if it repeats half of the other. */
static bool add_if_related(run_changes *c, const survey *s) {
    c->apart = choices_apart(c->old->latest, c->new->latest);
    size_t shared = count_shared_points(c);
    bool repeats_most = 2 * shared >= c->old->latest.count;
    if (!repeats_most && 2 * shared < c->new->latest.count)
        return false;
    add_pairs(c, s, false, repeats_most);
    add_pairs(c, s, true, repeats_most);
    return true;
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
    const named_run *runs = s->runs.runs;
    for (size_t new = 1; new < s->runs.count; new ++) {
        autofree bool *shares_workload = allocate(s->runs.count, sizeof *shares_workload);
        for (const subject *w = s->subjects; w < s->subjects + s->subject_count; w++)
            for (size_t i = finding_in(w, &runs[new]) ? w->count : 0; i--;)
                shares_workload[w->findings[i].run - runs] = true;
        for (size_t old = 0; old < new; old++) {
            run_changes c = {&runs[old], &runs[new]};
            if (shares_workload[old] && add_if_related(&c, s)) {
                if (c.count)
                    qsort(c.changes, c.count, sizeof *c.changes, order_by_subject);
                list.runs[list.count++] = c;
                break;
            }
        }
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
    const char *text = tiling_text(c->subject->findings, c->new ? c->new : c->old);
    return c->new && !is_ok(c->new) ? join_texts(text, ": ", c->new->reason) : text;
}

static const char *speed_text(const change *c) {
    return c->speed.ratio > 0 ? ratio_text(c->speed.ratio) : "";
}

static void put_headlines(document *d, const workload_change *rows, size_t count, bool is_choice) {
    static const struct {
        change_kind kind;
        const char *tone, *what, *of_a_choice;
    } headlines[] = {
        {CHANGE_WRONG, "alarm", "gave a wrong result"},
        {CHANGE_SLOWER, "alarm", "became slower", "ran slower"},
        {CHANGE_INFEASIBLE, "alarm", "lost a feasible tiling", "had an infeasible tiling"},
        {CHANGE_MISSING, "caution", "went missing"},
        {CHANGE_FASTER, "good", "became faster", "ran faster"},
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
        const char *neutral = is_choice ? headlines[i].of_a_choice : NULL;
        if (workloads[kind])
            put(d, "notice", neutral ? "" : headlines[i].tone,
                textf("%zu of %s %s%s.", workloads[kind], count_text(count, "workload"),
                      neutral ? neutral : headlines[i].what,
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
              c->apart ? "Which is faster" : "What changed",
              textf("%s against %s", c->new->name, c->old->name),
              c->apart ? "speed of the first over the second" : "new speed over old",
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

/* "run.jsonl (direct)". Threads go unsaid where they follow the cores. */
static const char *name_with_choice(const named_run *run, field_set apart) {
    field_set shown = apart & FIELD(cores) ? apart & ~FIELD(threads) : apart;
    const char *choice = keep_text(describe_fields(*run->latest.points, shown));
    return *choice ? textf("%s (%s)", run->name, choice) : run->name;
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
    put(d, c->apart ? "choice-versus" : "versus", name_with_choice(c->new, c->apart),
        name_with_choice(c->old, c->apart));
    const char *machines = keep_text(run_difference(
        c->old->points.points[0]->origin->json, c->new->points.points[0]->origin->json, "machine"));
    if (*machines && !c->new->points.points[0]->estimated)
        put(d, "fact", "The machines differ:", textf("%s.", machines));
    put(d, "side-by-side");
    put_headlines(d, rows, count, c->apart);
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

const char *changes_title(const change_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (!list->runs[i].apart)
            return "Did my change help?";
    return "Which is faster?";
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
