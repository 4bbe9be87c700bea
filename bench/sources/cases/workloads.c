/* A case file as a source of workloads, which then run on tilebench's own data. */

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/sources/cases/case_file.h"
#include "bench/sources/plugins/binding.h"
#include "bench/sources/sources.h"

/* Whether all inputs have one shape but the last, which is what LAYOUT_BROADCAST makes of it: one
 * row, or at rank 1 one element. */
static bool broadcasts_last(const tb_call *call) {
    const tb_tensor *full = call->inputs, *last = full + call->input_count - 1;
    bool same = tb_kind_of(call->op)->broadcasts && !tb_same_shape(full, last);
    for (const tb_tensor *t = full; same && t < last; t++)
        same = tb_same_shape(t, full);
    int64_t row = full->rank < 2 ? 1 : full->shape[full->rank - 1];
    return same && last->rank <= full->rank && tb_elements(last) == row &&
           (row == 1 || last->shape[last->rank - 1] == row);
}

static bool gives_call(const workload *w, const tb_call *call) {
    tb_call other;
    bool same = workload_call(w, &other, &(tb_error){""}) && other.input_count == call->input_count;
    for (int i = 0; same && i < call->input_count + tb_output_count(call); i++) {
        int output = i - call->input_count;
        const tb_tensor *a = output < 0 ? &call->inputs[i] : tb_output(call, output);
        const tb_tensor *b = output < 0 ? &other.inputs[i] : tb_output(&other, output);
        same = a->dtype == b->dtype && tb_same_shape(a, b);
    }
    call_free(&other);
    return same;
}

/* Only binding tells what a prototype would make of shorter lists. */
static void shorten_lists(workload *w, const tb_call *call) {
    workload shorter[] = {*w, *w};
    shorter[0].shapes.count = call->input_count;
    shorter[1].shapes.count = 0;
    for (int i = 0; i < 2 && gives_call(&shorter[i], call); i++)
        *w = shorter[i];
    shorter[0] = *w;
    shorter[0].dtypes.count = 0;
    if (gives_call(shorter, call))
        *w = *shorter;
}

static void add_workload(axes *a, workload w, const tb_call *call) {
    autofree extents *shapes = allocate(w.shapes.count, sizeof *shapes);
    for (int i = 0; i < w.shapes.count; i++) /* a flag cannot name a rank of 0 */
        shapes[i] = w.shapes.each[i].rank ? w.shapes.each[i] : (extents){1, {1}};
    w.shape = *shapes;
    w.shapes = (shape_list){w.shapes.count, shapes};
    w.data = NULL;
    if (broadcasts_last(call)) {
        w.shapes.count = 0;
        w.layout = LAYOUT_BROADCAST;
    }
    if (front_of(w.op)->lists_outputs)
        shorten_lists(&w, call);
    workload natural = w;
    natural.out_dtypes.count = 0;
    tb_call same;
    bool is_natural =
        workload_call(&natural, &same, &(tb_error){""}) && same.out.dtype == call->out.dtype;
    axes_add_workload(a, is_natural ? natural : w);
    call_free(&same);
}

static bool add_workloads(axes *a, const char *path, const tb_op *op, tb_error *error) {
    case_file file;
    bool loaded = case_file_load(&file, path, op, a->added, error);
    for (const sub_case *c = file.cases; loaded && c < file.cases + file.count; c++) {
        tb_call call = {0};
        tb_error why_not;
        if (c->expects_failure)
            continue;
        workload plain = c->workload;
        plain.data = NULL;
        if (!c->skipped && !survives_binding(main_worker(), &plain, &(tb_diagnostic){0}))
            axes_add_workload(a, plain); /* its points will say so */
        else if (!c->skipped && workload_call(&c->workload, &call, &why_not) &&
                 lists_outputs_of(c, &call, &why_not) &&
                 (tb_elements(&call.out) || tb_fail(&why_not, "it has no elements")))
            add_workload(a, c->workload, &call);
        else
            warning("%s is left out: %s", c->name, c->skipped ? c->skipped : why_not.message);
        call_free(&call);
    }
    case_file_free(&file);
    return loaded;
}

static bool load(axes *a, const char *path, tb_error *error) {
    for (int i = 0; i < (a->given[AXIS_OP] ? a->lists[AXIS_OP].count : 1); i++)
        if (!add_workloads(a, path, a->given[AXIS_OP] ? a->lists[AXIS_OP].values[i].item : NULL,
                           error))
            return false;
    return a->workload_count || tb_fail(error, "%s holds no case that can be timed", path);
}

const workload_source case_source = {"cases", "Take the workloads from an msopst case file", load};
