/* What an Ascend C operator's outputs should be: --expect, --like, its spec, or what it gave
 * before. */
#include <math.h>

#include "bench/base/errors.h"
#include "bench/base/text.h"
#include "bench/data/bin_file.h"
#include "bench/sources/ascendc/operator.h"
#include "kernels/tensor/reference.h"

enum { NAMES = TB_HOST_TENSORS + TB_HOST_ATTRS, RUN = EXPRESSION_RUN };

/* A kernel rounds after each of its steps, where the reference rounds once. */
tb_tolerance ascendc_tolerance(tb_dtype dtype) {
    return dtype == TB_F16                            ? (tb_tolerance){1e-3, 4e-3}
           : dtype == TB_BF16                         ? (tb_tolerance){4e-3, 1.6e-2}
           : tb_dtype_kind(dtype) >= TB_KIND_FLOATING ? (tb_tolerance){1e-5, 1e-4}
                                                      : (tb_tolerance){0, 0};
}

/* The usual absolute tolerance is more than most shares of a long row. */
static tb_tolerance softmax_tolerance(tb_dtype dtype) {
    return dtype == TB_F16 ? (tb_tolerance){0x1p-22, 1e-2}
                           : (tb_tolerance){0x1p-120, ascendc_tolerance(dtype).relative};
}

/* The output that "NAME = EXPR" is for, and the EXPR; without a name, the first. Or -1. */
static int output_of(const ascendc_op *op, const tb_host_prototype *p, const char **text,
                     tb_error *error) {
    const char *name = skip_space(*text), *equals = skip_space(name + word_length(name));
    if (*equals != '=' || equals[1] == '=')
        return 0;
    *text = equals + 1;
    for (int i = 0; i < p->output_count; i++)
        if (same_name(name, word_length(name), p->params[p->input_count + i].name))
            return i;
    tb_fail(error, "--expect: %s has no output '%.*s'", op->op.name, (int)word_length(name), name);
    return -1;
}

bool parse_expectations(ascendc_op *op, const tb_host_prototype *p, tb_error *error) {
    const ascendc_options *o = op->options;
    const char *names[NAMES] = {0};
    for (int i = 0; i < p->input_count; i++)
        names[i] = p->params[i].name;
    for (int a = 0; a < p->attr_count; a++)
        if (p->attr_defaults[a].type <= TB_HOST_BOOL)
            names[TB_HOST_TENSORS + a] = p->attr_names[a];
    for (size_t i = 0; i < o->expectations.count; i++) {
        const char *text = o->expectations.items[i];
        int output = output_of(op, p, &text, error);
        if (output < 0)
            return false;
        if (op->expected[output] || (o->like && !output))
            return tb_fail(
                error, "%s has two references; name the output of each, as --expect 'OUTPUT = ...'",
                p->params[p->input_count + output].name);
        if (!(op->expected[output] = expression_parse(text, names, NAMES, error)))
            return fail_within(error, "--expect '%.200s'", o->expectations.items[i]);
    }
    return true;
}

static bool spreads_over(const tb_tensor *input, const tb_tensor *out) {
    tb_tensor both[] = {*input, *out}, joined;
    return tb_elements(input) == tb_elements(out) ||
           (tb_infer_elementwise(&(tb_call){.inputs = both, 2}, &joined, &(tb_error){""}) &&
            tb_same_shape(&joined, out));
}

bool bind_reference(const workload *w, tb_call *call, tb_error *why_not) {
    const ascendc_call *c = call->front_state;
    const tb_host_prototype *p = c->prototype;
    for (int output = 0; output < p->output_count; output++) {
        for (int i = 0; c->op->expected[output] && i < p->input_count; i++) {
            const tb_tensor *input = tensor_at(call, i), *out = tb_output(call, output);
            if (expression_uses(c->op->expected[output], i) && !(input && spreads_over(input, out)))
                return tb_fail(why_not,
                               "--expect goes element by element, but %s %s the output's %s",
                               p->params[i].name, input ? "does not broadcast to" : "is absent for",
                               tb_show_shape(out).text);
            if (expression_takes_bits_of(c->op->expected[output], i) &&
                tb_dtype_kind(input->dtype) >= TB_KIND_FLOATING)
                return tb_fail(
                    why_not,
                    "--expect takes the bits of %s, which is no integer; a power is pow(x, 2)",
                    p->params[i].name);
        }
    }
    ((ascendc_op *)c->op)->op.tolerance =
        is_like_softmax(call) ? softmax_tolerance : ascendc_tolerance;
    return bind_model_outputs(w, call, why_not) && bind_spec(w, call, why_not);
}

bool has_reference(const tb_call *call, int output) {
    const ascendc_call *c = call->front_state;
    return c->op->expected[output] || c->from_model[output] || c->from_spec[output];
}

bool reference_reads(const tb_call *call, int input) {
    const ascendc_call *c = call->front_state;
    bool reads = model_of(c->op) || c->op->spec.has_reference;
    for (int i = 0; i < tb_output_count(call); i++)
        reads |= c->op->expected[i] && expression_uses(c->op->expected[i], input);
    return reads;
}

double reference_value(const element_reader *r, double *largest_term) {
    const ascendc_call *c = r->call->front_state;
    if (c->op->expected[r->output])
        return expression_value(c->op->expected[r->output], r->numbers, largest_term);
    double value = model_value(r->call, r->numbers);
    *largest_term = fabs(value);
    return value;
}

/* Most kernels promise nothing of such numbers, so only one that is about them gets them. */
bool is_about_non_finite(const ascendc_op *op) {
    const ascendc_options *o = op->options;
    const tb_op *model = model_of(op);
    bool wants = model && tb_op_attr(model, "nan") >= 0;
    for (size_t i = 0; i < o->expectations.count; i++) {
        const char *text = o->expectations.items[i];
        wants |= strstr(text, "isnan") || strstr(text, "isinf") || strstr(text, "isfinite");
    }
    return wants;
}

static double number_at(const tb_tensor *t, const void *data, int64_t index) {
    return tb_decode(t->dtype, (const char *)data + index * tb_dtype_size(t->dtype)).re;
}

static int64_t broadcast_index(const tb_tensor *input, const tb_tensor *out, int64_t index) {
    int64_t place = 0;
    for (int d = input->rank - 1, o = out->rank - 1; d >= 0; index /= out->shape[o--], d--)
        place += input->shape[d] > 1 ? index % out->shape[o] * input->strides[d] : 0;
    return place;
}

element_reader reader_for(const tb_call *call, int output) {
    const ascendc_call *c = call->front_state;
    const expression *e = c->op->expected[output];
    element_reader r = {call, .output = output};
    for (int i = 0; i < c->prototype->input_count; i++) {
        r.used[i] = !e || expression_uses(e, i) ? tensor_at(call, i) : NULL;
        r.is_dense[i] = r.used[i] && tb_elements(r.used[i]) == tb_elements(tb_output(call, output));
    }
    for (int a = 0; a < c->host.attr_count; a++)
        r.numbers[TB_HOST_TENSORS + a] = attribute_number(&c->host.attrs[a]);
    return r;
}

int64_t place_of(const element_reader *r, int input, int64_t index) {
    return r->is_dense[input]
               ? index
               : broadcast_index(r->used[input], tb_output(r->call, r->output), index);
}

void read_element(element_reader *r, int64_t index) {
    for (int i = 0, count = prototype_of(r->call->op)->input_count; i < count; i++)
        if (r->used[i])
            r->numbers[i] = number_at(r->used[i], r->used[i]->data, place_of(r, i, index));
}

void expected_values(const element_reader *r, int64_t first, int count, double *values,
                     double *largest_terms) {
    const ascendc_call *c = r->call->front_state;
    double numbers[TB_HOST_TENSORS][RUN];
    const double *runs[NAMES] = {0};
    for (int i = 0; i < c->prototype->input_count; i++) {
        const tb_tensor *t = r->used[i];
        if (!t)
            continue;
        if (r->is_dense[i])
            tb_decode_reals(t->dtype, element_at(t, first), count, numbers[i]);
        for (int n = 0; !r->is_dense[i] && n < count; n++)
            numbers[i][n] = number_at(t, t->data, place_of(r, i, first + n));
        runs[i] = numbers[i];
    }
    expression_values(c->op->expected[r->output], r->numbers, runs, count, values, largest_terms);
}

static void evaluate(const tb_call *call, tb_expected run, int64_t end, tb_expected_sink *sink) {
    const tb_tensor *out = tb_output(call, run.output);
    bool is_whole = tb_dtype_kind(out->dtype) == TB_KIND_INTEGER;
    bool is_real = tb_dtype_kind(out->dtype) >= TB_KIND_FLOATING;
    element_reader reader = reader_for(call, run.output);
    double values[RUN], scales[RUN], elements[2 * RUN], most = largest_held(out->dtype);
    run.elements = elements;
    run.scales = scales;
    for (; (run.count = tb_min(RUN, end - run.first)) > 0; run.first += RUN) {
        expected_values(&reader, run.first, (int)run.count, values, scales);
        tb_encode_reals(values, run.count, out->dtype, elements);
        for (int64_t n = 0; n < run.count; n++) {
            if (is_whole && fabs(values[n]) < 0x1p63) /* it wraps */
                tb_encode(tb_int((int64_t)values[n]), TB_I64, out->dtype,
                          (char *)elements + n * tb_dtype_size(out->dtype));
            else if (is_real && isfinite(values[n]) && fabs(values[n]) > most)
                scales[n] = NOT_JUDGED;
        }
        sink->take(sink, &run);
    }
}

/* Another tiling may add in another order, so the tolerance is a share of the largest element. */
static void recall(const tb_call *call, tb_expected run, int64_t end, tb_expected_sink *sink) {
    const tb_tensor *out = tb_output(call, run.output);
    const char *earlier = ((const ascendc_call *)call->front_state)->earlier[run.output];
    double scales[RUN], largest = 0;
    for (int64_t i = 0, count = tb_elements(out); i < count; i++) {
        double size = fabs(number_at(out, earlier, i));
        largest = isfinite(size) ? fmax(largest, size) : largest;
    }
    double terms = 0; /* of an atomic sum, which is rounded after each */
    for (int i = 0; ((const ascendc_call *)call->front_state)->has_atomics && i < call->input_count;
         i++)
        terms = fmax(terms, (double)tb_elements(&call->inputs[i]) / (double)tb_elements(out));
    for (int i = 0; i < RUN; i++)
        scales[i] = largest * (1 + sqrt(terms) / 2);
    run.scales = scales;
    for (; (run.count = tb_min(RUN, end - run.first)) > 0; run.first += RUN) {
        run.elements = earlier + run.first * tb_dtype_size(out->dtype);
        sink->take(sink, &run);
    }
}

void ascendc_reference(const tb_call *call, int part, int parts, tb_expected_sink *sink) {
    const ascendc_call *c = call->front_state;
    for (int output = 0; output < tb_output_count(call); output++) {
        int64_t total = tb_elements(tb_output(call, output)), share = tb_ceil_div(total, parts);
        tb_expected run = {.output = output, .first = part * share, .step = 1};
        if (c->op->expected[output])
            evaluate(call, run, tb_min(run.first + share, total), sink);
        else if (c->from_spec[output])
            spec_expected(c->answer, call, output, part, parts, sink);
        else if (!c->from_model[output] && c->earlier[output])
            recall(call, run, tb_min(run.first + share, total), sink);
    }
    model_reference(call, part, parts, sink);
}

static double largest_of(const tb_tensor *t, double enough) {
    double largest = 0;
    for (int64_t i = 0, count = tb_elements(t); i < count && largest < enough; i++)
        largest = fmax(largest, fabs(number_at(t, t->data, i)));
    return largest;
}

/* Where ordinary inputs give only small results, as in a long softmax, the usual absolute tolerance
 * would let zeros pass. */
bool ready_reference(const tb_call *call, bool has_atomics, double *sizes, tb_error *error) {
    enum { ENOUGH_TO_TELL = 256 };
    ascendc_call *c = call->front_state;
    c->has_atomics = has_atomics;
    if (!c->op->spec.has_reference)
        return true;
    if (!(c->answer = ask_spec(call, false, error)))
        return false;
    bool is_ordinary = c->kind == DATA_FINITE && largest_of(call->inputs, 4) >= 4;
    for (int i = 0; i < tb_output_count(call); i++) {
        if (c->from_spec[i] && !spec_fits(c->answer, call, i, error))
            return false;
        if (c->from_spec[i] && is_ordinary && tb_elements(tb_output(call, i)) >= ENOUGH_TO_TELL)
            sizes[i] = fmin(fmax(largest_of(&c->answer->outputs[i], 1), 0x1p-12), 1);
    }
    return true;
}

void evaluate_reference(const tb_call *call, const tb_tensor *inputs, double *const *values) {
    const ascendc_call *c = call->front_state;
    tb_call moved = *call;
    moved.inputs = inputs;
    model_evaluate(call, inputs, values);
    tb_error ignored;
    const spec_answer *answer = c->op->spec.has_reference ? ask_spec(&moved, true, &ignored) : NULL;
    for (int i = 0; i < tb_output_count(call); i++) {
        bool has_answer = answer && c->from_spec[i] && spec_fits(answer, call, i, &ignored);
        element_reader reader = reader_for(&moved, i);
        int64_t count = tb_elements(tb_output(call, i));
        if (has_answer)
            tb_decode_reals(answer->outputs[i].dtype, answer->outputs[i].data, count, values[i]);
        double scales[RUN];
        for (int64_t n = 0; c->op->expected[i] && n < count; n += RUN)
            expected_values(&reader, n, (int)tb_min(RUN, count - n), values[i] + n, scales);
    }
}
