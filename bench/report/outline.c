#include "bench/report/outline.h"

#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/report/figures.h"
#include "bench/report/sections.h"

enum {
    MAX_OPERATORS = 32,
    OPENING_WINNERS = 12,    /* rows of the table at the top */
    DETAILED_WORKLOADS = 18, /* shared among the operators, unless --detail says otherwise */
};

typedef struct {
    folder *folder;
    document *page;
    survey *survey;
    comparison policies;
    grouping operators; /* of the points that are not estimated */
    size_t detail;
} report;

static size_t figures(report *r, point_list points, figure_kind kind, size_t limit) {
    return put_figures(r->folder, r->survey, points, kind, limit);
}

static const point *first_of(const contest *c) {
    return c->points.points[0];
}

static contest_list contests_of(contest_list all, const char *op) {
    while (strcmp(first_of(all.contests)->op, op) != 0) {
        all.contests++;
        all.count--;
    }
    size_t count = 0;
    while (count < all.count && !strcmp(first_of(&all.contests[count])->op, op))
        count++;
    return (contest_list){all.contests, count};
}

static void findings(report *r) {
    put_findings(r->page, r->survey, &r->policies);
}

static void winners(report *r) {
    survey *s = r->survey;
    contest_list list = s->contests;
    contest opening[OPENING_WINNERS * 2];
    if (list.count > COUNT_OF(opening) && r->operators.count <= COUNT_OF(opening)) {
        size_t count = 0, each = OPENING_WINNERS / r->operators.count / s->runs.count;
        for (size_t i = 0; i < r->operators.count; i++) {
            point_list op = r->operators.groups[i];
            grouping chosen = choose_subjects(op, FIGURE_POLICIES, each ? each : 1);
            contest_list own = contests_of(list, op.points[0]->op);
            for (const contest *c = own.contests; c < own.contests + own.count; c++)
                for (size_t j = 0; j < chosen.count && count < COUNT_OF(opening); j++)
                    if (!point_order(first_of(c), chosen.groups[j].points[0], subject_fields()))
                        opening[count++] = *c;
            grouping_free(&chosen);
        }
        list = count ? (contest_list){opening, count} : list;
    }
    put_winners(r->page, s, list);
    put(r->page, "note",
        say(s,
            "%sThe margin is over the runner-up. A tie counts the other configurations that are "
            "not clearly slower.",
            list.count < s->contests.count ? say(s,
                                                 "%zu of %zu winners, spread over each operator's "
                                                 "sizes; the rest are under Operators. ",
                                                 list.count, s->contests.count)
                                           : ""));
}

static void policies(report *r) {
    survey *s = r->survey;
    bool overview = s->contests.count > s->runs.count && s->policies.count > 1;
    put(r->page, "figures");
    if (overview)
        put_overview_figure(r->folder, s);
    figures(r, s->measured, FIGURE_POLICIES, overview ? 1 : 2);
    put(r->page, "/figures");
    put_policy_table(r->page, s, &r->policies);
}

/* One example of each kind of figure; for those that the run cannot fill, the option that would. */
static void examples(report *r, figure_kind left, const char *left_needs, figure_kind right,
                     const char *right_needs) {
    char *missing = NULL;
    put(r->page, "figures");
    if (!figures(r, r->survey->measured, left, left == right ? 2 : 1))
        append_text(&missing, "", "%s", left_needs);
    if (left != right && !figures(r, r->survey->measured, right, 1))
        append_text(&missing, " ", "%s", right_needs);
    if (left == FIGURE_CORES)
        figures(r, r->survey->measured, FIGURE_THREADS, 1);
    put(r->page, "/figures");
    if (missing)
        put(r->page, "note", adopt(r->survey, missing));
}

static void tile_and_size(report *r) {
    examples(r, FIGURE_TILE, "A plot against tile needs several feasible values of --tile.",
             FIGURE_SIZE, "A plot against size needs several feasible values of --shape.");
}

static void cores(report *r) {
    examples(r, FIGURE_CORES, "A plot of scaling needs several feasible values of --cores.",
             FIGURE_HEAT_MAP, "A heat map needs several values of both --tile and --cores.");
}

static void dtypes(report *r) {
    examples(r, FIGURE_DTYPES, "A plot of dtypes needs several values of --dtype.", FIGURE_DTYPES,
             NULL);
}

static void workload_in_detail(report *r, point_list workload) {
    survey *s = r->survey;
    const point *best = best_point(workload);
    put(r->page, "fold", say_workload(s, best),
        say(s, "%s GB/s with %s", say_gbps(s, best->gbps), say_choices(s, best)));
    put_standings(r->page, s, workload);
    put(r->page, "figures");
    for (figure_kind kind = 0; kind < FIGURE_SIZE; kind++)
        figures(r, workload, kind, 1);
    put(r->page, "/figures");
    put(r->page, "/fold");
}

static void operator_in_detail(report *r, point_list op) {
    survey *s = r->survey;
    contest_list contests = contests_of(s->contests, op.points[0]->op);
    size_t workloads = count_distinct(op, subject_fields());
    put(r->page, "fold", op.points[0]->op,
        say(s, "%s, %s", counted(s, workloads, "workload"), counted(s, op.count, "point")));
    put_winners(r->page, s, contests);
    if (workloads > 1) {
        put(r->page, "figures");
        figures(r, op, FIGURE_SIZE, (r->detail + 2) / 3);
        figures(r, op, FIGURE_DTYPES, (r->detail + 2) / 3);
        put(r->page, "/figures");
    }
    grouping chosen = choose_subjects(op, FIGURE_POLICIES, r->detail);
    if (chosen.count == r->detail && chosen.count < workloads)
        put(r->page, "note",
            say(s,
                "Plots of %zu of these workloads follow; 'tilebench report --detail N' draws more.",
                chosen.count));
    for (size_t i = 0; i < chosen.count; i++)
        workload_in_detail(r, chosen.groups[i]);
    grouping_free(&chosen);
    put(r->page, "/fold");
}

static void operators(report *r) {
    for (size_t i = 0; i < r->operators.count && i < MAX_OPERATORS; i++)
        operator_in_detail(r, r->operators.groups[i]);
    if (r->operators.count > MAX_OPERATORS)
        put(r->page, "note",
            say(r->survey, "The first %d of %zu operators.", MAX_OPERATORS, r->operators.count));
}

static void estimates(report *r) {
    enum { EXAMPLES = 4 };
    survey *s = r->survey;
    put(r->page, "paragraph",
        "Nothing in this section was executed. The cost model was never run against hardware: "
        "trust "
        "it for totals on large tensors, and not for close rankings. Close estimates are a tie.");
    put(r->page, "figures");
    if (!figures(r, s->estimated, FIGURE_CORES,
                 r->detail > EXAMPLES ? r->detail / 3 * 2 : EXAMPLES))
        figures(r, s->estimated, FIGURE_POLICIES, 2);
    figures(r, s->estimated, FIGURE_TILE, 1);
    figures(r, s->estimated, FIGURE_SIZE, 1);
    put(r->page, "/figures");
    bool folded = s->estimates.count > OPENING_WINNERS;
    if (folded)
        put(r->page, "fold", "Best estimates", counted(s, s->estimates.count, "workload"));
    put_winners(r->page, s, s->estimates);
    if (folded)
        put(r->page, "/fold");
}

static void failures(report *r) {
    put_wrong_points(r->page, r->survey);
    put_infeasible_points(r->page, r->survey);
}

static void method(report *r) {
    put_machine_and_method(r->page, r->survey);
}

enum { ALWAYS, IF_TIMED, IF_ESTIMATED };

static const struct {
    const char *id, *title;
    int when;
    void (*write)(report *r);
} sections[] = {
    {"findings", "Findings", ALWAYS, findings},
    {"winners", "Winners", IF_TIMED, winners},
    {"policies", "Policies", IF_TIMED, policies},
    {"tile", "Tile and size", IF_TIMED, tile_and_size},
    {"cores", "Cores", IF_TIMED, cores},
    {"dtypes", "Dtypes", IF_TIMED, dtypes},
    {"operators", "Operators", IF_TIMED, operators},
    {"estimates", "Estimates for the NPU", IF_ESTIMATED, estimates},
    {"failures", "Wrong and infeasible points", ALWAYS, failures},
    {"method", "Machine and method", ALWAYS, method},
};

static const char *title_of(survey *s) {
    enum { NAMED_RUNS = 3 };
    char *title = NULL;
    for (size_t i = 0; i < s->runs.count && i < NAMED_RUNS; i++)
        append_text(&title, ", ", "%s", s->runs.groups[i].points[0]->host);
    if (s->runs.count > NAMED_RUNS)
        append_text(&title, " ", "and %zu more", s->runs.count - NAMED_RUNS);
    return adopt(s, title);
}

void put_report(folder *f, survey *s, int detail) {
    report r = {f,
                &f->page,
                s,
                compare_within(s->measured, &point_fields[FIELD_policy], NULL),
                group_points(s->measured, FIELD(op)),
                detail};
    if (detail == DETAIL_AUTO)
        r.detail = r.operators.count > 1 ? 1 + (DETAILED_WORKLOADS - 1) / r.operators.count
                                         : DETAILED_WORKLOADS;
    const bool applies[] = {[ALWAYS] = true,
                            [IF_TIMED] = count_status(s->measured, STATUS_OK),
                            [IF_ESTIMATED] = count_status(s->estimated, STATUS_OK)};

    put(r.page, "page", title_of(s), PAGE_SIGNATURE " " TB_VERSION);
    put_stylesheet(r.page);
    put(r.page, "title", title_of(s), say_provenance(s));
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (applies[sections[i].when])
            put(r.page, "link", sections[i].id, sections[i].title);
    put(r.page, "body");
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (applies[sections[i].when]) {
            put(r.page, "section", sections[i].id, sections[i].title);
            sections[i].write(&r);
        }
    }
    put(r.page, "/page");
    comparison_free(&r.policies);
    grouping_free(&r.operators);
}
