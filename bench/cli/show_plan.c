#include "bench/cli/show_plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/cli/cli.h"
#include "bench/cli/show_ascendc.h"
#include "bench/cli/show_matmul.h"
#include "tiling/cost.h"
#include "tiling/rows/rows.h"
#include "tiling/timing.h"

enum { BAR_WIDTH = 24 };

static const struct {
    const char *fault, *hint;
} hints[] = {
    {"gap", "a division that rounds down loses its remainder; give the tail to a core"},
    {"overlap", "when lengths are rounded up, the starts must move by the rounded length too"},
    {"out-of-bounds", "clip each length to what is left of the tensor, and compute in 64 bits"},
    {"no-progress", "a tile that is rounded down can reach 0; keep at least one block"},
    {"unaligned", "deal out whole blocks of the narrowest operand; only the last may be short"},
    {"ub-overflow", "the UB holds every buffer of every queue, and the temporaries"},
    {"l1-overflow", "L1 holds several blocks of A and of B, each padded to whole fractals"},
    {"l0a-overflow", "shorten the block's M or K, or use one buffer"},
    {"l0b-overflow", "shorten the block's N or K, or use one buffer"},
    {"l0c-overflow", "a sum takes 4 bytes in every dtype; shorten the block's M or N"},
    {"cut-row", "give each tile whole rows, or give the operator scan, join and finish"},
    {"too-many-buffers", "use fewer buffers in each queue"},
    {"too-many-cores", "a share that is rounded down leaves work for one core more"},
    {"crash", "run the plan command in gdb, which stops at the line"},
    {"impure", "keep no state between calls, and use no clock or random number"},
    {"hang", "look for a loop that advances by 0, or one that visits every tile"},
};

/* A line that may hold text from a file or a plug-in, which must not control the terminal. */
static void show_line(char *line) {
    puts(without_controls(line));
    free(line);
}

static char *describe_call(const workload *w, const configuration *c) {
    autofree char *dtype = axis_text(AXIS_DTYPE, w, NULL), *shape = axis_text(AXIS_SHAPE, w, NULL);
    char *text = format_text("%s %s %s", w->op->name, dtype, shape);
    if (w->layout != LAYOUT_CONTIGUOUS)
        append_text(&text, " ", "%s", axis_word_of(AXIS_LAYOUT, w));
    if (w->inputs)
        append_text(&text, " ", "(%d inputs, dim %d)", w->inputs, w->dim);
    else if (axis_applies(AXIS_DIM, w))
        append_text(&text, " ", "(dim %d)", w->dim);
    if (w->out_dtypes.count)
        append_text(&text, " ", "to %s", tb_dtype_name(*w->out_dtypes.each));
    append_text(&text, " ", "on %s", c->job.tiling.target->name);
    if (c->ub)
        append_text(&text, " ", "with a UB of %s", show_bytes(c->ub).text);
    return text;
}

void show_heading(const trial *t) {
    const tb_tiling *tiling = &t->configuration.job.tiling;
    char *text = describe_call(&t->workload, &t->configuration);
    if (tiling->policy) {
        axis_id axis = t->configuration.for_matmul ? AXIS_BLOCK : AXIS_TILE;
        autofree char *tile = axis_text(axis, NULL, &t->configuration);
        append_text(&text, ": ", "policy %s, %s %s", tiling->policy->name, axis_name(axis), tile);
    }
    if (tiling->cores)
        append_text(&text, ", ", "%d core%s", tiling->cores, plural(tiling->cores));
    if (tiling->split)
        append_text(&text, ", ", "split %d", tiling->split);
    append_text(&text, ", ", "%d buffer%s", tiling->buffers, plural(tiling->buffers));
    show_line(text);
}

void show_problems(const trial *t) {
    if (t->verdict == TRIAL_INFEASIBLE)
        show_line(format_text("infeasible: %s", t->why_not.message));
    for (const tb_fault *fault = t->faults; fault < t->faults + t->fault_count; fault++) {
        show_line(format_text("error[%s]: %s", fault->name, fault->detail.message));
        for (size_t i = 0; i < COUNT_OF(hints); i++)
            if (!strcmp(hints[i].fault, fault->name))
                printf("  hint: %s\n", hints[i].hint);
    }
}

void show_command(const trial *t) {
    autofree char *flags = axes_flags(&t->workload, &t->configuration);
    printf("  see it: tilebench plan %s%s\n", flags, plugin_flags());
}

/* Faulty plans hold any numbers, so starts are subtracted without a sign. */
static uint64_t distance_to_next(const tb_share *share) {
    return (uint64_t)share[1].start - (uint64_t)share->start;
}

/* The last of the cores from `first` on that do the same, at even distances. */
static int last_alike(const tb_plan *plan, int first) {
    const tb_share *a = &plan->shares[first];
    int last = first;
    for (const tb_share *b = a + 1; last + 1 < plan->cores; b++, last++)
        if (b->length != a->length || b->tile != a->tile || b->step != a->step ||
            distance_to_next(b - 1) != distance_to_next(a))
            break;
    return last;
}

/* Each share belongs to `each` cores in a row. */
static void add_share_row(table *rows, const tb_share *s, int first, int last, int each,
                          int64_t longest) {
    autofree char *cores = format_text("%d", first * each),
                  *starts = format_text("%" PRId64, s->start);
    if (last > first || each > 1)
        append_text(&cores, "-", "%d", (last + 1) * each - 1);
    if (last > first)
        append_text(&starts, ", ", "%" PRId64 "%s", s[1].start, last > first + 1 ? ", ..." : "");
    bool tiled = s->length > 0 && s->tile > 0;
    int64_t tiles = tiled ? tb_ceil_div(s->length, s->tile) : 0;
    char bar[BAR_WIDTH + 1] = "";
    if (s->length > 0)
        memset(bar, '#', tb_max((int64_t)(BAR_WIDTH * ((double)s->length / (double)longest)), 1));
    table_row(rows, "  %s\t%s\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%s",
              cores, starts, s->length, s->tile, s->step, tiles,
              tiled ? s->length - (tiles - 1) * s->tile : 0, bar);
}

static void show_share_table(const tb_plan *plan, const char *title, const char *owners, int each) {
    int64_t longest = 1;
    for (int core = 0; core < plan->cores; core++)
        longest = tb_max(longest, plan->shares[core].length);
    printf("\n%s%s\n", title,
           plan->dynamic ? " (nominal: cores take the next tile from a shared counter)" : "");
    table rows = {.align = "llrrrrrl"};
    table_row(&rows, "  %s\tstart\tlength\ttile\tstep\ttiles\tlast tile", owners);
    for (int first = 0, last; first < plan->cores; first = last + 1) {
        last = last_alike(plan, first);
        add_share_row(&rows, &plan->shares[first], first, last, each, longest);
    }
    table_print(&rows, stdout);
}

/* Whether groups of `split` cores in a row have the same rows, and divide the columns alike. */
static bool is_product(const tb_plan *plan, int split) {
    bool product = plan->cores % split == 0;
    for (int core = 0; product && core < plan->cores; core++)
        product = tb_same_share(&plan->shares[core], &plan->shares[core - core % split]) &&
                  tb_same_share(&plan->columns[core], &plan->columns[core % split]);
    return product;
}

static void show_shares(const tb_plan *plan) {
    if (!plan->columns) {
        show_share_table(plan, "Shares, in elements", "cores", 1);
        return;
    }
    int split = tb_plan_split(plan);
    bool product = is_product(plan, split);
    int each = product ? split : 1;
    tb_plan rows = {plan->cores / each, allocate(plan->cores, sizeof(tb_share)),
                    .dynamic = plan->dynamic};
    for (int group = 0; group < rows.cores; group++)
        rows.shares[group] = plan->shares[group * each];
    show_share_table(&rows, "Shares of the rows", "cores", each);
    show_share_table(&(tb_plan){product ? split : plan->cores, .shares = plan->columns},
                     "Shares of each row, in elements", product ? "parts" : "cores", 1);
    free(rows.shares);
}

static void show_regime(const tb_counts *n, const tb_plan *plan, const tb_footprint *footprint) {
    if (n->split > 1)
        printf("  rows     split: %d cores share a row, and a second phase joins their parts",
               n->split);
    else if (tb_cuts_rows(footprint, plan->columns))
        printf("  rows     longer than a tile");
    else
        printf("  rows     whole, up to %" PRId64 " in a tile", tb_plan_tile(plan));
    printf("; %d pass%s\n", n->passes, n->passes > 1 ? "es" : "");
    int64_t bytes = footprint->bytes_read + footprint->bytes_written;
    printf("  moved    %s, which is %s more than each byte once\n", show_bytes(n->moved_bytes).text,
           show_bytes(n->moved_bytes - bytes).text);
}

static void show_counts(const tb_counts *n, const tb_target *target) {
    puts("\nCounted from the plan");
    printf("  cores    %d used, %d idle; imbalance %.1f%%\n", n->cores_used, n->cores_idle,
           100 * n->imbalance);
    printf("  tiles    %" PRId64 " of up to %s\n", n->tiles, show_bytes(n->tile_bytes).text);
    printf("  UB       %s of %s (%.1f%%)\n", show_bytes(n->ub_bytes).text,
           show_bytes(target->ub_bytes).text, 100 * n->ub_use);
    printf("  copies   %" PRId64 " of %s on average, with %s of padding\n", n->copies,
           show_bytes(n->copy_bytes).text, show_bytes(n->padding_bytes).text);
}

static const char *trust_in(const tb_estimate *e, const tb_target *target) {
    if (e->cube_us > 0)
        return e->calibrated ? "calibrated on published timings" : "uncalibrated";
    return tb_calibration_text(target->timing);
}

static void show_estimate(const tb_estimate *e, const tb_target *target) {
    printf("\nEstimated by the cost model, not measured (%s)\n", trust_in(e, target));
    printf("  total         %s cold, %s after a flush, or %s warm in the L2\n",
           show_us(e->total_us).text, show_us(e->flushed_us).text, show_us(e->warm_us).text);
    printf("  launch        %s\n", show_us(e->launch_us).text);
    printf("  memory        %s\n", show_us(e->memory_us).text);
    printf("  slowest core  %s, overlapping copy in %s, ", show_us(e->core_us).text,
           show_us(e->copy_in_us).text);
    if (e->cube_us > 0)
        printf("load %s, Cube %s", show_us(e->load_us).text, show_us(e->cube_us).text);
    else
        printf("vector %s", show_us(e->vector_us).text);
    printf(" and copy out %s\n", show_us(e->copy_out_us).text);
    printf("  bottleneck    %s\n", e->bottleneck);
}

void show_plan(const trial *t) {
    const tb_tiling *tiling = &t->configuration.job.tiling;
    if (t->tiling) {
        if (show_ascendc_plan(t) && tiling->target->timing)
            show_estimate(&t->estimate, tiling->target);
        return;
    }
    show_heading(t);
    bool matmul = tb_is_matmul(&t->footprint);
    if (t->plan.cores && !matmul)
        show_shares(&t->plan);
    if (t->verdict != TRIAL_SOUND) {
        putchar('\n');
        show_problems(t);
        return;
    }
    tb_counts counts = trial_counts(t);
    if (matmul)
        show_matmul_plan(t, &counts);
    else
        show_counts(&counts, tiling->target);
    if (t->plan.columns && !matmul)
        show_regime(&counts, &t->plan, &t->footprint);
    if (tiling->target->timing) {
        tb_estimate estimate = trial_estimate(t);
        show_estimate(&estimate, tiling->target);
        if (t->footprint.gathers)
            puts(
                "  The model takes strided and broadcast operands for contiguous, and may be low.");
    }
}

static const char *counted_headings(const trial *t) {
    if (is_matmul(&t->workload))
        return "used\tits block\tgrid\torder\timbalance\tsplit\tmoved";
    return t->footprint.rows.columns
               ? "used\tlongest tile\timbalance\tUB\tcopies\tsplit\tpasses\tmoved"
               : "used\tlongest tile\timbalance\tUB\tcopies";
}

static int counted_columns(const trial *t) {
    int columns = 1;
    for (const char *c = counted_headings(t); *c; c++)
        columns += *c == '\t';
    return columns;
}

static char *counted_cells(const trial *t) {
    tb_counts n = trial_counts(t);
    if (is_matmul(&t->workload))
        return matmul_cells(t, &n);
    char *cells =
        format_text("%d\t%s\t%.1f%%\t%.0f%%\t%" PRId64, n.cores_used, show_bytes(n.tile_bytes).text,
                    100 * n.imbalance, 100 * n.ub_use, n.copies);
    if (t->plan.columns)
        append_text(&cells, "\t", "%d\t%d\t%s", n.split, n.passes, show_bytes(n.moved_bytes).text);
    return cells;
}

/* The cells after the request's. `trust` is set where there is an estimate. */
static char *outcome_cells(const trial *t, const char **trust) {
    const tb_tiling *tiling = &t->configuration.job.tiling;
    char blank[16] = "";
    memset(blank, '\t', counted_columns(t) + 2);
    if (t->verdict == TRIAL_INFEASIBLE)
        return format_text("%sinfeasible: %s", blank, t->why_not.message);
    if (t->verdict == TRIAL_FAULTY)
        return format_text("%serror[%s]: %s", blank, t->faults[0].name,
                           t->faults[0].detail.message);
    char *cells = counted_cells(t);
    if (tiling->target->timing) {
        tb_estimate e = trial_estimate(t);
        append_text(&cells, "\t", "%s\t%s\t%s", show_us(e.total_us).text, show_us(e.warm_us).text,
                    e.bottleneck);
        *trust = trust_in(&e, tiling->target);
    }
    return cells;
}

bool show_plan_table(trial *t, const configuration *configurations, size_t count) {
    if (t->tiling)
        return show_ascendc_table(t, configurations, count);
    bool faulty = false;
    for (const configuration *c = configurations, *end = c + count; c < end;) {
        const tb_target *target = c->job.tiling.target;
        const char *trust = NULL;
        show_line(describe_call(&t->workload, c));
        axis_id tile_axis = is_matmul(&t->workload) ? AXIS_BLOCK : AXIS_TILE;
        autofree char *align = format_text("l%.*sl", counted_columns(t) + 5, "rrrrrrrrrrrrrrrr");
        table rows = {.align = align};
        table_row(&rows, "  policy\t%s\tcores\tbuffers\t%s%s", axis_name(tile_axis),
                  counted_headings(t), target->timing ? "\testimate\tif warm\tbottleneck" : "");
        for (; c < end && c->job.tiling.target == target; c++) {
            faulty |= trial_plan(t, c) == TRIAL_FAULTY;
            require_ability(t);
            autofree char *tile = axis_text(tile_axis, NULL, c),
                          *outcome = outcome_cells(t, &trust);
            table_row(&rows, "  %s\t%s\t%d\t%d\t%s", c->job.tiling.policy->name, tile,
                      c->job.tiling.cores, c->job.tiling.buffers, outcome);
        }
        table_print(&rows, stdout);
        if (trust)
            printf("  Estimates are the cost model's, not measured (%s).\n"
                   "  Those within %.0f%% of each other are a tie.\n",
                   trust, 100 * (TB_ESTIMATE_TIE - 1));
        if (c < end)
            putchar('\n');
    }
    return faulty;
}
