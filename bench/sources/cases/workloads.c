/* A case file as a source of workloads, which then run on tilebench's own data. */
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/sources/cases/case_file.h"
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

static void add_workload(axes *a, workload w, const tb_call *call) {
    extents *shapes = allocate(w.shapes.count, sizeof *shapes);
    for (int i = 0; i < w.shapes.count; i++) /* a flag cannot name a rank of 0 */
        shapes[i] = w.shapes.each[i].rank ? w.shapes.each[i] : (extents){1, {1}};
    w.shape = *shapes;
    w.shapes.each = shapes;
    w.data = NULL;
    if (broadcasts_last(call)) {
        w.shapes.count = 0;
        w.layout = LAYOUT_BROADCAST;
    }
    workload natural = w;
    natural.out_dtypes.count = 0;
    tb_call same;
    bool is_natural =
        workload_call(&natural, &same, &(tb_error){""}) && same.out.dtype == call->out.dtype;
    axes_add_workload(a, is_natural ? natural : w);
    call_free(&same);
    free(shapes);
}

static void add_workloads(axes *a, const char *path, const tb_op *op) {
    case_file file = case_file_load(path, op);
    for (const sub_case *c = file.cases; c < file.cases + file.count; c++) {
        tb_call call = {0};
        tb_error why_not;
        if (c->expects_failure)
            continue;
        if (!c->skipped && workload_call(&c->workload, &call, &why_not) &&
            lists_outputs_of(c, &call, &why_not) &&
            (tb_elements(&call.out) || tb_fail(&why_not, "it has no elements")))
            add_workload(a, c->workload, &call);
        else
            warning("%s is left out: %s", c->name, c->skipped ? c->skipped : why_not.message);
        call_free(&call);
    }
    case_file_free(&file);
}

static void load(axes *a, const char *path) {
    if (!a->given[AXIS_OP])
        add_workloads(a, path, NULL);
    for (int i = 0; a->given[AXIS_OP] && i < a->lists[AXIS_OP].count; i++)
        add_workloads(a, path, a->lists[AXIS_OP].values[i].item);
    if (!a->workload_count)
        die("%s holds no case that can be timed", path);
}

const workload_source case_source = {"cases", "Take the workloads from an msopst case file", load};
