/* Binds a spec to an operator's prototype, and to each of its calls. */
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "bench/data/bin_file.h"
#include "bench/sources/ascendc/operator.h"
#include "kernels/tensor/reference.h"

/* Above this, the outputs' shapes are found from smaller inputs, where they can be. */
enum { QUICK_ELEMENTS = 1 << 21, PYTHON_BYTES_PER_ELEMENT = 64 };
/* Where they cannot, a search leaves out calls with more elements than this. */
enum { MOST_UNASKED = 1 << 23 };

static bool is_file(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* From the folder of the host's source up to the project's; or NULL. */
static char *usual_path(const project_op *source) {
    size_t shortest = strlen(source->project->path);
    autofree char *folder = format_text("%s", source->host_file);
    for (char *slash; (slash = strrchr(folder, '/')) && (size_t)(slash - folder) + 1 >= shortest;) {
        *slash = '\0';
        char *path = format_text("%s/spec.py", folder);
        if (is_file(path))
            return path;
        free(path);
    }
    return NULL;
}

static json_t *question_for(const ascendc_op *op) {
    return json_pack("{ss sf}", "path", op->spec.path, "time_limit", op->options->time_limit_s);
}

static bool read_patterns(ascendc_op *op, const json_t *texts, tb_error *error) {
    axes a = {.takes_letters = true, .added = op->options->ops};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(texts); i++)
        ok = axis_parse(&a, AXIS_SHAPE, json_string_value(json_array_get(texts, i)), error);
    const axis_list *list = &a.lists[AXIS_SHAPE];
    shape_list *patterns = pool_allocate(&op->storage, list->count, sizeof *patterns);
    for (int i = 0; i < list->count; i++) {
        const axis_value *value = &list->values[i];
        shape_list one = value->shapes.count ? value->shapes : (shape_list){1, &value->shape};
        patterns[i] =
            (shape_list){one.count, pool_copy(&op->storage, one.each, one.count, sizeof(extents))};
    }
    op->domain.patterns = patterns;
    op->domain.pattern_count = list->count;
    op->domain.states_shapes = list->count;
    axes_free(&a);
    return ok || fail_within(error, "shapes");
}

/* Each letter that stands alone in a number's place is replaced by its size. NULL if one has none.
 */
static char *with_letters_replaced(const char *value, const pattern_sizes *sizes) {
    char *text = format_text("%s", "");
    for (const char *at = value; *at;) {
        size_t length = tb_max(word_length(at), 1);
        int letter = length == 1 && isalpha((unsigned char)*at) ? toupper(*at) - 'A' : -1;
        if (letter >= 0 && sizes->letters[letter] < 0) {
            free(text);
            return NULL;
        }
        if (letter >= 0)
            append_text(&text, "", "%" PRId64, sizes->letters[letter]);
        else
            append_text(&text, "", "%.*s", (int)length, at);
        at += length;
    }
    return text;
}

static int attribute_named(const tb_host_prototype *p, const char *name) {
    int a = p->attr_count - 1;
    while (a >= 0 && strcmp(name, p->attr_names[a]) != 0)
        a--;
    return a;
}

/* A letter must be in some pattern, and the value must suit the attribute's type. */
static bool check_value(const ascendc_op *op, const tb_host_prototype *p, int a, const char *value,
                        tb_error *error) {
    pattern_sizes sizes;
    pattern_match((shape_list){0}, (shape_list){0}, &sizes);
    for (int i = 0; i < op->domain.pattern_count; i++) {
        shape_list pattern = op->domain.patterns[i];
        for (const extents *shape = pattern.each; shape < pattern.each + pattern.count; shape++)
            for (int d = 0; d < shape->rank; d++)
                if (is_size_letter(shape->sizes[d]))
                    sizes.letters[-shape->sizes[d] - 'A'] = 1;
    }
    tb_host_value read = p->attr_defaults[a];
    autofree char *text = read.type == TB_HOST_STRING ? format_text("%s", value)
                                                      : with_letters_replaced(value, &sizes);
    return text
               ? read_attribute(p->attr_names[a], text, &read, error)
               : tb_fail(error, "%s is %s, but shapes has no such letter", p->attr_names[a], value);
}

static bool read_values(ascendc_op *op, const tb_host_prototype *p, json_t *attrs,
                        tb_error *error) {
    attribute_values *all = pool_allocate(&op->storage, json_object_size(attrs), sizeof *all);
    op->domain.attributes = all;
    const char *name;
    json_t *list;
    json_object_foreach(attrs, name, list) {
        int a = attribute_named(p, name), count = (int)json_array_size(list);
        if (a < 0 || !count)
            return tb_fail(
                error, a < 0 ? "attrs names %s, which %s has not" : "attrs gives %s of %s no value",
                name, op->op.name);
        const char **values = pool_allocate(&op->storage, count, sizeof *values);
        for (int i = 0; i < count; i++) {
            values[i] = pool_text(&op->storage, json_string_value(json_array_get(list, i)));
            if (!check_value(op, p, a, values[i], error))
                return fail_within(error, "attrs");
        }
        all[op->domain.attribute_count++] = (attribute_values){p->attr_names[a], count, values};
    }
    return true;
}

/* An output's range says what it holds before the launch. */
static bool read_ranges(ascendc_op *op, const tb_host_prototype *p, json_t *ranges,
                        tb_error *error) {
    const char *name;
    json_t *range;
    json_object_foreach(ranges, name, range) {
        int i = 0, count = p->input_count + p->output_count;
        while (i < count && strcmp(name, p->params[i].name) != 0)
            i++;
        if (i == count)
            return tb_fail(error, "ranges names %s, which %s has not", name, op->op.name);
        op->spec.ranges[i] = range_data(json_number_value(json_array_get(range, 0)),
                                        json_number_value(json_array_get(range, 1)));
    }
    return true;
}

static bool read_spec(ascendc_op *op, const tb_host_prototype *p, tb_error *error) {
    json_auto_t *question = question_for(op);
    json_t *lists = json_array();
    for (int a = 0; a < p->attr_count; a++)
        if (p->attr_defaults[a].type >= TB_HOST_INTS)
            json_array_append_new(lists, json_string(p->attr_names[a]));
    json_object_set_new(question, "lists", lists);
    json_auto_t *said = spec_describe(question, error);
    if (!said)
        return false;
    if (!read_patterns(op, json_object_get(said, "shapes"), error) ||
        !read_values(op, p, json_object_get(said, "attrs"), error) ||
        !read_ranges(op, p, json_object_get(said, "ranges"), error))
        return fail_within(error, "%s", op->spec.path);
    bool flags_cover = true;
    for (int i = 0; i < p->output_count; i++)
        flags_cover &= op->expected[i] || (!i && op->options->like);
    bool has_reference = !flags_cover && json_is_true(json_object_get(said, "reference"));
    bool has_data = json_is_true(json_object_get(said, "data"));
    op->spec.is_read = true;
    op->spec.wants_data = has_data;
    if ((has_reference || has_data) && !spec_has_numpy(question, error))
        return false;
    op->spec.has_reference = has_reference;
    op->spec.has_data = has_data;
    const json_t *taken = json_object_get(said, "takes");
    for (size_t i = 0; has_reference && i < json_array_size(taken); i++) {
        int a = attribute_named(p, json_string_value(json_array_get(taken, i)));
        if (a >= 0)
            op->spec.takes_attribute[a] = true;
    }
    return true;
}

bool load_spec(ascendc_op *op, const tb_host_prototype *p, tb_error *error) {
    const char *asked = op->options->spec;
    if (is_left_out(asked))
        return true;
    if (asked && !is_file(asked))
        return tb_fail(error, "--spec %s is not a file", asked);
    autofree char *path = asked ? format_text("%s", asked) : usual_path(op->source);
    for (const ascendc_op *each = op->first_version; each && !path; each = each->next_version)
        path = usual_path(each->source); /* versions mean the same */
    if (!path)
        return true;
    note_input(path);
    json_auto_t *name = json_string(path);
    if (!name)
        return tb_fail(error, "the path of the spec %s is not UTF-8", path);
    op->spec.path = pool_text(&op->storage, path);
    if (read_spec(op, p, error))
        return true;
    op->spec.lack = *error;
    return spec_lacks_python() && !asked;
}

/* The sizes of the first pattern that the shapes fit; or NULL. */
static const shape_list *find_pattern(const tb_op *op, shape_list shapes, pattern_sizes *sizes) {
    const op_domain *domain = domain_of(op);
    for (int is_exact = 1; is_exact >= 0; is_exact--)
        for (const shape_list *pattern = domain->patterns;
             pattern < domain->patterns + domain->pattern_count; pattern++)
            if ((!is_exact || pattern->count == shapes.count) &&
                pattern_match(*pattern, shapes, sizes))
                return pattern;
    pattern_match((shape_list){0}, (shape_list){0}, sizes);
    return NULL;
}

bool shape_from_spec(const workload *w, int input, extents *shape) {
    pattern_sizes sizes;
    const shape_list *pattern = find_pattern(w->op, (shape_list){1, &w->shape}, &sizes);
    return pattern && input && input < pattern->count &&
           pattern_fill(&pattern->each[input], &sizes, shape);
}

bool read_attributes_at_sizes(const workload *w, tb_call *call, tb_error *why_not) {
    ascendc_call *c = call->front_state;
    extents shapes[TB_HOST_TENSORS];
    shape_list all = {(int)tb_max(call->input_count, w->shapes.count), shapes};
    for (int i = 0; i < all.count; i++)
        shapes[i] = i < call->input_count ? extents_of(&call->inputs[i]) : w->shapes.each[i];
    c->has_letters = find_pattern(w->op, all, &c->sizes);
    autofree char *copy = format_text("%s", w->text_attrs ? w->text_attrs : ""), *text = NULL;
    for (char *rest = copy, *item; (item = next_item(&rest)) && *item;) {
        const char *name = strsep(&item, "=");
        int a = attribute_named(c->prototype, name);
        bool is_number = item && a >= 0 && c->prototype->attr_defaults[a].type != TB_HOST_STRING;
        autofree char *value = is_number ? with_letters_replaced(item, &c->sizes) : NULL;
        append_text(&text, ",", "%s%s%s", name, item ? "=" : "", value ? value : item ? item : "");
    }
    return read_attributes(c->prototype, text, &c->host, why_not);
}

static json_t *attribute_to_json(const tb_host_value *v) {
    if (v->type == TB_HOST_STRING)
        return text_to_json(v->text);
    if (v->type == TB_HOST_BOOL)
        return json_boolean(v->ints[0]);
    if (v->type < TB_HOST_INTS)
        return v->type == TB_HOST_INT ? json_integer(v->ints[0]) : spec_number(v->floats[0]);
    json_t *list = json_array();
    for (int i = 0; i < v->count; i++)
        json_array_append_new(list, v->type == TB_HOST_INTS ? json_integer(v->ints[i])
                                                            : spec_number(v->floats[i]));
    return list;
}

static json_t *question_about(const tb_call *call) {
    const ascendc_call *c = call->front_state;
    const tb_host_prototype *p = c->prototype;
    json_t *inputs = json_array(), *absent = json_array(), *outputs = json_array();
    for (int i = 0; i < p->input_count + p->output_count; i++)
        json_array_append_new(i >= p->input_count ? outputs
                              : c->inputs[i] < 0  ? absent
                                                  : inputs,
                              json_string(p->params[i].name));
    json_t *attrs = json_object(), *letters = c->has_letters ? json_object() : json_null();
    for (int a = 0; a < p->attr_count; a++)
        json_object_set_new(attrs, p->attr_names[a], attribute_to_json(&c->host.attrs[a]));
    for (size_t l = 0; c->has_letters && l < COUNT_OF(c->sizes.letters); l++)
        if (c->sizes.letters[l] >= 0)
            json_object_set_new(letters, (char[]){(char)('A' + l), '\0'},
                                json_integer(c->sizes.letters[l]));
    json_t *question = question_for(c->op);
    add_members(question, json_pack("{so so so so so}", "inputs", inputs, "absent", absent,
                                    "outputs", outputs, "attrs", attrs, "letters", letters));
    return question;
}

const spec_answer *ask_spec(const tb_call *call, bool may_fail, tb_error *error) {
    json_auto_t *question = question_about(call);
    if (may_fail)
        json_object_set_new(question, "may_fail", json_true());
    return spec_reference(question, call, error);
}

/* Of the elements that it gives, the share that it leaves undefined. */
static double undefined_share(const spec_answer *answer, int outputs) {
    int64_t all = 0, undefined = 0;
    for (const tb_tensor *t = answer->outputs; answer->is_undefined && outputs--; t++) {
        int64_t count = t->rank < 0 ? 0 : tb_elements(t);
        for (int64_t i = 0; t->dtype == TB_F64 && i < count; i++)
            undefined += !isfinite(((const double *)t->data)[i]);
        all += count;
    }
    return all ? (double)undefined / (double)all : 0;
}

bool complete_by_spec(const tb_call *call, data_kind kind, uint64_t seed, tb_error *error) {
    ascendc_call *c = call->front_state;
    bool kept[TB_HOST_TENSORS] = {0}, is_made_up = false;
    for (int i = 0; i < c->prototype->input_count; i++)
        if (c->inputs[i] >= 0)
            is_made_up |= !(kept[c->inputs[i]] = c->data[i]);
    json_auto_t *question = c->op->spec.has_data && is_made_up ? question_about(call) : NULL;
    if (question && !spec_fill(question, call, kept, seed, error))
        return false;
    if (!c->op->spec.has_reference)
        return true;
    if (!(c->answer = ask_spec(call, false, error)))
        return false;
    double undefined = is_made_up ? undefined_share(c->answer, tb_output_count(call)) : 0;
    if (undefined == 1 || (kind == DATA_FINITE && undefined > 0.25))
        return tb_fail(error,
                       OUTSIDE_DOMAIN ": the reference is undefined on this data; give the "
                                      "inputs ranges in %s",
                       c->op->spec.path);
    for (int i = 0; i < tb_output_count(call); i++) /* its shapes may follow the data */
        if (c->from_spec[i] && !spec_fits(c->answer, call, i, error))
            return fail_within(error, OUTSIDE_DOMAIN);
    return true;
}

static bool answer_on_usual_data(const tb_call *call, spec_answer *answer, tb_error *error) {
    tb_tensor inputs[TB_HOST_TENSORS];
    pool storage = {0};
    for (int i = 0; i < call->input_count; i++) {
        inputs[i] = call->inputs[i];
        inputs[i].data = pool_allocate(&storage, tensor_bytes(&inputs[i]) + 1, 1);
    }
    tb_call filled = *call;
    filled.inputs = inputs;
    bool ok = data_fill(&filled, NULL, DATA_FINITE, 1, 1, error);
    if (ok)
        *answer = *((const ascendc_call *)call->front_state)->answer;
    pool_free(&storage);
    return ok;
}

/* An output may have every size that the inputs have, as an outer product does. */
static double product_of_distinct_sizes(const tb_call *call) {
    int64_t seen[TB_HOST_TENSORS * TB_MAX_RANK];
    int count = 0;
    double product = 1;
    for (const tb_tensor *t = call->inputs; t < call->inputs + call->input_count; t++) {
        for (int d = 0; d < t->rank; d++) {
            int same = 0;
            for (seen[count] = t->shape[d]; seen[same] != t->shape[d];)
                same++;
            product *= same == count ? (double)seen[count++] : 1;
        }
    }
    return product;
}

static bool find_shapes(const workload *w, const tb_call *call, spec_answer *answer,
                        tb_error *error) {
    int64_t elements = 0;
    for (int i = 0; i < call->input_count; i++)
        elements += tb_elements(&call->inputs[i]);
    if (elements > QUICK_ELEMENTS || product_of_distinct_sizes(call) > 4 * QUICK_ELEMENTS) {
        json_auto_t *question = question_about(call);
        bool is_known = false;
        if (!spec_shapes(question, call, answer, &is_known, error) || is_known)
            return is_known;
        bool is_dear =
            elements > MOST_UNASKED || product_of_distinct_sizes(call) > 64. * MOST_UNASKED;
        if ((is_dear && w->is_invented) || elements > free_memory() / PYTHON_BYTES_PER_ELEMENT)
            return tb_fail(error, OUTSIDE_DOMAIN ": it is too large for the reference");
    }
    return answer_on_usual_data(call, answer, error);
}

/* A broken spec must end the command, and not pass for a workload that cannot exist. */
bool bind_spec(const workload *w, tb_call *call, tb_error *why_not) {
    ascendc_call *c = call->front_state;
    spec_answer answer = {0};
    if (!c->op->spec.has_reference)
        return true;
    if (!find_shapes(w, call, &answer, why_not)) {
        if (is_outside_domain(why_not))
            return false;
        c->fault = (tb_diagnostic){{"unable", -1, -1, *why_not}, .could_not_run = true};
        return c->has_fault = true;
    }
    for (int i = 0; i < tb_output_count(call); i++) {
        if (answer.outputs[i].rank < 0 || has_reference(call, i))
            continue;
        offer_output_shape(w, call, i, &answer.outputs[i]);
        if (!spec_fits(&answer, call, i, why_not))
            return false;
        c->from_spec[i] = true;
    }
    return true;
}
