/* A built-in operator as the reference of an Ascend C operator: --like. */
#include <math.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/data/bin_file.h"
#include "bench/sources/ascendc/operator.h"
#include "kernels/tensor/reference.h"

typedef struct {
    tb_call call;
    tb_tensor more_outs[TB_MAX_OUTPUTS];
} model_call;

const tb_op *model_of(const ascendc_op *op) {
    const ascendc_options *o = op->options;
    return o->like ? o->like : op->expected[0] || op->spec.has_reference ? NULL : op->like;
}

bool is_like_softmax(const tb_call *call) {
    const tb_op *model = model_of((const ascendc_op *)call->op);
    return model && !strcmp(model->name, "softmax");
}

/* Its name in the built-in operators; "" for one that the tensors' shapes and dtypes repeat. */
static const char *usual_name(const char *attribute) {
    static const char *const names[][2] = {{"axis", "dim"},    {"axes", "dim"},   {"dims", "dim"},
                                           {"epsilon", "eps"}, {"N", ""},         {"dtype", ""},
                                           {"dst_type", ""},   {"keep_dims", ""}, {"keepdim", ""}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_name(attribute, strlen(attribute), names[i][0]))
            return names[i][1];
    return attribute;
}

/* A case file's operator may only share its name with the built-in one, so it is not refused. */
static bool bind_attributes(const ascendc_call *c, tb_call *model, tb_error *why_not) {
    for (int a = 0; a < c->prototype->attr_count; a++) {
        const char *name = c->prototype->attr_names[a];
        const tb_host_value *value = &c->host.attrs[a];
        int own = tb_op_attr(model->op, usual_name(name));
        if (own >= 0 &&
            (value->type <= TB_HOST_BOOL || (value->type == TB_HOST_INTS && value->count == 1)))
            model->attrs[own] = tb_number(attribute_number(value));
        else if (*usual_name(name) && c->op->options->like)
            return tb_fail(why_not, "it cannot take the attribute %s; a spec can", name);
    }
    return true;
}

/* The built-in operator's call on the same inputs. Its outputs have its shapes, and our dtypes. */
static bool bind_model(const tb_call *call, model_call *m, tb_error *why_not) {
    const ascendc_call *c = call->front_state;
    tb_call *model = &m->call;
    tb_call_init(model, model_of(c->op), call->inputs, call->input_count);
    model->out.dtype = call->out.dtype;
    if (!bind_attributes(c, model, why_not) || !tb_call_infer(model, &model->out, why_not))
        return false;
    model->out.dtype = call->out.dtype;
    const tb_op_kind *kind = tb_kind_of(model->op);
    int more = kind->more_results ? kind->more_results(model, m->more_outs) : 0;
    model->more_outs = m->more_outs;
    model->more_count = (int)tb_min(more, call->more_count);
    for (int i = 0; i < model->more_count; i++) { /* a norm's rstd comes last, after any mean */
        const char *name = c->prototype->params[c->prototype->input_count + 1 + i].name;
        if (strcasestr(name, "var") || strcasestr(name, i + 1 == more ? "mean" : "std"))
            return tb_fail(why_not, "it gives %s in the place of %s; a spec can give that",
                           i + 1 == more ? "rstd" : "mean", name);
        m->more_outs[i].dtype = call->more_outs[i].dtype;
        tb_make_contiguous(&m->more_outs[i]);
    }
    return true;
}

bool bind_model_outputs(const workload *w, tb_call *call, tb_error *why_not) {
    ascendc_call *c = call->front_state;
    model_call m;
    bool ok = !model_of(c->op) || bind_model(call, &m, why_not);
    for (int i = 0; ok && model_of(c->op) && i < tb_output_count(&m.call); i++) {
        const tb_tensor *given = tb_output(&m.call, i), *out = tb_output(call, i);
        if (c->op->expected[i])
            continue;
        if (tb_elements(given) != tb_elements(out))
            offer_output_shape(w, call, i, given);
        c->from_model[i] = true;
        ok = tb_elements(given) == tb_elements(out) ||
             tb_fail(why_not, "it gives the shape %s, but %s gives %s", tb_show_shape(given).text,
                     call->op->name, tb_show_shape(out).text);
    }
    return ok || fail_within(why_not, "the reference %s", model_of(c->op)->name);
}

double model_value(const tb_call *call, const double *inputs) {
    const ascendc_call *c = call->front_state;
    tb_tensor scalars[TB_HOST_TENSORS];
    for (int i = 0; i < c->prototype->input_count; i++)
        if (c->inputs[i] >= 0)
            scalars[c->inputs[i]] = (tb_tensor){(void *)&inputs[i], TB_F64, 1, {1}, {1}};
    double value = NAN;
    tb_call one = *call;
    one.inputs = scalars;
    one.out = (tb_tensor){&value, TB_F64, 1, {1}, {1}};
    model_call m;
    if (bind_model(&one, &m, &(tb_error){""}))
        tb_reference(&m.call, 0, 1, &value);
    return value;
}

typedef struct {
    tb_expected_sink sink;
    const tb_call *call;
    tb_expected_sink *next; /* or NULL */
    double *const *values;  /* in its place */
} model_sink;

/* An infinity from made-up data is a result that does not fit, or a division by zero. */
static void pass_on(tb_expected_sink *sink, const tb_expected *run) {
    enum { PIECE = 256 };
    const model_sink *s = (const model_sink *)sink;
    const ascendc_call *c = s->call->front_state;
    tb_dtype dtype = tb_output(s->call, run->output)->dtype;
    double scales[PIECE];
    for (int64_t at = 0; c->from_model[run->output] && at < run->count; at += PIECE) {
        const char *elements = (const char *)run->elements + at * tb_dtype_size(dtype);
        tb_expected piece = {run->output, run->first + at * run->step,
                             run->step,   tb_min(PIECE, run->count - at),
                             elements,    scales};
        for (int64_t i = 0; i < piece.count; i++) {
            tb_value value = tb_decode(dtype, elements + i * tb_dtype_size(dtype));
            double size = value.im != 0 ? hypot(value.re, value.im) : fabs(value.re);
            scales[i] = !isfinite(size) && c->is_made_up_finite ? NOT_JUDGED
                        : run->scales                           ? run->scales[at + i]
                                                                : size;
        }
        s->next->take(s->next, &piece);
    }
}

void model_reference(const tb_call *call, int part, int parts, tb_expected_sink *sink) {
    model_call m;
    model_sink filter = {{pass_on}, call, .next = sink};
    if (model_of((const ascendc_op *)call->op) && bind_model(call, &m, &(tb_error){""}))
        tb_kind_of(m.call.op)->reference(&m.call, part, parts, &filter.sink);
}

static void keep_values(tb_expected_sink *sink, const tb_expected *run) {
    const model_sink *s = (const model_sink *)sink;
    const ascendc_call *c = s->call->front_state;
    for (int64_t i = 0; c->from_model[run->output] && i < run->count; i++)
        s->values[run->output][run->first + i * run->step] = ((const double *)run->elements)[i];
}

void model_evaluate(const tb_call *call, const tb_tensor *inputs, double *const *values) {
    model_call m;
    if (!model_of((const ascendc_op *)call->op) || !bind_model(call, &m, &(tb_error){""}) ||
        tb_dtype_kind(m.call.result_dtype) != TB_KIND_FLOATING ||
        tb_dtype_kind(call->out.dtype) != TB_KIND_FLOATING)
        return;
    m.call.inputs = inputs;
    m.call.result_dtype = TB_F64;
    m.call.dtype = inputs->dtype == TB_F64 ? TB_F64 : m.call.dtype;
    for (int i = 0; i < tb_output_count(&m.call); i++)
        ((tb_tensor *)tb_output(&m.call, i))->dtype = TB_F64;
    model_sink keeper = {{keep_values}, call, .values = values};
    tb_kind_of(m.call.op)->reference(&m.call, 0, 1, &keeper.sink);
}
