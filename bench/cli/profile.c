/* tilebench profile */

#include <strings.h>

#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/tune/step_views.h"
#include "tiling/timing.h"

enum { SHOWN_GROUPS = 20 };

static json_t *pipes_to_json(const kernel_group *g) {
    json_t *pipes = has_pipe_times(g) ? json_object() : json_null();
    for (profiled_pipe pipe = 0; has_pipe_times(g) && pipe < PIPE_COUNT; pipe++)
        json_object_set_new(pipes, pipe_name(pipe), json_real(g->pipe_us[pipe]));
    return pipes;
}

static json_t *real_if(bool known, double value) {
    return known ? json_real(value) : json_null();
}

static json_t *advice_to_json(const analysis *a, const group_advice *v) {
    const kernel_group *g = v->group;
    bool has_rate = g->has_shapes && g->median_us > 0;
    autofree char *why = slowness_text(v, a->target);
    /* clang-format off */
    json_t *record = json_pack("{so ss?}", "type", text_to_json(g->type), "op", v->op);
    add_members(record, operands_to_json(g));
    add_members(record, json_pack("{sI sf sf so so so so so so so so so so so ss ss so sb}",
        "calls", (json_int_t)g->calls,
        "total_us", g->total_us,
        "median_us", g->median_us,
        "pipes_us", pipes_to_json(g),
        "block_dim", g->cores ? json_integer(g->cores) : json_null(),
        "bytes", g->has_shapes ? json_integer(g->read + g->written) : json_null(),
        "gbps", real_if(has_rate, group_gbps(g)),
        "limit_us", real_if(g->has_shapes, v->limit_us),
        "limit_share", real_if(has_rate, v->limit_us / g->median_us),
        "estimate_us", real_if(v->op, v->estimate_us),
        "estimate_warm_us", real_if(v->op, v->warm_us),
        "estimate_flushed_us", real_if(v->op, v->flushed_us),
        "gain_us", real_if(v->op, v->gain_us),
        "tiling", !v->op ? json_null() : json_pack("{ss si si si si}", "policy", "auto",
            "cores", v->cores, "tile_bytes", v->tile_bytes, "buffers", v->buffers,
            "split", (int)tb_max(v->split, 1)),
        "reason", reason_name(v->reason),
        "why", why,
        "target", text_to_json(a->target->name),
        "calibrated", a->target->timing->calibrated != TB_UNCALIBRATED));
    /* clang-format on */
    return record;
}

static void print_table(const analysis *a, size_t first, size_t count) {
    char align[ADVICE_ALIGN_SIZE];
    table t = advice_table(a, first, count, align);
    putchar('\n');
    table_print(&t, stdout);
}

static void print_view(const analysis *a, const step_view *view, size_t most) {
    size_t rows = view->rows(a);
    printf("%s:%s\n", view->title, rows ? "" : " none.");
    if (!rows)
        return;
    table t = step_table(view, a, most);
    table_print(&t, stdout);
    if (rows > most)
        printf("%zu more; --by %s --top %zu shows all.\n", rows - most, view->name, rows);
    if (view->note)
        puts(view->note);
}

static const step_view *view_named(const char *name) {
    for (const step_view *view = step_views; view < step_views + STEP_VIEWS; view++)
        if (!strcasecmp(name, view->name))
            return view;
    die("--by '%s' is not kind, type, matmul or chain", name);
}

static void print_text(const analysis *a, size_t top) {
    autofree char *span = span_summary(a);
    if (span)
        printf("%s\n\n", span);
    for (const step_view *view = step_views; view < step_views + STEP_VIEWS; view++) {
        if (view->rows(a)) {
            print_view(a, view, view->usual_rows);
            putchar('\n');
        }
    }
    autofree char *summary = analysis_summary(a);
    puts(summary);
    size_t modelled = a->modelled, count = a->profile.count;
    size_t shown = tb_min((int64_t)modelled, (int64_t)(top ? top : SHOWN_GROUPS));
    size_t others = top ? top - shown : modelled ? SHOWN_GROUPS / 4 : SHOWN_GROUPS;
    others = tb_min((int64_t)others, (int64_t)(count - modelled));
    if (shown)
        print_table(a, 0, shown);
    if (others) {
        printf("\nNot modelled, by time:");
        print_table(a, modelled, others);
    }
    if (shown + others < count)
        printf("\n%zu more group%s; --top %zu shows all.", count - shown - others,
               plural(count - shown - others), count);
    printf("\n%s\n", modelled ? ADVICE_LEGEND : "");
}

int profile_command(int argc, char **argv) {
    char *target = NULL, *by = NULL;
    size_t top = 0;
    bool json = false;
    add_options({"target", "CHIP", "The chip or FILE.ini; without it, guessed from the file",
                 .text = &target},
                {"by", "VIEW",
                 "Show only the time by kind or type, each matmul, or each chain to fuse",
                 .text = &by},
                {"top", "N", "Show the N most promising groups", NUMBER_IN(top, 1, INT32_MAX)},
                {"json", NULL, "Print one JSON object a line for each group", .on = &json});
    word_list files = parse_arguments(
        argc, argv, "FILE.csv...", argc,
        "Says where the time goes in a profiler's kernel_details.csv, op_summary*.csv or "
        "OpBasicInfo.csv, and what a better tiling or a fusion could win.");
    const step_view *view = by ? view_named(by) : NULL;
    axes owner = {0};
    const tb_target *chip = chip_option(&owner, target);
    analysis a;
    analyse_profile(&a, load_profile(files), chip);
    bool may_mix = a.step.kinds[KIND_VECTOR].calls < a.profile.calls;
    if (!a.profile.has_shapes)
        warning("the profile has no shapes, so it is ranked by time alone%s; %s",
                may_mix ? ", and may include cube kernels" : "", HOW_TO_RECORD_SHAPES);
    if (json && a.guessed_from)
        warning("guessed --target %s (%s)", a.target->name, a.guessed_from);
    if (json && !view && a.profile.has_shapes && !a.has_pipe_times)
        warning("%s", WITHOUT_PIPE_TIMES);
    size_t rows = view ? view->rows(&a) : a.profile.count;
    for (size_t i = 0; json && i < rows && (!top || i < top); i++)
        print_json(view ? view->record(&a, i) : advice_to_json(&a, &a.groups[i]));
    if (!json && view)
        print_view(&a, view, top ? top : rows);
    else if (!json)
        print_text(&a, top);
    analysis_free(&a);
    axes_free(&owner);
    return 0;
}
