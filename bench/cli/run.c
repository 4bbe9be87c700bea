/* tilebench run: runs an operator on .bin or .npy files, and compares the output with a golden one.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/cli/show_ascendc.h"
#include "bench/cli/show_call.h"
#include "bench/data/bin_file.h"
#include "bench/data/given.h"
#include "bench/sources/ascendc/operator.h"

typedef struct {
    axes axes;
    criteria criteria;
    word_list inputs, outputs, golden;
} arguments;

static void add_inputs(const option_row *row, char *text) {
    for (char *path; (path = strsep(&text, ",\n"));)
        if (*trim(path))
            words_add(row->context, trim(path));
}

static void join_inputs(axes *a, axis_id axis, int inputs) {
    char *joined = NULL;
    int count = 0;
    for (char *rest = a->given[axis], *part; (part = strsep(&rest, ",+\n"));) {
        if (*trim(part)) {
            append_text(&joined, "+", "%s", trim(part));
            count++;
        }
    }
    if (count != 1 && count != inputs &&
        !(given_projects()->ops.count && count > inputs)) /* with outputs */
        die("--%s has %d values, but --in names %d files; give one, or one for each",
            axis_name(axis), count, inputs);
    free(a->given[axis]);
    a->given[axis] = joined;
}

static workload describe_call(arguments *given) {
    axes *a = &given->axes;
    int count = given->inputs.count;
    bool has_defaults = given_projects()->ops.count; /* from a prototype */
    for (axis_id axis = has_defaults ? AXIS_SHAPE : AXIS_OP; axis <= AXIS_SHAPE + 1; axis++)
        if (axis <= AXIS_SHAPE ? !a->given[axis] : !count)
            die("--%s is missing: tilebench run --op OP --dtype T --shape S --in A.bin,B.bin",
                axis <= AXIS_SHAPE ? axis_name(axis) : "in");
    refuse_timing_axes(a);
    if (a->given[AXIS_DTYPE])
        join_inputs(a, AXIS_DTYPE, count);
    join_inputs(a, AXIS_SHAPE, count);
    expand_axes(a);
    if (a->workload_count * a->configuration_count > 1)
        die("run makes one call, but the axes describe %zu; give each of them one value",
            a->workload_count * a->configuration_count);
    if (a->given[AXIS_INPUTS] && a->lists[AXIS_INPUTS].values->number != count)
        die("--inputs is %s, but --in names %d files", a->given[AXIS_INPUTS], count);
    workload w = a->workloads[0];
    input_data *data = pool_allocate(&a->storage, count, sizeof *data);
    tb_dtype *dtypes = pool_allocate(&a->storage, count, sizeof *dtypes);
    for (int i = 0; i < count; i++) {
        note_input(data[i].path = given->inputs.items[i]);
        dtypes[i] = w.dtypes.count ? w.dtypes.each[i] : w.dtype;
    }
    w.data = data;
    if (has_tiling_function(w.op)) {
        tb_call call;
        workload_start_call(&w, &call);
        if (call.input_count != count)
            die("%s takes %d inputs, but --in names %d files", w.op->name, call.input_count, count);
        call_free(&call);
    } else if (count != w.op->inputs) /* a list says how many inputs there are */
        w.dtypes = (dtype_list){count, dtypes};
    return w;
}

/* The path of the spec that is its reference; or NULL. */
static const char *spec_of_output(const trial *t, int output) {
    const ascendc_call *c = t->tiling ? t->call.front_state : NULL;
    return c && c->from_spec[output] ? c->op->spec.path : NULL;
}

static void refuse_what_cannot_run(const arguments *given, const trial *t) {
    tb_error error = t->why_not;
    if (!t->exists || !trial_fits(t, free_memory(), &error))
        die("%s", error.message);
    int outputs = tb_output_count(&t->call);
    if (tb_max(given->golden.count, given->outputs.count) > outputs)
        die("%s has %d output%s, and --golden or --out names more files", t->call.op->name, outputs,
            plural(outputs));
    for (int i = 0; i < (int)given->golden.count; i++) {
        die_unless(bin_fits(given->golden.items[i], tb_output(&t->call, i), &error), &error);
        if (t->tiling && has_reference(&t->call, i) && !spec_of_output(t, i))
            die("%s and --expect or --like are two references for one output; give one",
                given->golden.items[i]);
    }
    for (int i = 0; i < (int)given->outputs.count; i++)
        require_output("--out", given->outputs.items[i]);
}

static void show_heading(const trial *t) {
    extents shapes[TB_MAX_OUTPUTS];
    tb_dtype dtypes[TB_MAX_OUTPUTS];
    workload w = t->workload;
    w.out_dtypes = (dtype_list){tb_output_count(&t->call), dtypes};
    for (int i = 0; i < w.out_dtypes.count; i++) {
        shapes[i] = extents_of(tb_output(&t->call, i));
        dtypes[i] = tb_output(&t->call, i)->dtype;
    }
    autofree char *call = call_text(&w, (shape_list){w.out_dtypes.count, shapes});
    autofree char *flags = axes_flags(NULL, &t->configuration);
    printf("%s\nwith %s\n", call, flags);
}

static void show_comparison(const trial *t) {
    mismatches compared = t->mismatches, *found = &compared;
    for (int i = 0; i < tb_output_count(&t->call); i++)
        compared.elements -= is_compared(t, i) ? 0 : tb_elements(tb_output(&t->call, i));
    tb_tolerance allowed = tolerance_of(&t->criteria, &t->call, 0);
    printf("against %s, ", t->criteria.golden     ? *t->criteria.golden
                           : spec_of_output(t, 0) ? spec_of_output(t, 0)
                                                  : "the scalar reference");
    if (allowed.absolute > 0 || allowed.relative > 0)
        printf("with atol %g and rtol %g: ", allowed.absolute, allowed.relative);
    else
        printf("bit for bit: ");
    autofree char *text = found->count
                              ? mismatches_text(found)
                              : format_text("all %" PRId64 " elements match", found->elements);
    puts(text);
    if (t->mostly_nan)
        warning("the right output is mostly NaN, which proves little");
    show_mismatches(found, &t->call);
}

int run_command(int argc, char **argv) {
    arguments given = {0};
    add_options({"in", "FILES", "The inputs: .npy files, or raw, row-major and without a header",
                 .take = add_inputs, .context = &given.inputs},
                {"out", "FILE", "Write the output here, even if it differs; again for the next",
                 .list = &given.outputs},
                {"golden", "FILE",
                 "The expected output (default: the scalar reference's); again for the next",
                 .list = &given.golden});
    add_axis_options(&given.axes, AXIS_OP);
    add_criteria_options(&given.criteria);
    parse_arguments(
        argc, argv, NULL, 0,
        "Runs an operator on .bin or .npy files, and compares its output with a golden file. It "
        "needs "
        "--op, --dtype, --shape and --in, and takes one value for each axis; commas in --dtype "
        "and --shape separate the inputs', as + does.");
    workload w = describe_call(&given);
    given.criteria.golden = (const char **)given.golden.items;
    trial *t = trial_open(&w, given.criteria);
    refuse_what_cannot_run(&given, t);
    require_threads(given.axes.configurations, 1);
    if (trial_run(t, given.axes.configurations) == TRIAL_INFEASIBLE)
        die("there is no plan: %s", t->why_not.message);
    require_ability(t);
    bool right = t->verdict == TRIAL_SOUND, compared = right || t->mismatches.count;
    for (int i = 0; compared && i < (int)given.outputs.count; i++)
        die_unless(bin_write(given.outputs.items[i], tb_output(&t->call, i), &t->why_not),
                   &t->why_not);
    show_heading(t);
    if (compared && is_compared(t, 0))
        show_comparison(t);
    if (right && !is_fully_compared(t))
        show_that_values_go_unchecked();
    if (!right && (!compared || t->diagnostic.site.file)) {
        autofree char *reason = trial_reason(t, "; ");
        puts(reason);
    }
    trial_close(t);
    words_free(&given.inputs);
    axes_free(&given.axes);
    return right ? 0 : EXIT_WRONG;
}
