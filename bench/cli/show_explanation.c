#include "bench/cli/show_explanation.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/trial/plan_file.h"

/* The text leaves out a line that has less than this share of the core's time. */
static const double LEAST_SHARE = 0.01;

static bool rests_on_assumption(const tb_line_time *l) {
    return l->assumed_us > l->critical_us / 2;
}

static double assumed_us(const tb_explanation *e) {
    double us = 0;
    for (int i = 0; i < e->line_count; i++)
        us += e->lines[i].assumed_us;
    return us;
}

static void show_lines(const tb_explanation *e, double core_us) {
    table rows = {.align = "lllrrrrl"};
    table_row(&rows, "  line\tcall\tpipe\tcalls\tbusy\twaiting\tcritical\t");
    int left_out = 0;
    for (const tb_line_time *l = e->lines; l < e->lines + e->line_count; l++) {
        if (fmax(l->busy_us + l->wait_us, l->critical_us) < LEAST_SHARE * core_us) {
            left_out++;
            continue;
        }
        table_row(&rows, "  %s:%d\t%s\t%s\t%" PRId64 "\t%s\t%s\t%.0f%%\t%s", basename(l->site.file),
                  l->site.line, tb_line_call(l), tb_pipes[l->pipe].name, l->calls,
                  l->busy_us > 0 ? show_us(l->busy_us).text : "-",
                  l->wait_us > 0 ? show_us(l->wait_us).text : "-", 100 * l->critical_us / core_us,
                  rests_on_assumption(l) && l->critical_us >= LEAST_SHARE * core_us ? "assumed"
                                                                                    : "");
    }
    table_print(&rows, stdout);
    if (left_out)
        printf("  %d more with under %.0f%% each; --json has them.\n", left_out, 100 * LEAST_SHARE);
    if (e->sampled < 1)
        printf("  The first %.2g%% of the core's time was recorded, and the rest is taken to be "
               "alike.\n",
               100 * e->sampled);
}

static void show_critical_path(const tb_explanation *e, double core_us) {
    double us[TB_PIPE_COUNT] = {0};
    for (int i = 0; i < e->line_count; i++)
        us[e->lines[i].pipe] += e->lines[i].critical_us;
    autofree char *parts = NULL;
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        if (us[pipe] >= LEAST_SHARE * core_us)
            append_text(&parts, ", ", "%s %.0f%%", tb_pipes[pipe].title, 100 * us[pipe] / core_us);
    printf("\nCritical path: %s.\n%.0f%% of it rests on assumed costs.\n", parts,
           100 * assumed_us(e) / core_us);
}

static void show_advice(const tb_explanation *e, const tb_estimate *now) {
    if (!e->advice_count) {
        printf(
            "\nNo change that was tried saves 2%%.%s\n",
            now->memory_us > now->core_us && now->memory_us > now->launch_us
                ? " To gain, move fewer bytes: fuse it with its neighbours, or narrow its dtypes."
                : "");
        return;
    }
    puts("\nAdvice, each replayed alone");
    table rows = {.align = "rrl"};
    table_row(&rows, "  estimate\tspeedup\tchange");
    for (const tb_advice *a = e->advice; a < e->advice + e->advice_count; a++)
        table_row(&rows, "  %s\t%.2fx\t%s%s", show_us(a->estimate_us).text,
                  now->total_us / a->estimate_us, a->change,
                  a->assumed ? " (rests on assumed costs)" : "");
    table_print(&rows, stdout);
}

void show_explanation(const trial *t) {
    autofree char *flags = axes_flags(&t->workload, &t->configuration);
    puts(flags);
    if (t->verdict != TRIAL_SOUND) {
        autofree char *reason = trial_reason(t, "\n  ");
        printf("%s%s\n", t->verdict == TRIAL_INFEASIBLE ? "infeasible: " : "", reason);
        return;
    }
    const tb_explanation *e = t->explanation;
    tb_estimate now = trial_estimate(t);
    printf("\nEstimated, not measured: %s, bound by %s.\n", show_us(now.total_us).text,
           now.bottleneck);
    printf("  launch %s, memory %s, slowest core %s, which overlap; block dim %d\n",
           show_us(now.launch_us).text, show_us(now.memory_us).text, show_us(now.core_us).text,
           trial_counts(t).cores_used);
    if (e->line_count) {
        puts("\nThe slowest core, by line");
        show_lines(e, now.core_us);
        show_critical_path(e, now.core_us);
    }
    show_advice(e, &now);
}

static json_t *line_to_json(const tb_line_time *l) {
    return json_pack("{so si ss ss}", "file", text_to_json(l->site.file), "line", l->site.line,
                     "call", tb_line_call(l), "pipe", tb_pipes[l->pipe].name);
}

static void add_explanation(json_t *record, const tb_explanation *e) {
    json_t *lines = json_array(), *path = json_array(), *advice = json_array();
    for (const tb_line_time *l = e->lines; l < e->lines + e->line_count; l++) {
        json_t *line = line_to_json(l);
        add_members(line, json_pack("{sI sf sf sf sb}", "calls", (json_int_t)l->calls, "busy_us",
                                    l->busy_us, "wait_us", l->wait_us, "critical_us",
                                    l->critical_us, "assumed", rests_on_assumption(l)));
        json_array_append_new(lines, line);
        if (l->critical_us > 0) {
            json_array_append_new(path, line = line_to_json(l));
            json_object_set_new(line, "us", json_real(l->critical_us));
        }
    }
    for (const tb_advice *a = e->advice; a < e->advice + e->advice_count; a++)
        json_array_append_new(advice, json_pack("{ss so sf sb}", "kind", a->kind, "change",
                                                text_to_json(a->change), "estimate_us",
                                                a->estimate_us, "assumed", a->assumed));
    add_members(record,
                json_pack("{so so sf sf so}", "lines", lines, "critical_path", path, "assumed_us",
                          assumed_us(e), "recorded_share", e->sampled, "advice", advice));
}

void print_explanation_json(const trial *t) {
    json_t *record = plan_to_json(t);
    if (t->verdict == TRIAL_SOUND)
        add_explanation(record, t->explanation);
    print_rounded_json(record, 9);
}
