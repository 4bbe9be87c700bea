/* An analysis in words, for the terminal and the report alike. */
#include <inttypes.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/tune/analysis.h"
#include "tiling/timing.h"

static const char HEADING[] = "type\tshapes\tdtypes\tmodel\tcalls\ttotal\tmedian\tbytes\tGB/s\t"
                              "of limit\testimate\tgain\tbest tiling\twhy";
static const char ALIGN[] = "llllrrrrrrrrll";
const char ADVICE_LEGEND[] =
    "Times and GB/s are measured, and bytes counted; the limit is the memory's peak.\n"
    "An estimate runs from warm in the L2 to cold. The gain is over all calls, against the cold "
    "one;\nit is 0 at the limit, where the model's error is as large. A tiling is cores, and "
    "buffers x tile.\nOf a \"stream\", only its bytes and its measured vector time are modelled.";
const char WITHOUT_PIPE_TIMES[] = "The profile has no times for the vector pipe, so a stream's "
                                  "arithmetic counts as free, and its "
                                  "gain is too high; record the PipeUtilization metrics.";

static char *advice_cells(const group_advice *a, const tb_target *target) {
    const kernel_group *g = a->group;
    autofree char *type = format_text("%s", g->type), *shapes = listed_shapes(g->inputs),
                  *dtypes = listed_dtypes(g->inputs), *tiling = best_tiling_text(a),
                  *why = slowness_text(a, target);
    char *cells = format_text("%.200s\t%.200s\t%.200s", without_controls(type), shapes,
                              without_controls(dtypes));
    append_text(&cells, "\t", "%s\t%" PRId64 "\t%s\t%s", a->op ? a->op : "", g->calls,
                show_us(g->total_us).text, show_us(g->median_us).text);
    if (g->has_shapes && g->median_us > 0)
        append_text(&cells, "\t", "%s\t%.0f\t%.0f%%", show_bytes(g->read + g->written).text,
                    group_gbps(g), 100 * a->limit_us / g->median_us);
    else
        append_text(&cells, "\t", "\t\t");
    autofree char *estimate = format_text("%s", show_us(a->warm_us).text);
    if (strcmp(estimate, show_us(a->estimate_us).text) != 0)
        append_text(&estimate, " to ", "%s", show_us(a->estimate_us).text);
    if (a->op)
        append_text(&cells, "\t", "%s\t%s", estimate,
                    a->gain_us > 0 ? show_us(a->gain_us).text : "0");
    else
        append_text(&cells, "\t", "\t");
    append_text(&cells, "\t", "%s\t%s", tiling, g->has_shapes || has_pipe_times(g) ? why : "");
    return cells;
}

table advice_table(const analysis *a, size_t first, size_t count, char *align) {
    enum { COLUMNS = sizeof ALIGN - 1 };
    table all = {.align = ALIGN}, filled = {.align = align};
    table_row(&all, "%s", HEADING);
    for (const group_advice *v = a->groups + first; v < a->groups + first + count; v++) {
        autofree char *cells = advice_cells(v, a->target);
        table_row(&all, "%s", cells);
    }
    bool used[COLUMNS] = {0};
    for (size_t i = COLUMNS; i < all.count; i++)
        used[i % COLUMNS] |= *all.cells[i] != '\0';
    for (size_t i = 0; i < all.count; i++) {
        if (!used[i % COLUMNS]) {
            free(all.cells[i]);
            continue;
        }
        if (i < COLUMNS)
            *align++ = ALIGN[i];
        all.cells[filled.count++] = all.cells[i];
    }
    *align = '\0';
    filled.cells = all.cells;
    return filled;
}

char *span_summary(const analysis *a) {
    const step_survey *s = &a->step;
    return s->span_us > 0
               ? format_text("The profile spans %s. For %s of that, or %.0f%%, no kernel runs.",
                             show_us(s->span_us).text, show_us(s->idle_us).text,
                             100 * s->idle_us / s->span_us)
               : NULL;
}

char *analysis_summary(const analysis *a) {
    const profile *p = &a->profile;
    char *text =
        format_text("%" PRId64 " %skernel%s in %zu group%s take%s %s.", p->calls,
                    p->has_shapes || a->step.kinds[KIND_VECTOR].calls == p->calls ? "vector " : "",
                    plural(p->calls), p->count, plural(p->count), p->calls == 1 ? "s" : "",
                    show_us(p->total_us).text);
    if (!p->has_shapes)
        return text;
    append_text(&text, " ", "The target is %s, %s", a->target->name,
                tb_calibration_text(a->target->timing));
    if (a->guessed_from)
        append_text(&text, ", ", "guessed from the file (%s)", a->guessed_from);
    append_text(&text, "", ".");
    double percent = p->total_us > 0 ? 100 / p->total_us : 0;
    append_text(&text, "\n",
                "%.1f%% of that time is modelled: %.1f%% by operators, and %.1f%% as streams of "
                "bytes. The estimated gain is %s, or %.0f%%.",
                percent * (a->operator_us + a->streamed_us), percent * a->operator_us,
                percent * a->streamed_us, show_us(a->gain_us).text, percent * a->gain_us);
    if (!a->has_pipe_times)
        append_text(&text, "\n", "%s", WITHOUT_PIPE_TIMES);
    return text;
}
