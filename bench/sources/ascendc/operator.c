/* Binds a workload to a prototype. */
#include "bench/sources/ascendc/operator.h"

#include "bench/axes/axes.h"
#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/data/bin_file.h"
#include "bench/data/given.h"
#include "bench/sources/ascendc/fields.h"
#include "bench/sources/ascendc/versions.h"
#include "kernels/acl/handles.h"
#include "tilebench/rows.h"

/* TB_MASK for one that tilebench has not. An int4 tensor is its bytes. */
static tb_dtype our_dtype(int number) {
    if (number == TB_HOST_INT4)
        return TB_U8;
    tb_dtype dtype;
    return tb_dtype_of_acl(number, &dtype) ? dtype : TB_MASK;
}

static int tensor_count(const tb_host_prototype *p) {
    return p->input_count + p->output_count;
}

/* A list of one dtype holds in every combination. */
static int dtype_in(const tb_host_param *param, int combination) {
    return param->dtype_count == 1            ? param->dtypes[0]
           : combination < param->dtype_count ? param->dtypes[combination]
                                              : -1;
}

static bool is_usable(const tb_host_prototype *p, int combination) {
    bool usable = true, listed = !combination;
    for (int i = 0; i < tensor_count(p); i++) {
        usable &= our_dtype(dtype_in(&p->params[i], combination)) != TB_MASK;
        listed |= combination < p->params[i].dtype_count;
    }
    return usable && listed;
}

char *dtype_choices(const tb_op *op) {
    const tb_host_prototype *p = prototype_of(op);
    char *choices = NULL;
    for (int k = 0; k < TB_HOST_LIST; k++) {
        autofree char *each = NULL;
        bool same = true;
        for (int i = 0; i < p->input_count && is_usable(p, k); i++) {
            if (!is_left_out(data_for(op, i)))
                append_text(&each, "+", "%s", tb_dtype_name(our_dtype(dtype_in(&p->params[i], k))));
            same &= dtype_in(&p->params[i], k) == dtype_in(p->params, k);
        }
        if (each)
            append_text(&choices, ",", "%.*s", (int)strcspn(each, same ? "+" : ""), each);
    }
    return choices ? choices : format_text("%s", "");
}

/* 0 if the combination does not suit the workload. A dtype that is named alone must be the first
 * input's, and had better be the others'. */
static int suitability(const workload *w, const ascendc_call *c, int combination) {
    const tb_host_prototype *p = c->prototype;
    int score = is_usable(p, combination);
    for (int i = 0, place = 0; score && i < tensor_count(p); i++) {
        int output = i - p->input_count;
        if (output < 0 && c->inputs[i] < 0)
            continue;
        tb_dtype dtype = our_dtype(dtype_in(&p->params[i], combination));
        if ((place < w->dtypes.count && dtype != w->dtypes.each[place]) ||
            (!place && dtype != w->dtype) ||
            (output >= 0 && output < w->out_dtypes.count && dtype != w->out_dtypes.each[output]))
            return 0;
        score += output < 0 && dtype == w->dtype;
        place++;
    }
    return score;
}

static bool choose_dtypes(const workload *w, ascendc_call *c) {
    const tb_host_prototype *p = c->prototype;
    int best = 0;
    for (int k = 1; k < TB_HOST_LIST; k++)
        best = suitability(w, c, k) > suitability(w, c, best) ? k : best;
    for (int i = 0; i < tensor_count(p); i++)
        c->host.tensors[i].dtype = dtype_in(&p->params[i], best);
    if (suitability(w, c, best))
        return true;
    autofree char *asked = axis_text(AXIS_DTYPE, w, NULL), *choices = dtype_choices(w->op);
    tb_fail(&c->refusal, "%s does not take %s%s%s; its prototype has %s", w->op->name, asked,
            w->out_dtypes.count ? " to " : "",
            w->out_dtypes.count ? tb_dtype_name(*w->out_dtypes.each) : "",
            *choices ? choices : "no dtypes that tilebench knows");
    return false;
}

/* A list of shapes may leave optional inputs out at its end, or go on to the outputs. */
static int choose_inputs(const workload *w, ascendc_call *c) {
    const tb_host_prototype *p = c->prototype;
    autofree char *names = format_text("%s", "");
    int count = 0, listed = w->shapes.inputs ? w->shapes.inputs : w->shapes.count;
    bool lacks = false;
    for (int i = 0; i < tensor_count(p); i++) {
        const tb_host_param *param = &p->params[i];
        bool left_out = is_left_out(data_for(w->op, i));
        bool unlisted = i < p->input_count && listed && count >= listed;
        bool absent = left_out || (unlisted && param->is_optional);
        if (absent && (!param->is_optional || i >= p->input_count))
            tb_fail(&c->refusal, "%s is no optional input, so it cannot be left out", param->name);
        lacks |= unlisted && !absent;
        c->host.tensors[i].is_absent = absent;
        if (i < p->input_count)
            c->inputs[i] = absent ? -1 : count++;
        if (!left_out)
            append_text(&names, i == p->input_count ? ", then if need be " : "+", "%s",
                        param->name);
    }
    if (w->shapes.inputs && listed != count)
        tb_fail(&c->refusal, "the case has %d input%s, but %s takes %s", listed, plural(listed),
                w->op->name, names);
    else if (lacks || tb_max(listed, w->dtypes.count) > count + p->output_count)
        tb_fail(&c->refusal, "%s takes a shape and a dtype for all inputs, or one each for %s",
                w->op->name, names);
    if (!count || !p->output_count || p->output_count > TB_MAX_OUTPUTS)
        tb_fail(&c->refusal, "%s needs an input, and 1 to %d outputs", w->op->name, TB_MAX_OUTPUTS);
    if (w->layout != LAYOUT_CONTIGUOUS)
        tb_fail(&c->refusal, "an Ascend C kernel takes contiguous tensors only");
    return count;
}

static void describe(tb_host_tensor *to, const extents *shape) {
    to->rank = shape->rank;
    memcpy(to->shape, shape->sizes, shape->rank * sizeof *shape->sizes);
}

static tb_tensor tensor_from(const tb_host_tensor *from) {
    tb_tensor t = {.dtype = our_dtype(from->dtype), .rank = from->rank};
    memcpy(t.shape, from->shape, t.rank * sizeof *t.shape);
    if (from->dtype == TB_HOST_INT4 && t.rank)
        t.shape[t.rank - 1] = tb_ceil_div(t.shape[t.rank - 1], 2);
    tb_make_contiguous(&t);
    return t;
}

/* One shape alone gives the others by the spec. With --like, weights have the length of a row. */
static extents shape_for(const workload *w, int input) {
    extents stated;
    if (shape_from_spec(w, input, &stated))
        return stated;
    const tb_op *like = options_of(w->op)->like;
    const tb_row_op *rows = like ? like->rows : NULL;
    bool is_weight = rows && input < TB_MAX_INPUTS && rows->weights >> input & 1 && w->shape.rank;
    return is_weight ? (extents){1, {w->shape.sizes[w->shape.rank - 1]}} : w->shape;
}

static void start_call(const workload *w, tb_call *call) {
    ascendc_call *c = allocate(1, sizeof *c);
    const tb_host_prototype *p = c->prototype = prototype_of(w->op);
    c->op = (const ascendc_op *)w->op;
    c->host.input_count = p->input_count;
    c->host.output_count = p->output_count;
    c->host.has_output_dtypes = w->out_dtypes.count || w->dtypes.count > p->input_count;
    int count = choose_inputs(w, c);
    bool typed = !c->refusal.message[0] && choose_dtypes(w, c);
    tb_tensor *inputs = allocate(count + 1, sizeof *inputs);
    for (int i = 0; i < p->input_count; i++) {
        int place = c->inputs[i];
        if (place < 0)
            continue;
        extents shape = place < w->shapes.count ? w->shapes.each[place] : shape_for(w, place);
        describe(&c->host.tensors[i], &shape);
        inputs[place] = tensor_from(&c->host.tensors[i]);
        if (!typed)
            inputs[place].dtype = place < w->dtypes.count ? w->dtypes.each[place] : w->dtype;
    }
    tb_call_init(call, w->op, inputs, count);
    call->dtype = w->dtype;
    call->front_state = c;
}

static bool has_size(const tb_host_tensor *t) {
    return t->rank >= 0 && t->rank <= TB_MAX_RANK && tb_count_elements(t->shape, t->rank) >= 0;
}

/* One that inference leaves open is like the input that it overwrites, or else like the first. */
static bool bind_output(const workload *w, tb_call *call, int output, tb_error *why_not) {
    ascendc_call *c = call->front_state;
    const tb_host_prototype *p = c->prototype;
    const char *name = p->params[p->input_count + output].name;
    tb_host_tensor *described = &c->host.tensors[p->input_count + output];
    c->overwrites[output] = -1;
    for (int i = 0; i < p->input_count; i++)
        if (c->inputs[i] >= 0 && !strcmp(p->params[i].name, name))
            c->overwrites[output] = i;
    const tb_tensor *input =
        c->overwrites[output] < 0 ? NULL : tensor_at(call, c->overwrites[output]);
    c->is_inferred[output] = has_size(described);
    extents alike = input ? extents_of(input) : w->shape;
    if (!input && call->input_count + output < w->shapes.count)
        describe(described, &w->shapes.each[call->input_count + output]);
    else if (input || described->rank < 0)
        describe(described, &alike);
    if (c->op->spec.has_reference && described->rank <= TB_MAX_RANK &&
        tb_count_elements(described->shape, described->rank) < 0)
        describe(described, &alike);
    if (!has_size(described))
        return tb_fail(why_not,
                       "shape inference leaves the size of %s unknown or too large; give "
                       "it in --shape, after the inputs'",
                       name);
    tb_tensor *t = output ? &call->more_outs[output - 1] : &call->out;
    *t = tensor_from(described);
    return !input || input->dtype == t->dtype ||
           tb_fail(why_not, "the output %s has another dtype than the input of that name", name);
}

void offer_output_shape(const workload *w, tb_call *call, int output, const tb_tensor *shape) {
    ascendc_call *c = call->front_state;
    if (c->overwrites[output] >= 0 || call->input_count + output < w->shapes.count)
        return;
    tb_host_tensor *described = &c->host.tensors[c->prototype->input_count + output];
    const tb_tensor *inferred = tb_output(call, output);
    if (c->is_inferred[output] && tb_elements(inferred) != tb_elements(shape))
        tb_fail(&c->misinferred, "InferShape gives %s the shape %s, but the reference gives it %s",
                c->prototype->params[c->prototype->input_count + output].name,
                tb_show_shape(inferred).text, tb_show_shape(shape).text);
    extents sizes = shape->rank ? extents_of(shape) : (extents){1, {1}};
    describe(described, &sizes);
    *(output ? &call->more_outs[output - 1] : &call->out) = tensor_from(described);
}

static bool bind(const workload *w, tb_call *call, tb_error *why_not) {
    ascendc_call *c = call->front_state;
    const tb_host_prototype *p = c->prototype;
    if (c->refusal.message[0])
        return tb_fail(why_not, "%s", c->refusal.message);
    if (!read_attributes_at_sizes(w, call, why_not))
        return false;
    for (int i = p->input_count; i < tensor_count(p); i++)
        c->host.tensors[i].rank = -1;
    if (w->shapes.count < call->input_count + p->output_count && !infer_shapes(c, why_not))
        return false;
    call->more_count = p->output_count - 1;
    call->more_outs = allocate(p->output_count, sizeof *call->more_outs);
    for (int output = 0; output < p->output_count; output++)
        if (!bind_output(w, call, output, why_not))
            return false;
    call->result_dtype = call->out.dtype;
    for (int i = 0; i < tensor_count(p); i++) {
        const char *text = tensor_at(call, i) ? data_for(w->op, i) : NULL;
        input_data *flag = &c->from_flags[i];
        if (text && !(input_data_parse(text, flag, why_not) &&
                      (!flag->path || bin_fits(flag->path, tensor_at(call, i), why_not))))
            return fail_within(why_not, "--data %s", p->params[i].name);
        if (text)
            c->data[i] = flag;
        else if (i < p->input_count && c->inputs[i] >= 0 && w->data &&
                 is_given(&w->data[c->inputs[i]]))
            c->data[i] = &w->data[c->inputs[i]];
        else if (i >= p->input_count && is_given(&c->op->spec.ranges[i]))
            c->data[i] = &c->op->spec.ranges[i];
    }
    return bind_reference(w, call, why_not);
}

const tb_tensor *tensor_at(const tb_call *call, int index) {
    const ascendc_call *c = call->front_state;
    int output = index - c->prototype->input_count;
    return output >= 0            ? tb_output(call, output)
           : c->inputs[index] < 0 ? NULL
                                  : &call->inputs[c->inputs[index]];
}

static const char *attribute_name(const tb_op *op, int index) {
    const tb_host_prototype *p = prototype_of(op);
    return index < p->attr_count ? p->attr_names[index] : NULL;
}

static bool set_attribute(workload *w, const char *name, const char *value, pool *storage,
                          tb_error *error) {
    (void)error; /* bind() reads it */
    char *text = format_text("%s", w->text_attrs ? w->text_attrs : "");
    append_text(&text, ",", "%s=%s", name, value);
    w->text_attrs = pool_take(storage, text);
    return true;
}

static bool prepare(const tb_op *base, tb_error *error) {
    ascendc_op *op = (ascendc_op *)base;
    if (op->prototype)
        return true;
    const host_build *host = build_host(op->source, "", error);
    if (!host || !parse_expectations(op, host->prototype, error) ||
        !load_spec(op, host->prototype, error))
        return false;
    op->prototype = host->prototype;
    state_domain(op, op->prototype);
    return true;
}

static const op_domain *domain(const tb_op *op) {
    return &((const ascendc_op *)op)->domain;
}

static bool can_set(const tb_op *op, const char *name, tb_error *error) {
    return check_constant(((const ascendc_op *)op)->source, name, error);
}

static void prepare_settings(const tb_op *op, const char *const *settings, int count) {
    build_hosts_ahead(((const ascendc_op *)op)->source, settings, count);
}

static void offer_reference(const tb_op *base, const tb_op *namesake) {
    ascendc_op *op = (ascendc_op *)base;
    if (op->like || op->options->like || op->options->expectations.count || op->spec.has_reference)
        return;
    op->like = namesake;
    warning("%s is compared with the built-in %s; --expect or --like names another reference",
            base->name, namesake->name);
}

static bool stands_for(const tb_op *op, const char *type, const tb_op *model) {
    static const char usual_ending[] = "_custom";
    size_t length = strlen(op->name), ending = strlen(usual_ending);
    bool is_custom = length > ending && !strcmp(op->name + length - ending, usual_ending);
    return same_name(op->name, length, type) ||
           (options_of(op)->like ? options_of(op)->like == model
                                 : is_custom && same_name(op->name, length - ending, type));
}

static json_t *words_to_json(const word_list *words) {
    json_t *list = json_array();
    for (size_t i = 0; i < words->count; i++)
        json_array_append_new(list, text_to_json(words->items[i]));
    return list;
}

static json_t *describe_source(const tb_op *base, tb_error *error) {
    const ascendc_op *op = (const ascendc_op *)base;
    const ascendc_options *o = op->options;
    uint64_t code, files = 0;
    if (!operator_digest(op->source, &code, error))
        return NULL;
    for (size_t i = 0; i < o->data.count; i++)
        files = hash_contents(files, skip_space(strchr(o->data.items[i], '=') + 1));
    const tb_op *like = o->like ? o->like : op->like;
    bool has_spec = op->spec.path && !*op->spec.lack.message;
    return json_pack("{so so so ss* so so* so* so*}", "code", hash_to_json(code), "cxxflags",
                     words_to_json(&o->cxxflags), "expect", words_to_json(&o->expectations), "like",
                     like ? like->name : NULL, "data", words_to_json(&o->data), "data_files",
                     files ? hash_to_json(files) : NULL, "time_limit_s",
                     o->time_limit_s > 0 ? json_real(o->time_limit_s) : NULL, "spec",
                     has_spec ? hash_to_json(hash_contents(0, op->spec.path)) : NULL);
}

static void count_bytes(const tb_call *call, tb_footprint *footprint, tb_view *views) {
    (void)views;
    const ascendc_call *c = call->front_state;
    int size = tb_dtype_size(call->out.dtype);
    *footprint = (tb_footprint){.elements = tb_elements(&call->out), size, size};
    for (int i = 0; i < call->input_count; i++)
        footprint->bytes_read += tensor_bytes(&call->inputs[i]);
    for (int i = 0; i < tb_output_count(call); i++) {
        footprint->bytes_written += tensor_bytes(tb_output(call, i));
        footprint->in_place |= c->overwrites[i] >= 0;
    }
}

const tb_op_kind ascendc_kind = {
    .footprint = count_bytes,
    .reference = ascendc_reference,
    .front = &(const op_front){.has_tiling_function = true,
                               .lists_outputs = true,
                               .domain = &ascendc_domain,
                               .prepare = prepare,
                               .domain_of = domain,
                               .start_call = start_call,
                               .bind = bind,
                               .ready_reference = ready_reference,
                               .evaluate = evaluate_reference,
                               .attribute_name = attribute_name,
                               .set_attribute = set_attribute,
                               .check_constant = can_set,
                               .check_field = check_tiling_field,
                               .version_at = ascendc_version_at,
                               .stands_for = stands_for,
                               .prepare_settings = prepare_settings,
                               .offer_reference = offer_reference,
                               .describe_source = describe_source},
};
