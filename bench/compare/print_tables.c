#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/compare/print.h"
#include "bench/results/describe.h"

enum { MAX_ROWS = 20 };

char *describe_setting(const point *p, field_set setting) {
    char *text = describe_workload(p);
    autofree char *rest =
        describe_fields(p, setting & fields_with(ROLE_CONFIGURATION | ROLE_ORIGIN));
    if (*rest)
        append_text(&text, ", ", "%s", rest);
    return text;
}

static bool differs(const pair *p) {
    return p->speedup.verdict == VERDICT_FASTER || p->speedup.verdict == VERDICT_SLOWER;
}

/* Clear differences first, and of those the largest. */
static int order_gaps(const void *first, const void *second) {
    const pair *a = first, *b = second;
    double x = fabs(a->speedup.log.value), y = fabs(b->speedup.log.value);
    return differs(a) != differs(b) ? differs(b) - differs(a) : (x < y) - (x > y);
}

/* Between runs, no slowdown may be hidden behind gains. */
static int order_slower_first(const void *first, const void *second) {
    const pair *a = first, *b = second;
    int order = (b->speedup.verdict == VERDICT_SLOWER) - (a->speedup.verdict == VERDICT_SLOWER);
    return order ? order : order_gaps(a, b);
}

/* The caller frees the pairs. */
static pair_list rows_to_show(pair_list list, bool all, int (*order)(const void *, const void *)) {
    size_t size = sizeof *list.pairs;
    list.pairs = memcpy(allocate(list.count, size), list.pairs, list.count * size);
    if (!all && list.count > MAX_ROWS) {
        qsort(list.pairs, list.count, size, order);
        list.count = MAX_ROWS;
    }
    return list;
}

static void print_rest(size_t shown, size_t count) {
    if (shown < count)
        printf("... and %zu more; --all lists them\n", count - shown);
}

static quantity show_figure(const point *p) {
    quantity shown = show_seconds(seconds_of(p));
    if (!p->estimated)
        snprintf(shown.text, sizeof shown.text, p->gbps < 10 ? "%.2f" : "%.1f", p->gbps);
    return shown;
}

static quantity show_range(const speedup *s) {
    quantity shown = {"-"};
    if (s->basis != BASIS_ESTIMATED && s->range.high < 1e6)
        snprintf(shown.text, sizeof shown.text, "%.2f..%.2f", s->range.low, s->range.high);
    return shown;
}

static const char *unit_of(const pair *p) {
    return p->candidate->estimated ? "estimate" : "GB/s";
}

/* What else a reader should know of a pair. The caller frees it. */
static char *notes_on(const pair *p, basis usual) {
    char *notes = differs(p) ? explain_gap(p) : format_text("%s", "");
    point both = {.flags = p->baseline->flags | p->candidate->flags};
    autofree char *flags = field_text(&point_fields[FIELD_flags], &both);
    if (p->speedup.basis != usual && p->speedup.basis != BASIS_ESTIMATED)
        append_text(&notes, " ", "[%s]", basis_names[p->speedup.basis]);
    if (*flags)
        append_text(&notes, " ", "[%s]", flags);
    return notes;
}

static char *describe_value(const field *by, const point *p) {
    return by->role == ROLE_WORKLOAD ? field_text(by, p) : describe_fields(p, field_bit(by));
}

static void print_pairs(const comparison *c, const view *v, bool all) {
    autofree pair_list rows = rows_to_show(v->list, all, order_gaps);
    field_set tile = v == &c->best ? FIELD(tile) : 0;
    table t = {.align = "llrrrrll"};
    table_row(&t, "workload\tcandidate\t%s\tbaseline\tspeedup\tinterval\tverdict\tcounted [flags]",
              unit_of(rows.pairs));
    for (size_t i = 0; i < rows.count; i++) {
        const pair *p = &rows.pairs[i];
        autofree char *setting = describe_setting(p->baseline, v->setting);
        autofree char *value = describe_value(c->by, p->candidate),
                      *notes = notes_on(p, BASIS_PAIRED);
        autofree char *own = describe_fields(p->candidate, tile),
                      *other = describe_fields(p->baseline, tile);
        if (tile)
            append_text(&value, ", ", "%s vs %s", own, other + strlen("tile "));
        table_row(&t, "%s\t%s\t%s\t%s\t%.2fx\t%s\t%s\t%s", setting, value,
                  show_figure(p->candidate).text, show_figure(p->baseline).text, p->speedup.ratio,
                  show_range(&p->speedup).text, verdict_names[p->speedup.verdict], notes);
    }
    table_print(&t, stdout);
    print_rest(rows.count, v->list.count);
}

static void print_tallies(const comparison *c, const view *v) {
    table t = {.align = "lrrrrr"};
    table_row(&t, "%s\tgeometric mean\twins\tties\tlosses\tunclear", field_label(c->by));
    for (size_t i = 0; i < v->tally_count; i++) {
        const tally *sum = &v->tallies[i];
        autofree char *value = describe_value(c->by, sum->candidate);
        table_row(&t, "%s\t%.2fx\t%zu\t%zu\t%zu\t%zu", value, sum->mean,
                  sum->verdicts[VERDICT_FASTER], sum->verdicts[VERDICT_SAME],
                  sum->verdicts[VERDICT_SLOWER], sum->verdicts[VERDICT_UNCLEAR]);
    }
    table_print(&t, stdout);
    if (v->unpaired)
        printf("Left out, because the baseline is missing, infeasible or wrong: %zu\n",
               v->unpaired);
}

static void print_view(const comparison *c, const view *v, const char *title, bool all) {
    if (!v->list.count)
        return;
    autofree char *baseline = field_text(c->by, c->baseline);
    printf("%s, against %s %s (%s)\n\n", title, field_label(c->by), without_controls(baseline),
           c->baseline->estimated ? "estimated for the NPU" : "measured on the host");
    print_pairs(c, v, all);
    putchar('\n');
    print_tallies(c, v);
    putchar('\n');
}

void print_comparison(const comparison *c, bool all) {
    print_view(c, &c->like, "Like against like", all);
    print_view(c, &c->best, "Each at its own best tile", all);
}

static void print_timed(const changes *c, bool all) {
    autofree pair_list rows = rows_to_show(c->timed, all, order_slower_first);
    table t = {.align = "lrrrrrll"};
    table_row(&t, "point\told %s\tnew %s\traw\tspeedup\tinterval\tverdict\tcounted [flags]",
              unit_of(rows.pairs), unit_of(rows.pairs));
    for (size_t i = 0; i < rows.count; i++) {
        const pair *p = &rows.pairs[i];
        autofree char *setting = describe_setting(p->candidate, c->setting);
        autofree char *notes = notes_on(p, BASIS_CORRECTED);
        table_row(&t, "%s\t%s\t%s\t%.2fx\t%.2fx\t%s\t%s\t%s", setting,
                  show_figure(p->baseline).text, show_figure(p->candidate).text, p->speedup.raw,
                  p->speedup.ratio, show_range(&p->speedup).text, verdict_names[p->speedup.verdict],
                  notes);
    }
    table_print(&t, stdout);
    print_rest(rows.count, c->timed.count);

    tally sum = {0};
    for (size_t i = 0; i < c->timed.count; i++)
        tally_add(&sum, &c->timed.pairs[i]);
    printf("\n%zu faster, %zu same, %zu slower, %zu unclear. ", sum.verdicts[VERDICT_FASTER],
           sum.verdicts[VERDICT_SAME], sum.verdicts[VERDICT_SLOWER], sum.verdicts[VERDICT_UNCLEAR]);
    if (c->repeats > 1)
        printf("Each side is the best of %zu runs or more. ", c->repeats);
    if (sum.candidate->estimated)
        printf("Geometric mean of the estimates: %.2fx.\n\n", sum.mean);
    else
        printf("Geometric mean: %.2fx raw, %.2fx corrected for drift.\n\n", sum.raw_mean, sum.mean);
}

static void print_changed(const changes *c) {
    table t = {.align = "llll"};
    table_row(&t, "Changed status: %zu\told\tnew\treason", c->changed.count);
    for (size_t i = 0; i < c->changed.count; i++) {
        const pair *p = &c->changed.pairs[i];
        autofree char *setting = describe_setting(p->candidate, c->setting);
        table_row(&t, "%s\t%s\t%s\t%s", setting, status_names[p->baseline->status],
                  status_names[p->candidate->status], p->candidate->reason);
    }
    table_print(&t, stdout);
    putchar('\n');
}

static void print_unmatched(const char *run, point_list list, field_set setting, bool all) {
    if (!list.count)
        return;
    size_t shown = all || list.count < MAX_ROWS ? list.count : MAX_ROWS;
    table t = {.align = "ll"};
    table_row(&t, "Unmatched, only in the %s run: %zu", run, list.count);
    for (size_t i = 0; i < shown; i++) {
        autofree char *text = describe_setting(list.points[i], setting);
        table_row(&t, "%s\t%s", text, status_names[list.points[i]->status]);
    }
    table_print(&t, stdout);
    print_rest(shown, list.count);
    putchar('\n');
}

void print_changes(const changes *c, bool all) {
    if (c->timed.count)
        print_timed(c, all);
    if (c->changed.count)
        print_changed(c);
    print_unmatched("old", c->only_old, c->setting, all);
    print_unmatched("new", c->only_new, c->setting, all);
}
