#include "bench/report/survey.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"

static field_set operator_fields(void) {
    return FIELD(op) | FIELD(target) | FIELD(cache) | FIELD(estimated);
}

static int order_subjects(const point *a, const point *b) {
    int order = point_order(a, b, FIELD(estimated));
    order = order ? order : point_order(a, b, operator_fields());
    return order ? order : point_order(a, b, fields_with(ROLE_WORKLOAD));
}

static const point *point_of(const finding *f) {
    return f->ranking.points.points[0];
}

static int order_findings(const void *first, const void *second) {
    const finding *a = first, *b = second;
    int order = order_subjects(point_of(a), point_of(b));
    order = order ? order : (a->run < b->run) - (a->run > b->run);
    return order ? order : point_order(point_of(a), point_of(b), FIELD(host));
}

static void rank_workloads(survey *s) {
    for (const named_run *run = s->runs.runs; run < s->runs.runs + s->runs.count; run++) {
        for (size_t i = 0; i < run->latest.count; i++) {
            const point *p = run->latest.points[i];
            s->counts[p->estimated][p->status]++;
            s->uncompared += p->uncompared && is_ok(p);
        }
        for (size_t i = 0; i < run->rivals.count; i++) {
            ranking r = rank_rivals(run->rivals.groups[i]);
            s->findings = grow(s->findings, s->finding_count, sizeof *s->findings);
            s->findings[s->finding_count++] =
                (finding){run, r, baseline_point(&r, r.best ? r.best : *r.points.points),
                          choices_among(r.points)};
        }
    }
    if (s->findings)
        qsort(s->findings, s->finding_count, sizeof *s->findings, order_findings);
}

static int order_addresses(const void *a, const void *b) {
    return (a > b) - (a < b);
}

static const char *unique_slug(void **taken, const char *name, bool estimated) {
    const char *stem = textf("%s%s", estimated ? "estimated-" : "", slug_text(name)), *slug = stem;
    for (int n = 2; tfind(slug, taken, order_addresses); n++)
        slug = textf("%s--%d", stem, n);
    tsearch(slug, taken, order_addresses);
    return slug;
}

static void list_subjects(survey *s) {
    void *taken = NULL;
    subject *w = NULL;
    operator_summary *op = NULL;
    s->subjects = allocate(s->finding_count, sizeof *w);
    s->operators = allocate(s->finding_count, sizeof *op);
    for (const finding *f = s->findings; f < s->findings + s->finding_count; f++) {
        const point *p = point_of(f);
        if (!w || order_subjects(w->point, p)) {
            bool same_operator = w && !point_order(w->point, p, operator_fields());
            w = &s->subjects[s->subject_count++];
            *w = (subject){p, keep_text(describe_rivals(p)), .findings = f};
            w->slug = unique_slug(&taken, w->name, p->estimated);
            if (!same_operator) {
                op = &s->operators[s->operator_count++];
                op->name = textf("%s%s", p->op, keep_text(describe_conditions(p)));
                op->slug = unique_slug(&taken, op->name, p->estimated);
                op->subjects = w;
            }
            op->count++;
        }
        w->count++;
    }
    tdestroy(taken, keep_pooled);
}

const finding *finding_in(const subject *w, const named_run *run) {
    for (const finding *f = w->findings; f < w->findings + w->count; f++)
        if (f->run == run)
            return f;
    return NULL;
}

/* One run against another, in the workloads that both have. */
typedef struct {
    speedup speed;      /* of its winners; the ratio is 0 if no workload has one in both */
    int fewer_failures; /* of workloads that have a wrong result and no winner */
} contest;

static bool has_failed(const finding *f) {
    return !f->ranking.best && count_status(f->ranking.points, STATUS_WRONG);
}

static contest contest_of(const operator_summary *op, const named_run *run,
                          const named_run *other) {
    contest c = {0};
    size_t count = 0;
    for (const subject *w = op->subjects; w < op->subjects + op->count; w++) {
        const finding *ours = finding_in(w, run), *theirs = finding_in(w, other);
        if (ours && theirs)
            c.fewer_failures += has_failed(theirs) - has_failed(ours);
        if (ours && theirs && ours->ranking.best && theirs->ranking.best)
            add_to_mean(&c.speed, count++,
                        speedup_across(theirs->ranking.best, ours->ranking.best));
    }
    c.speed.verdict = VERDICT_UNCLEAR;
    if (count)
        judge(&c.speed, RISK);
    return c;
}

static void choose_run(operator_summary *op, const run_list *list) {
    autofree bool *has_op = allocate(list->count, sizeof *has_op);
    for (const subject *w = op->subjects; w < op->subjects + op->count; w++)
        for (size_t i = 0; i < w->count; i++)
            has_op[w->findings[i].run - list->runs] = true;
    for (size_t i = list->count; i--;) {
        contest c = has_op[i] && op->best_run ? contest_of(op, &list->runs[i], op->best_run)
                                              : (contest){.fewer_failures = has_op[i] ? 1 : -1};
        if (c.fewer_failures ? c.fewer_failures > 0 : c.speed.verdict == VERDICT_FASTER)
            op->best_run = &list->runs[i];
    }
    for (size_t i = 0; i < list->count; i++) {
        if (!has_op[i] || &list->runs[i] == op->best_run)
            continue;
        speedup lead = contest_of(op, op->best_run, &list->runs[i]).speed;
        if (lead.ratio > 0 && (!op->runner_up || lead.ratio < op->lead.ratio)) {
            op->runner_up = &list->runs[i];
            op->lead = lead;
        }
    }
}

static void put_run_first(survey *s, const subject *w, const named_run *run) {
    finding *findings = &s->findings[w->findings - s->findings];
    const finding *chosen = finding_in(w, run);
    if (chosen) {
        finding moved = *chosen;
        memmove(findings + 1, findings, (chosen - findings) * sizeof moved);
        *findings = moved;
    }
}

survey survey_of(results r, int file_count, size_t detail) {
    survey s = {.results = r};
    s.runs = list_runs(&s.results, file_count);
    autofree point_list all = list_points(s.results.points, s.results.point_count);
    s.policies = group_points(all, FIELD(policy));
    rank_workloads(&s);
    list_subjects(&s);
    for (operator_summary *op = s.operators; op < s.operators + s.operator_count; op++) {
        autofree const ranking **rankings = allocate(op->count, sizeof *rankings);
        subject *subjects = &s.subjects[op->subjects - s.subjects];
        choose_run(op, &s.runs);
        for (size_t i = 0; i < op->count; i++) {
            put_run_first(&s, &subjects[i], op->best_run);
            rankings[i] = &subjects[i].findings->ranking;
            subjects[i].plotted = (i + 1) * detail / op->count > i * detail / op->count;
        }
        op->advice = advise(rankings, op->count);
    }
    return s;
}

void survey_free(survey *s) {
    for (size_t i = 0; i < s->operator_count; i++)
        advice_free(&s->operators[i].advice);
    for (size_t i = 0; i < s->finding_count; i++)
        free(s->findings[i].ranking.standings);
    free(s->operators);
    free(s->subjects);
    free(s->findings);
    grouping_free(&s->policies);
    run_list_free(&s->runs);
    results_free(&s->results);
}

static int find_subject(const void *p, const void *w) {
    return order_subjects(p, ((const subject *)w)->point);
}

const subject *subject_of(const survey *s, const point *p) {
    return bsearch(p, s->subjects, s->subject_count, sizeof *s->subjects, find_subject);
}

const char *page_of(const subject *w) {
    return textf("workloads/%s", w->slug);
}

const char *choice_text(const point *p, field_set fields) {
    const char *text = keep_text(describe_fields(p, fields & ~FIELD(policy))), *spaced = "";
    for (size_t length; *text; text += length + strspn(text + length, ", ")) {
        length = strcspn(text, ",");
        spaced = join_texts(spaced, ", ", textf("%.*s", (int)length, text));
    }
    if (tiles_itself(p))
        return *spaced ? spaced : "as it is";
    return join_texts(p->policy, ", ", spaced);
}

const char *candidate_name(const candidate *c) {
    return choice_text(c->worst, contender_fields(c->worst));
}

const char *baseline_name(const point *p) {
    return tiles_itself(p) ? "the source as it is" : "the tutorial's tiling";
}

const char *tiling_text(const finding *f, const point *p) {
    return keep_text(describe_tiling(p, f->choices));
}
