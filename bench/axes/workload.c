#include "bench/axes/workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

workload workload_of(const tb_op *op, tb_dtype dtype, extents shape) {
    workload w = {.op = op, .dtype = dtype, .shape = shape, .inputs = op->inputs ? 0 : 2};
    for (int a = 0; a < TB_MAX_ATTRS; a++)
        w.attrs[a] = tb_number(op->attrs[a].fallback);
    if (op->inputs && tb_op_dim(op) >= 0)
        w.dim = (int)w.attrs[tb_op_dim(op)].i;
    return w;
}

const op_version *own_version(const tb_op *op) {
    const op_version *version;
    for (int i = 0; (version = version_of(op, i)) && version->op != op;)
        i++;
    return version;
}

char *versioned_name(const tb_op *op) {
    const op_version *version = own_version(op);
    return version ? format_text("%s (%s)", op->name, version->name) : format_text("%s", op->name);
}

configuration configuration_for(const tb_op *op) {
    return (configuration){.for_op = has_tiling_function(op) ? op->name : NULL,
                           .for_matmul = tb_kind_of(op)->multiplies};
}

int order_of_use(const void *a, const void *b) {
    const configuration *x = a, *y = b;
    return x->for_matmul != y->for_matmul
               ? x->for_matmul - y->for_matmul
               : strcmp(x->for_op ? x->for_op : "", y->for_op ? y->for_op : "");
}

/* The first whose order against the key is at least `least`. */
static const configuration *first_from(configuration_range in, const configuration *key,
                                       int least) {
    while (in.first < in.end) {
        const configuration *middle = in.first + (in.end - in.first) / 2;
        if (order_of_use(middle, key) >= least)
            in.end = middle;
        else
            in.first = middle + 1;
    }
    return in.first;
}

configuration_range configurations_for(const configuration *list, size_t count, const workload *w) {
    configuration key = configuration_for(w->op);
    configuration_range all = {list, list + count};
    return (configuration_range){first_from(all, &key, 0), first_from(all, &key, 1)};
}

static int input_count(const workload *w) {
    int listed = (int)tb_max(w->shapes.count, w->dtypes.count);
    return listed ? listed : w->op->inputs ? w->op->inputs : w->inputs;
}

static void start_call(const workload *w, tb_call *call) {
    call->front_state = NULL;
    int count = input_count(w);
    tb_tensor *inputs = allocate(count, sizeof *inputs);
    for (int i = 0; i < count; i++) {
        const extents *shape = i < w->shapes.count ? &w->shapes.each[i] : &w->shape;
        inputs[i].dtype = i < w->dtypes.count ? w->dtypes.each[i] : w->dtype;
        inputs[i].rank = shape->rank;
        memcpy(inputs[i].shape, shape->sizes, sizeof shape->sizes);
    }
    tb_call_init(call, w->op, inputs, count);
    memcpy(call->attrs, w->attrs, sizeof w->attrs);
    if (tb_op_dim(w->op) >= 0)
        call->attrs[tb_op_dim(w->op)] = tb_int(w->dim);
    call->out = (tb_tensor){.dtype = w->out_dtypes.count ? w->out_dtypes.each[0] : TB_MASK};
    if (!w->shapes.count && tb_kind_of(w->op)->derive_inputs)
        tb_kind_of(w->op)->derive_inputs(call, inputs);
    for (int i = 0; i < count; i++)
        tb_make_contiguous(&inputs[i]);
}

static bool same_inputs(const workload *a, const workload *b) {
    tb_call x, y;
    workload_start_call(a, &x);
    workload_start_call(b, &y);
    bool same = x.input_count == y.input_count;
    for (int i = 0; same && i < x.input_count; i++)
        same = x.inputs[i].dtype == y.inputs[i].dtype && tb_same_shape(&x.inputs[i], &y.inputs[i]);
    call_free(&x);
    call_free(&y);
    return same;
}

static bool lists_agree(const workload *w) {
    return !w->shapes.count || !w->dtypes.count || w->shapes.count == w->dtypes.count;
}

void workload_simplify(workload *w) {
    if (!w->op->inputs)
        w->inputs = input_count(w);
    if (!lists_agree(w) || front_of(w->op)->lists_outputs)
        return;
    workload plain = *w;
    plain.shapes.count = 0;
    if (w->shapes.count && same_inputs(w, &plain))
        *w = plain;
    plain = *w;
    plain.dtypes.count = 0;
    if (w->dtypes.count && same_inputs(w, &plain))
        *w = plain;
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

static bool bind_first_output(const workload *w, tb_call *call, tb_error *why_not) {
    tb_tensor out;
    if (!tb_call_infer(call, &out, why_not))
        return false;
    if (call->op->flags & TB_OP_IN_PLACE) {
        out = call->inputs[0];
        if (tb_distinct_elements(&out) < tb_elements(&out))
            return tb_fail(why_not, "%s writes to its input, which therefore cannot be broadcast",
                           call->op->name);
        if (w->out_dtypes.count && w->out_dtypes.each[0] != out.dtype)
            return tb_fail(why_not, "%s writes over its first input, so out must be %s",
                           call->op->name, tb_dtype_name(out.dtype));
    }
    out.dtype = w->out_dtypes.count ? w->out_dtypes.each[0] : out.dtype;
    return tb_call_bind(call, &out, why_not);
}

static bool bind_more_outputs(const workload *w, tb_call *call, tb_error *why_not) {
    const tb_op_kind *kind = tb_kind_of(w->op);
    if (kind->more_results) {
        tb_tensor *more = allocate(TB_MAX_OUTPUTS, sizeof *more);
        call->more_count = kind->more_results(call, more);
        call->more_outs = more;
    }
    if (w->out_dtypes.count > tb_output_count(call))
        return tb_fail(why_not, "%s has %d output%s, not %d", w->op->name, tb_output_count(call),
                       plural(tb_output_count(call)), w->out_dtypes.count);
    for (int i = 1; i < tb_output_count(call); i++) {
        tb_tensor *out = &call->more_outs[i - 1];
        tb_make_contiguous(out);
        if (i < w->out_dtypes.count && w->out_dtypes.each[i] != out->dtype)
            return tb_fail(why_not, "output %d of %s is %s, not %s", i, w->op->name,
                           tb_dtype_name(out->dtype), tb_dtype_name(w->out_dtypes.each[i]));
    }
    return true;
}

static bool bind(const workload *w, tb_call *call, tb_error *why_not) {
    return ((lists_agree(w) || tb_fail(why_not, "there are %d shapes, but %d dtypes",
                                       w->shapes.count, w->dtypes.count)) &&
            apply_layout((tb_tensor *)&call->inputs[call->input_count - 1], w->layout, why_not) &&
            bind_first_output(w, call, why_not) && bind_more_outputs(w, call, why_not));
}

static const char *attribute_name(const tb_op *op, int index) {
    index += tb_op_dim(op) >= 0 && index >= tb_op_dim(op); /* which is an axis by itself */
    return index < TB_MAX_ATTRS ? op->attrs[index].name : NULL;
}

static bool set_attribute(workload *w, const char *name, const char *value, pool *storage,
                          tb_error *error) {
    (void)storage;
    int index = tb_op_attr(w->op, name);
    if (index >= 0) {
        char *end;
        w->attrs[index] = tb_number(strtod(value, &end));
        return (end > value && !*end) ||
               tb_fail(error, "--attr %s of %s is a number, not '%s'", name, w->op->name, value);
    }
    autofree char *known = NULL;
    for (int a = 0; a < TB_MAX_ATTRS && w->op->attrs[a].name; a++)
        append_text(&known, ", ", "%s", w->op->attrs[a].name);
    return tb_fail(error, "%s has no attribute '%.80s'; it takes %s", w->op->name, name,
                   known ? known : "none");
}

const op_front *front_of(const tb_op *op) {
    static const op_front usual = {.start_call = start_call,
                                   .bind = bind,
                                   .attribute_name = attribute_name,
                                   .set_attribute = set_attribute};
    return tb_kind_of(op)->front ? tb_kind_of(op)->front : &usual;
}

void workload_start_call(const workload *w, tb_call *call) {
    front_of(w->op)->start_call(w, call);
}

bool workload_call(const workload *w, tb_call *call, tb_error *why_not) {
    workload_start_call(w, call);
    if (front_of(w->op)->bind(w, call, why_not))
        return true;
    call_free(call);
    return false;
}

void call_free(tb_call *call) {
    free((void *)call->inputs);
    free(call->more_outs);
    free(call->front_state);
    call->front_state = NULL;
    call->inputs = call->more_outs = NULL;
}

static bool same_number(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

char *workload_attrs(const workload *w) {
    char *text = format_text("%s", w->text_attrs ? w->text_attrs : "");
    for (int a = 0; a < TB_MAX_ATTRS && w->op->attrs[a].name; a++) {
        if (same_number(w->attrs[a].re, w->op->attrs[a].fallback))
            continue;
        char number[32];
        snprintf(number, sizeof number, "%.15g", w->attrs[a].re);
        if (!same_number(strtod(number, NULL), w->attrs[a].re))
            snprintf(number, sizeof number, "%.17g", w->attrs[a].re);
        append_text(&text, ",", "%s=%s", w->op->attrs[a].name, number);
    }
    return text;
}
