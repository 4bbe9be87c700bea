/* tilebench check: proves a tiling sound, or names its fault. */
#include <ctype.h>
#include <string.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "bench/cli/check.h"
#include "bench/cli/check_results.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/sources/ascendc/operator.h"
#include "tiling/generation.h"

/* Operands of one width and of two; a dtype of each size, and the one that some chips lack. */
static const char *const search_defaults[AXIS_COUNT] = {
    [AXIS_OP] = "add,less_equal", [AXIS_DTYPE] = "f16,f32,i8,i64,c128,bf16",
    [AXIS_TARGET] = "all",        [AXIS_CORES] = "1,2,3,8,all",
    [AXIS_POLICY] = "all",        [AXIS_TILE] = "auto,512",
    [AXIS_BUFFERS] = "2,1",
};

/* For kernels: one core and several, one tile and many. */
static const char *const kernel_defaults[AXIS_COUNT] = {
    [AXIS_OP] = "all",        [AXIS_DTYPE] = "all",   [AXIS_DIM] = "0,-1",
    [AXIS_TARGET] = "all",    [AXIS_CORES] = "1,3",   [AXIS_POLICY] = "balanced",
    [AXIS_TILE] = "auto,512", [AXIS_BUFFERS] = "2,1",
};

/* A matmul has three sizes to search, so it takes fewer values of the rest. Its block is ragged. */
static const char *const matmul_defaults[AXIS_COUNT] = {
    [AXIS_SHAPE] = "MxK+KxN",
    [AXIS_DTYPE] = "f16,f32,i8,bf16",
    [AXIS_TARGET] = ("host," TB_USUAL_CHIP),
    [AXIS_CORES] = "3,all",
    [AXIS_POLICY] = "all",
    [AXIS_BUFFERS] = "2",
    [AXIS_BLOCK] = "auto,7x20x9",
    [AXIS_PATH] = "staged",
};

/* Whether --shape has a letter that is no unit, and no x between sizes. */
static bool names_letters(const char *shapes) {
    for (char last = ','; shapes && *shapes; shapes++) {
        if ((isalpha((unsigned char)*shapes) || *shapes == '.') && strchr(",+xX", last))
            return true;
        if (!isspace((unsigned char)*shapes))
            last = *shapes;
    }
    return false;
}

static void expand_for_check(axes *a, bool all_sizes) {
    a->takes_letters = true;
    if (all_sizes)
        memcpy(a->matmul_defaults, matmul_defaults, sizeof matmul_defaults);
    expand_axes(a);
    for (size_t i = 0; all_sizes && i < a->workload_count; i++)
        if (a->workloads[i].op->rows && !a->given[AXIS_SHAPE] && !a->defaults[AXIS_SHAPE])
            a->workloads[i].shape = (extents){2, {-'M', -'N'}};
    for (size_t i = 1; a->given[AXIS_SHAPE] && i < a->workload_count; i++)
        if (has_letters(&a->workloads[i]) != has_letters(a->workloads))
            die("--shape lists shapes with letters and without; check them one after the other");
}

enum { QUICK_ELEMENTS = 1 << 20 };

/* Axes that are yet to be expanded. */
static axes with_flags_of(const axes *from) {
    axes a = {.source = from->source,
              .source_path = from->source_path,
              .top = from->top,
              .takes_its_chip = from->takes_its_chip};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        a.defaults[axis] = from->defaults[axis];
        a.scripted[axis] = from->scripted[axis];
        a.given[axis] = from->given[axis] ? format_text("%s", from->given[axis]) : NULL;
    }
    return a;
}

/* Over all sizes, kernels have defaults of their own. */
static int check_kernels_too(const check_options *of_plans, bool all_sizes) {
    const axes *from = &of_plans->axes;
    check_options o = {with_flags_of(from), of_plans->criteria, of_plans->json,
                       .junit = of_plans->junit};
    for (int axis = 0; all_sizes && axis < AXIS_COUNT; axis++)
        if (from->defaults[axis] == search_defaults[axis])
            o.axes.defaults[axis] = kernel_defaults[axis];
    if (!o.axes.defaults[AXIS_PATH])
        o.axes.defaults[AXIS_PATH] = "staged,direct";
    if (all_sizes && !o.axes.defaults[AXIS_SPLIT])
        o.axes.defaults[AXIS_SPLIT] = "auto,3";
    expand_for_check(&o.axes, all_sizes);
    bool any_size = all_sizes || o.criteria.checked;
    int status = check_kernels(&o, all_sizes, any_size ? INT64_MAX : QUICK_ELEMENTS);
    axes_free(&o.axes);
    return status;
}

/* Keeps the workloads of operators that have this version; and, with `or_none`, that have none. */
static void keep_version(axes *a, const char *name, bool or_none) {
    size_t kept = 0;
    for (const workload *w = a->workloads; w < a->workloads + a->workload_count; w++)
        if (version_named(w->op, name) || (or_none && !version_of(w->op, 0)))
            a->workloads[kept++] = *w;
    a->workload_count = kept;
}

/* Each version has its own prototype, spec and search, so each has its own axes. */
static int check_versions(const check_options *all, const axes *flags, bool all_sizes) {
    const axis_list *versions = &all->axes.lists[AXIS_VERSION];
    int status = 0;
    for (int i = 0; i < versions->count; i++) {
        const char *name = ((const op_version *)versions->values[i].item)->name;
        check_options o = *all;
        o.axes = with_flags_of(flags);
        free(o.axes.given[AXIS_VERSION]);
        o.axes.given[AXIS_VERSION] = format_text("%s", name);
        expand_for_check(&o.axes, all_sizes);
        keep_version(&o.axes, name, !i);
        int its = o.axes.workload_count ? check_kernels(&o, all_sizes, INT64_MAX) : 0;
        status = status == EXIT_WRONG || !its ? status : its;
        axes_free(&o.axes);
    }
    return status;
}

static int check_axes(check_options *o) {
    axes *a = &o->axes;
    const char *shapes = a->given[AXIS_SHAPE] ? a->given[AXIS_SHAPE] : a->defaults[AXIS_SHAPE];
    bool all_sizes = shapes ? names_letters(shapes) : !a->source;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (!all_sizes && a->defaults[axis] == search_defaults[axis])
            a->defaults[axis] = NULL;
    if (a->given[AXIS_OP] && a->defaults[AXIS_DTYPE] == search_defaults[AXIS_DTYPE])
        a->defaults[AXIS_DTYPE] = kernel_defaults[AXIS_DTYPE]; /* it may take none of ours */
    __attribute__((cleanup(axes_free))) axes flags = with_flags_of(a);
    expand_for_check(a, all_sizes);
    if (a->lists[AXIS_VERSION].count > 1)
        return check_versions(o, &flags, all_sizes);
    bool brings_tiling = false; /* a tiling that only its kernel can check */
    for (size_t i = 0; i < a->workload_count; i++)
        brings_tiling |= has_tiling_function(a->workloads[i].op);
    if (brings_tiling)
        return check_kernels(o, all_sizes, INT64_MAX);
    int status = all_sizes ? check_policies(o) : check_shapes(o);
    if (status || !(o->criteria.checked || a->given[AXIS_OP]))
        return status;
    return check_kernels_too(o, all_sizes);
}

static void take_effort(const option_row *row, char *text) {
    ((check_options *)row->context)->effort = amount_option("--effort", text, 1e6);
}

int check_command(int argc, char **argv) {
    check_options o = {.effort = 1, .junit = &(junit){0}};
    word_list plans = {0};
    memcpy(o.axes.defaults, search_defaults, sizeof search_defaults);
    add_options(
        {"plan", "FILE", "Check the JSON plans in FILE; - is standard input", .list = &plans},
        {"json", NULL, "Write one JSON object for each verdict, a line each", .on = &o.json},
        {"junit", "FILE", "Also write the verdicts as JUnit XML", .text = &o.junit->path},
        {"waivers", "FILE", "Faults of an Ascend C operator to accept (by default its waivers.txt)",
         .text = &o.waivers},
        {"effort", "FACTOR", "Search an Ascend C operator so many times as long (default 1)",
         .take = take_effort, .context = &o});
    add_workload_options(&o.axes);
    add_criteria_options(&o.criteria);
    parse_arguments(
        argc, argv, NULL, 0,
        "Searches for a call that fails, and shows the smallest one. With --ascendc it checks "
        "your operator, and with --op a built-in operator or a plug-in. With neither, it proves "
        "the policies' plans by arithmetic. A --shape with letters, such as MxN+N, searches "
        "those sizes. Any other --shape is checked alone, with the defaults of 'tilebench plan'.");
    if (plans.count > 1)
        die("--plan takes one file; join several with cat, and give '--plan -'");
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (plans.count && o.axes.given[axis])
            die("--%s does not go with --plan, whose file says what was planned", axis_name(axis));
    if (plans.count && (o.criteria.checked || o.axes.source))
        die("--%s does not go with --plan, which runs no kernel",
            o.axes.source ? o.axes.source->flag : "checked");
    if (o.junit->path)
        require_output("--junit", o.junit->path);
    const op_list *projects = &given_projects()->ops;
    for (int i = 0; i < projects->count; i++)
        for (const ascendc_op *op = (const ascendc_op *)projects->each[i]; op;
             op = op->next_version)
            op->source->builds->traced = TRACE_BLOCKS;
    if (o.waivers && !projects->count)
        die("--waivers is for an Ascend C operator: give --ascendc PATH");
    int status = plans.count ? check_file(&o, *plans.items) : check_axes(&o);
    write_junit(o.junit);
    axes_free(&o.axes);
    return status;
}
