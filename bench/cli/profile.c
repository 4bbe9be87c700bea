/* tilebench profile */

#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/tune/analysis.h"
#include "tiling/timing.h"

enum { SHOWN_GROUPS = 20 };

static json_t *shapes_to_json(tensor_list list) {
    json_t *shapes = json_array();
    for (int i = 0; i < list.count; i++)
        json_array_append_new(shapes, sizes_to_json(list.items[i].sizes, list.items[i].rank));
    return shapes;
}

static json_t *dtypes_to_json(tensor_list list) {
    json_t *dtypes = json_array();
    for (int i = 0; i < list.count; i++)
        json_array_append_new(dtypes, text_to_json(list.items[i].dtype));
    return dtypes;
}

static json_t *real_if(bool known, double value) {
    return known ? json_real(value) : json_null();
}

static void print_record(const analysis *a, const group_advice *v) {
    const kernel_group *g = v->group;
    bool has_rate = g->has_shapes && g->median_us > 0;
    autofree char *why = slowness_text(v, a->target);
    /* clang-format off */
    json_t *record = json_pack("{so ss? so so so so sI sf sf so so so so so so so so so ss ss so sb}",
        "type", text_to_json(g->type),
        "op", v->op,
        "shapes", shapes_to_json(g->inputs),
        "dtypes", dtypes_to_json(g->inputs),
        "out_shapes", shapes_to_json(g->outputs),
        "out_dtypes", dtypes_to_json(g->outputs),
        "calls", (json_int_t)g->calls,
        "total_us", g->total_us,
        "median_us", g->median_us,
        "block_dim", g->cores ? json_integer(g->cores) : json_null(),
        "bytes", g->has_shapes ? json_integer(g->read + g->written) : json_null(),
        "gbps", real_if(has_rate, group_gbps(g)),
        "limit_us", real_if(g->has_shapes, v->limit_us),
        "limit_share", real_if(has_rate, v->limit_us / g->median_us),
        "estimate_us", real_if(v->op, v->estimate_us),
        "estimate_warm_us", real_if(v->op, v->warm_us),
        "gain_us", real_if(v->op, v->gain_us),
        "tiling", !v->op ? json_null() : json_pack("{ss si si si si}", "policy", "auto",
            "cores", v->cores, "tile_bytes", v->tile_bytes, "buffers", v->buffers,
            "split", (int)tb_max(v->split, 1)),
        "reason", reason_name(v->reason),
        "why", why,
        "target", text_to_json(a->target->name),
        "calibrated", a->target->timing->calibrated != TB_UNCALIBRATED);
    /* clang-format on */
    print_json(record);
}

static void print_table(const analysis *a, size_t first, size_t count) {
    char align[ADVICE_ALIGN_SIZE];
    table t = advice_table(a, first, count, align);
    putchar('\n');
    table_print(&t, stdout);
}

static void print_text(const analysis *a, size_t top) {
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
    char *target = NULL;
    size_t top = 0;
    bool json = false;
    add_options({"target", "CHIP", "The chip or FILE.ini; without it, guessed from the file",
                 .text = &target},
                {"top", "N", "Show the N most promising groups", NUMBER_IN(top, 1, INT32_MAX)},
                {"json", NULL, "Print one JSON object a line for each group", .on = &json});
    word_list files =
        parse_arguments(argc, argv, "FILE.csv...", argc,
                        "Ranks the vector kernels of a profiler's kernel_details.csv or "
                        "op_summary*.csv by the time that a better tiling could win.");
    axes owner = {0};
    const tb_target *chip = chip_option(&owner, target);
    analysis a;
    analyse_profile(&a, load_profile(files), chip);
    if (!a.profile.has_shapes)
        warning("the profile has no shapes, so it is ranked by time alone, and may include cube "
                "kernels; %s",
                HOW_TO_RECORD_SHAPES);
    if (json && a.guessed_from)
        warning("guessed --target %s (%s)", a.target->name, a.guessed_from);
    if (json && a.profile.has_shapes && !a.has_pipe_times)
        warning("%s", WITHOUT_PIPE_TIMES);
    for (size_t i = 0; json && i < a.profile.count && (!top || i < top); i++)
        print_record(&a, &a.groups[i]);
    if (!json)
        print_text(&a, top);
    analysis_free(&a);
    axes_free(&owner);
    return 0;
}
