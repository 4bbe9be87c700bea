/* The data that an Ascend C kernel can be held to. Its reference tells which that is. */
#include <math.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/data/bin_file.h"
#include "bench/sources/ascendc/operator.h"
#include "kernels/tensor/reference.h"
#include "tilebench/rows.h"

enum { ENOUGH_TO_TELL = 256 };

const char *data_spec(const char *item, const char *tensor) {
    size_t length = strlen(tensor);
    return !strncasecmp(item, tensor, length) && item[length] == '=' ? item + length + 1 : NULL;
}

const char *data_for(const tb_op *op, int index) {
    const tb_host_prototype *p = prototype_of(op);
    const char *name = p->params[index].name, *found = NULL;
    for (int input = 0; index >= p->input_count && input < p->input_count; input++)
        if (!strcmp(name, p->params[input].name))
            return NULL;
    for (size_t i = options_of(op)->data.count; i && !found; i--)
        found = data_spec(options_of(op)->data.items[i - 1], name);
    return found;
}

/* A sound kernel must be right here: the result fits its output, and does not hang on the last bit
 * of a large number, as a sine does. */
static bool is_well_conditioned(element_reader *r, int64_t index) {
    tb_dtype dtype = tb_output(r->call, r->output)->dtype;
    read_element(r, index);
    double scale, other_scale, value = reference_value(r, &scale);
    if (!dtype_holds(dtype, value) || !(dtype_holds(dtype, scale) || dtype_holds(dtype, -scale)))
        return false;
    bool is_far = false;
    for (int i = 0, count = prototype_of(r->call->op)->input_count; i < count; i++)
        if (fabs(r->numbers[i]) == FAR_EDGE &&
            tb_dtype_kind(r->used[i]->dtype) != TB_KIND_INTEGER) {
            r->numbers[i] *= 1 + ascendc_tolerance(r->used[i]->dtype).relative / 4;
            is_far = true;
        }
    tb_tolerance allowed = ascendc_tolerance(dtype);
    return !is_far || fabs(reference_value(r, &other_scale) - value) <=
                          allowed.absolute + allowed.relative * scale;
}

/* What a spec leaves undefined is not judged, so it takes any edge. */
static void judge_edges(const tb_call *call, edge_value *edges, int count) {
    const ascendc_call *c = call->front_state;
    for (int i = 0; i < tb_output_count(call); i++) {
        if (!c->op->expected[i] && !c->from_model[i])
            continue;
        element_reader r = reader_for(call, i);
        for (edge_value *e = edges; e < edges + count; e++)
            e->stays = e->stays && is_well_conditioned(&r, e->index);
    }
}

/* One that broadcasts, or that another kind of reference reads, has a say in other elements too. */
static bool takes_edges(const tb_call *call, int input) {
    const ascendc_call *c = call->front_state;
    const tb_tensor *t = tensor_at(call, input);
    if (!reference_reads(call, input) || t->dtype == TB_BOOL ||
        tb_dtype_kind(t->dtype) == TB_KIND_COMPLEX)
        return false;
    const tb_op *model = model_of((const ascendc_op *)call->op);
    if (model && tb_kind_of(model) != &tb_elementwise_kind)
        return false;
    for (int i = 0; i < tb_output_count(call); i++)
        if ((c->op->expected[i] || c->from_model[i]) &&
            tb_elements(tb_output(call, i)) != tb_elements(t))
            return false;
    return true;
}

/* A kernel that gave only NaNs, or only zeros, must not pass unremarked. */
static bool expects_something(const tb_call *call, int output, tb_error *why_not) {
    static bool warned;
    const ascendc_call *c = call->front_state;
    const tb_tensor *out = tb_output(call, output);
    int64_t count = tb_elements(out);
    if (!c->op->expected[output] || count < ENOUGH_TO_TELL)
        return true;
    element_reader r = reader_for(call, output);
    double scale, largest = NAN, allowed = ascendc_tolerance(out->dtype).absolute;
    for (int64_t i = 0; i < count && !(largest > allowed); i++) {
        read_element(&r, i);
        largest = fmax(largest, fabs(reference_value(&r, &scale)));
    }
    const char *name = c->prototype->params[c->prototype->input_count + output].name;
    if (isnan(largest))
        return tb_fail(
            why_not,
            "--expect is NaN in every element of %s, which proves nothing; give the inputs a range "
            "with --data NAME=LOW..HIGH",
            name);
    if (largest > 0 && largest <= allowed && !warned) {
        warned = true;
        warning(
            "--expect is below %g in every element of %s, so most zeros pass unless --atol is less",
            allowed, name);
    }
    return true;
}

static bool can_prove(const tb_call *call, tb_error *why_not) {
    const ascendc_call *c = call->front_state;
    bool reads_made_up = false;
    for (int i = 0; i < c->prototype->input_count; i++)
        reads_made_up |= tensor_at(call, i) && !c->data[i] && reference_reads(call, i);
    for (int i = 0; reads_made_up && i < tb_output_count(call); i++)
        if (!expects_something(call, i, why_not))
            return false;
    return true;
}

static void narrow(const tb_call *call, int input, input_choice *choice) {
    const ascendc_call *c = call->front_state;
    int index = 0; /* in the prototype */
    while (c->inputs[index] != input)
        index++;
    choice->given = c->data[index] ? c->data[index] : choice->given;
    choice->judge_edges = !choice->given && takes_edges(call, index) ? judge_edges : NULL;
    if (choice->kind == DATA_PLAIN) /* its path may follow its data: time what was checked */
        choice->kind = DATA_FINITE;
    bool is_ordinary = choice->kind == DATA_FINITE || choice->kind == DATA_AWKWARD ||
                       choice->kind == DATA_EDGES || choice->kind == DATA_NON_FINITE;
    if (!is_ordinary || (c->op->spec.has_reference && choice->kind != DATA_EDGES))
        choice->judge_edges = NULL;
    if (is_given(&c->op->spec.ranges[index]))
        choice->range = &c->op->spec.ranges[index];
    if (choice->kind == DATA_NON_FINITE &&
        is_about_non_finite(c->op)) /* it must bear extremes too */
        choice->kind = DATA_AWKWARD;
    if (tb_dtype_kind(call->inputs[input].dtype) == TB_KIND_INTEGER)
        choice->kind = is_ordinary                     ? DATA_SMALL
                       : choice->kind == DATA_POSITIVE ? DATA_SMALL_POSITIVE
                                                       : choice->kind;
    else if (is_like_softmax(call) && choice->kind == DATA_FINITE)
        choice->kind = DATA_FAR_BELOW;
}

/* On ordinary data an integer may wrap, as the reference's does. */
static bool is_sound_result(tb_dtype dtype, data_kind kind, double value, double scale) {
    return kind == DATA_FINITE || dtype == TB_BOOL
               ? isfinite(value)
               : dtype_holds(dtype, value) &&
                     (dtype_holds(dtype, scale) || dtype_holds(dtype, -scale));
}

static bool is_defined(element_reader *r, int64_t index, data_kind kind) {
    read_element(r, index);
    double scale, value = reference_value(r, &scale);
    return is_sound_result(tb_output(r->call, r->output)->dtype, kind, value, scale);
}

/* Where --expect divides by zero or overflows, one input after another takes a mild value. */
static void repair_element(element_reader *r, int64_t n, data_kind kind) {
    const ascendc_call *c = r->call->front_state;
    const double mild[] = {1.25 + (double)(n % 23) / 4, (double)(1 + n % 29) / 32};
    for (size_t m = 0; m < COUNT_OF(mild) && !is_defined(r, n, kind); m++) {
        for (int i = c->prototype->input_count - 1; i >= 0 && !is_defined(r, n, kind); i--) {
            const tb_tensor *t = r->used[i];
            const input_data *range = &c->op->spec.ranges[i];
            bool is_whole = t && tb_dtype_kind(t->dtype) <= TB_KIND_INTEGER;
            double value = is_whole ? ceil(mild[m]) : mild[m];
            if (t && !c->data[i] && (!is_given(range) || (value >= range->a && value <= range->b)))
                tb_encode(tb_real(value), TB_F64, t->dtype, element_at(t, place_of(r, i, n)));
        }
    }
}

/* The repair of an input that broadcasts may undo other elements, so the rest of its run is looked
 * at again. */
static void repair(const tb_call *call, int output, data_kind kind) {
    const tb_tensor *out = tb_output(call, output);
    element_reader r = reader_for(call, output);
    double values[EXPRESSION_RUN], scales[EXPRESSION_RUN];
    double most = tb_dtype_kind(out->dtype) >= TB_KIND_FLOATING ? largest_held(out->dtype) : -1;
    for (int64_t first = 0, all = tb_elements(out); first < all; first += EXPRESSION_RUN) {
        int count = (int)tb_min(EXPRESSION_RUN, all - first), n = 0;
        expected_values(&r, first, count, values, scales);
        while (n < count && ((fabs(values[n]) <= most && scales[n] <= most) ||
                             is_sound_result(out->dtype, kind, values[n], scales[n])))
            n++;
        for (; n < count; n++)
            repair_element(&r, first + n, kind);
    }
}

static bool complete(const tb_call *call, data_kind kind, uint64_t seed, tb_error *error) {
    ascendc_call *c = call->front_state;
    c->kind = kind;
    bool is_finite = kind != DATA_NON_FINITE && kind != DATA_AWKWARD && !is_about_non_finite(c->op);
    c->is_made_up_finite = is_finite;
    for (int i = 0; i < c->prototype->input_count; i++)
        c->is_made_up_finite &= !c->data[i];
    for (int i = 0; is_finite && i < tb_output_count(call); i++)
        if (c->op->expected[i])
            repair(call, i, kind);
    return complete_by_spec(call, kind, seed, error);
}

void state_domain(ascendc_op *op, const tb_host_prototype *p) {
    const ascendc_options *o = op->options;
    op_domain *domain = &op->domain;
    bool is_bounded = true;
    for (int i = 0; i < p->input_count; i++)
        is_bounded &= is_given(&op->spec.ranges[i]);
    bool has_reference = o->like || o->expectations.count || op->spec.has_reference;
    domain->is_given = has_reference || op->spec.path;
    domain->data_kinds = has_reference ? FINITE_KINDS : 1 << DATA_FINITE;
    if (!op->spec.has_reference) /* its ordinary data has the edges */
        domain->data_kinds &= ~(1 << DATA_EDGES);
    if (!is_bounded &&
        (is_about_non_finite(op) || (op->spec.has_reference && !o->like && !o->expectations.count)))
        domain->data_kinds |= 1 << DATA_NON_FINITE;
}

const data_domain ascendc_domain = {narrow, can_prove, complete};
