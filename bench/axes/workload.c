#include "bench/axes/workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

workload workload_of(const tb_op *op, tb_dtype dtype, extents shape) {
    workload w = {.op = op, .dtype = dtype, .shape = shape, .inputs = op->inputs ? 0 : 2};
    for (int a = 0; a < TB_MAX_ATTRS; a++)
        w.attrs[a] = op->attrs[a].fallback;
    return w;
}

int dim_attribute(const tb_op *op) {
    return op->inputs ? -1 : tb_op_attr(op, "dim");
}

static bool apply_layout(tb_tensor *t, layout_kind layout, tb_error *why_not) {
    int last = t->rank - 1;
    if (layout == LAYOUT_TRANSPOSED) {
        if (t->rank < 2)
            return tb_fail(why_not, "a transposed layout needs two dimensions, and %s has %d",
                           tb_show_shape(t).text, t->rank);
        t->strides[last] = t->shape[last - 1];
        t->strides[last - 1] = 1;
    }
    for (int d = 0; d <= last; d++) {
        if (layout == LAYOUT_STRIDED)
            t->strides[d] *= 2;
        if (layout == LAYOUT_BROADCAST && (d < last || last == 0))
            t->strides[d] = 0;
    }
    return true;
}

static tb_value value_of(double number) {
    bool whole = number == trunc(number) && fabs(number) < 0x1p63;
    return (tb_value){.i = whole ? (int64_t)number : 0, .re = number};
}

static bool bind_output(tb_call *call, tb_error *why_not) {
    tb_tensor out;
    if (!tb_call_infer(call, &out, why_not))
        return false;
    if (call->op->flags & TB_OP_IN_PLACE) {
        out = call->inputs[0];
        if (tb_distinct_elements(&out) < tb_elements(&out))
            return tb_fail(why_not, "%s writes to its input, which therefore cannot be broadcast",
                           call->op->name);
    }
    return tb_call_bind(call, &out, why_not);
}

void workload_start_call(const workload *w, tb_call *call, const tb_tensor *inputs, int count) {
    tb_call_init(call, w->op, inputs, count);
    for (int a = 0; a < TB_MAX_ATTRS; a++)
        call->attrs[a] = value_of(a == dim_attribute(w->op) ? w->dim : w->attrs[a]);
}

bool workload_call(const workload *w, tb_call *call, tb_error *why_not) {
    int count = w->op->inputs ? w->op->inputs : w->inputs;
    tb_tensor *inputs = allocate(count, sizeof *inputs);
    inputs[0] = (tb_tensor){.dtype = w->dtype, .rank = w->shape.rank};
    memcpy(inputs[0].shape, w->shape.sizes, sizeof w->shape.sizes);
    tb_make_contiguous(&inputs[0]);
    for (int i = 1; i < count; i++)
        inputs[i] = inputs[0];

    workload_start_call(w, call, inputs, count);
    if (apply_layout(&inputs[count - 1], w->layout, why_not) && bind_output(call, why_not))
        return true;
    call_free(call);
    return false;
}

void call_free(tb_call *call) {
    free((void *)call->inputs);
    call->inputs = NULL;
}

static bool same_number(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

char *workload_attrs(const workload *w) {
    char *text = format_text("%s", "");
    for (int a = 0; a < TB_MAX_ATTRS && w->op->attrs[a].name; a++) {
        if (same_number(w->attrs[a], w->op->attrs[a].fallback))
            continue;
        char number[32];
        snprintf(number, sizeof number, "%.15g", w->attrs[a]);
        if (!same_number(strtod(number, NULL), w->attrs[a]))
            snprintf(number, sizeof number, "%.17g", w->attrs[a]);
        append_text(&text, ",", "%s=%s", w->op->attrs[a].name, number);
    }
    return text;
}
