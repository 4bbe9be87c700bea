#include "bench/sources/cases/workloads.h"

#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/sources/cases/case_file.h"

/* Whether it is what LAYOUT_BROADCAST makes of `full`: one row, or at rank 1 one element. */
static bool is_one_row_of(const tb_tensor *t, const tb_tensor *full) {
    if (full->rank < 2)
        return tb_elements(t) == 1 && t->rank <= full->rank;
    int64_t row = full->shape[full->rank - 1];
    return t->rank && t->rank <= full->rank && t->shape[t->rank - 1] == row &&
           tb_elements(t) == row;
}

static bool find_layout(const sub_case *c, layout_kind *layout, tb_error *why_not) {
    const tb_tensor *first = c->tensors;
    for (int i = 1; i < c->input_count; i++) {
        const tb_tensor *t = &c->tensors[i];
        if (t->dtype != first->dtype)
            return tb_fail(why_not, "its inputs differ in dtype");
        if (tb_same_shape(t, first))
            continue;
        if (i + 1 < c->input_count || !is_one_row_of(t, first))
            return tb_fail(why_not, "no layout broadcasts %s against %s", tb_show_shape(t).text,
                           tb_show_shape(first).text);
        *layout = LAYOUT_BROADCAST;
    }
    return true;
}

static bool workload_from(const sub_case *c, workload *w, tb_error *why_not) {
    const tb_tensor *first = c->tensors;
    extents shape = {.rank = (int)tb_max(first->rank, 1), .sizes = {1}};
    memcpy(shape.sizes, first->shape, first->rank * sizeof *first->shape);
    *w = workload_of(c->op, first->dtype, shape);
    w->inputs = c->op->inputs ? 0 : c->input_count;
    for (int a = 0; a < TB_MAX_ATTRS; a++) {
        if (a == dim_attribute(c->op))
            w->dim = (int)c->attrs[a].i;
        else
            w->attrs[a] = c->attrs[a].re;
    }
    tb_call call;
    if (!sub_case_call(c, &call, why_not) || !find_layout(c, &w->layout, why_not))
        return false;
    if (!tb_elements(first))
        return tb_fail(why_not, "it has no elements");
    if (call.out.dtype != call.result_dtype)
        warning("%s is timed with an output of %s, without the cast to %s", c->name,
                tb_dtype_name(call.result_dtype), tb_dtype_name(call.out.dtype));
    return true;
}

static bool same_workload(const workload *a, const workload *b) {
    bool same = a->op == b->op && a->dtype == b->dtype && a->layout == b->layout &&
                a->inputs == b->inputs && a->dim == b->dim && a->shape.rank == b->shape.rank &&
                !memcmp(a->shape.sizes, b->shape.sizes, sizeof a->shape.sizes);
    /* On the bits, so that a NaN equals itself. */
    return same && !memcmp((const char *)a->attrs, (const char *)b->attrs, sizeof a->attrs);
}

static void add_once(axes *a, const workload *w) {
    for (size_t i = 0; i < a->workload_count; i++)
        if (same_workload(&a->workloads[i], w))
            return;
    a->workloads = grow(a->workloads, a->workload_count, sizeof *w);
    a->workloads[a->workload_count++] = *w;
}

static void add_workloads(axes *a, const char *path, const tb_op *op) {
    case_file file = case_file_load(path, op);
    for (const sub_case *c = file.cases; c < file.cases + file.count; c++) {
        workload w;
        tb_error why_not;
        if (c->expects_failure)
            continue;
        if (workload_from(c, &w, &why_not))
            add_once(a, &w);
        else
            warning("%s is left out: %s", c->name, why_not.message);
    }
    case_file_free(&file);
}

void axes_expand_cases(axes *a, const char *path) {
    for (axis_id axis = AXIS_OP + 1; axis < AXIS_TARGET; axis++)
        if (a->given[axis])
            die("--%s does not go with --cases, whose file gives the workloads", axis_name(axis));
    axes_expand(a);
    free(a->workloads);
    a->workloads = NULL;
    a->workload_count = 0;
    if (!a->given[AXIS_OP])
        add_workloads(a, path, NULL);
    for (int i = 0; a->given[AXIS_OP] && i < a->lists[AXIS_OP].count; i++)
        add_workloads(a, path, a->lists[AXIS_OP].values[i].item);
    if (!a->workload_count)
        die("%s holds no case that can be timed", path);
}
