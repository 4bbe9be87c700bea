#include "bench/exec/python_call.h"

#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/toolchain.h"
#include "kernels/acl/handles.h"
#include "kernels/tensor/dtype.h"

static void add_handle(python_call *c, handle_kind kind, const void *handle) {
    c->kinds[c->argument_count] = kind;
    c->arguments[c->argument_count++].handle = handle;
}

static bool is_given(const json_t *value) {
    return value && !json_is_null(value);
}

/* Tensors */

int64_t tensor_bytes(const tb_host_tensor *t) {
    return tb_count_elements(t->shape, t->rank) * (int64_t)aclDataTypeSize(t->dtype);
}

static bool describe_tensor(const json_t *value, const char *name, tb_host_tensor *t,
                            tb_error *error) {
    const json_t *shape = json_object_get(value, "shape");
    const char *dtype_name = json_string_value(json_object_get(value, "dtype"));
    tb_dtype dtype;
    if (!shape || json_array_size(shape) > TB_MAX_RANK)
        return tb_fail(error, "'%s' must be an array of at most %d dimensions", name, TB_MAX_RANK);
    if (dtype_name && !tb_dtype_find(dtype_name, &dtype))
        return tb_fail(error, "the dtype of '%s' is %s, which no operator takes", name, dtype_name);
    t->dtype = dtype_name ? (int)tb_acl_type(dtype) : t->dtype;
    t->rank = (int)json_array_size(shape);
    for (int d = 0; d < t->rank; d++)
        t->shape[d] = json_integer_value(json_array_get(shape, d));
    return true;
}

/* The value, if there is one, has the last word on its dtype and shape. */
static bool place_tensor(python_call *c, int param, const json_t *value) {
    const char *name = c->prototype->params[param].name;
    tb_host_tensor *t = &c->tensors[param];
    if (is_given(value) && !describe_tensor(value, name, t, &c->error))
        return false;
    if (t->rank < 0 || t->rank > TB_MAX_RANK || tb_count_elements(t->shape, t->rank) < 0)
        return tb_fail(&c->error,
                       "the shape of '%s' is unknown or too large; give out=tilebench.Empty(shape)",
                       name);
    int64_t bytes = tensor_bytes(t), offset;
    if (bytes && aclrtMalloc(&t->data, bytes, ACL_MEM_MALLOC_HUGE_FIRST))
        return tb_fail(&c->error, "'%s': %s", name, aclGetRecentErrMsg());
    if (whole_number(json_object_get(value, "offset"), 0, (double)(c->data_bytes - bytes), &offset))
        aclrtMemcpy(t->data, bytes, c->data + offset, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return true;
}

static int list_length(const tb_host_prototype *p, int first) {
    int length = 1;
    while (first + length < p->input_count + p->output_count &&
           p->params[first + length].list_place)
        length++;
    return length;
}

/* The argument for a parameter, or for the list that starts with it. */
static void add_tensors(python_call *c, int first) {
    const aclTensor *each[TB_HOST_TENSORS] = {0};
    int count = list_length(c->prototype, first);
    for (int i = 0; i < count; i++) {
        const tb_host_tensor *t = &c->tensors[first + i];
        each[i] = or_die(
            aclCreateTensor(t->shape, t->rank, t->dtype, NULL, 0, ACL_FORMAT_ND, NULL, 0, t->data));
    }
    if (c->prototype->params[first].is_list)
        add_handle(c, TENSOR_LIST, or_die(aclCreateTensorList(each, count)));
    else
        add_handle(c, TENSOR, each[0]);
}

static bool add_input(python_call *c, int param, const char *name, const json_t *value) {
    const tb_host_param *described = &c->prototype->params[param];
    if (!is_given(value)) {
        for (int i = 0; i < list_length(c->prototype, param); i++)
            c->tensors[param + i].is_absent = true;
        add_handle(c, PLAIN_VALUE, NULL);
        return described->is_optional || tb_fail(&c->error, "the operator needs '%s'", name);
    }
    int count = list_length(c->prototype, param);
    if (described->is_list && json_array_size(value) != (size_t)count)
        return tb_fail(&c->error, "'%s' must be a list of arrays, as long as any other list", name);
    for (int i = 0; i < count; i++)
        if (!place_tensor(c, param + i, described->is_list ? json_array_get(value, i) : value))
            return false;
    add_tensors(c, param);
    return true;
}

/* Attributes */

static bool read_number(const json_t *value, bool may_be_real, tb_host_value *v, int index) {
    const char *real = json_string_value(json_object_get(value, "real"));
    v->ints[index] = json_is_true(value) ? 1 : json_integer_value(value);
    v->floats[index] = real ? (float)strtod(real, NULL) : (float)v->ints[index];
    return real ? may_be_real : json_is_integer(value) || json_is_boolean(value);
}

static bool read_attribute(const json_t *value, tb_host_value *v) {
    if (v->type == TB_HOST_STRING)
        return json_is_string(value);
    if (v->type != TB_HOST_INTS && v->type != TB_HOST_FLOATS)
        return read_number(value, v->type == TB_HOST_FLOAT, v, 0);
    bool is_right = json_is_array(value) && json_array_size(value) <= TB_HOST_LIST;
    for (v->count = 0; is_right && v->count < (int)json_array_size(value); v->count++)
        is_right =
            read_number(json_array_get(value, v->count), v->type == TB_HOST_FLOATS, v, v->count);
    return is_right;
}

static bool add_attribute(python_call *c, int index, const json_t *value) {
    static const char *const wanted[] = {[TB_HOST_INT] = "an integer",
                                         [TB_HOST_FLOAT] = "a number",
                                         [TB_HOST_BOOL] = "True or False",
                                         [TB_HOST_STRING] = "a text",
                                         [TB_HOST_INTS] = "a list of at most 64 integers",
                                         [TB_HOST_FLOATS] = "a list of at most 64 numbers"};
    const char *name = c->prototype->attr_names[index];
    tb_host_value v = c->prototype->attr_defaults[index];
    if (!is_given(value) && !v.is_set)
        return tb_fail(&c->error, "the operator needs '%s'", name);
    if (is_given(value) && !read_attribute(value, &v))
        return tb_fail(&c->error, "'%s' must be %s", name, wanted[v.type]);
    bool bools[TB_HOST_LIST];
    for (int i = 0; i < TB_HOST_LIST; i++)
        bools[i] = v.ints[i];
    if (v.type == TB_HOST_STRING)
        add_handle(c, PLAIN_VALUE, json_string_value(value)); /* NULL for the default */
    else if (v.type == TB_HOST_FLOATS)
        add_handle(c, FLOAT_LIST, aclCreateFloatArray(v.floats, v.count));
    else if (v.type == TB_HOST_INTS && v.are_bools)
        add_handle(c, BOOL_LIST, aclCreateBoolArray(bools, v.count));
    else if (v.type == TB_HOST_INTS)
        add_handle(c, INT_LIST, aclCreateIntArray(v.ints, v.count));
    else if (v.type == TB_HOST_FLOAT)
        c->arguments[c->argument_count++].real = v.floats[0];
    else
        c->arguments[c->argument_count++].integer = v.type == TB_HOST_BOOL ? bools[0] : v.ints[0];
    return true;
}

/* Binding */

/* A list is named without the number of its first tensor. */
static word_list argument_names(const tb_host_prototype *p) {
    word_list names = {0};
    for (const tb_host_param *param = p->params; param < p->params + p->input_count; param++)
        if (!param->list_place)
            words_format(&names, "%.*s", (int)strlen(param->name) - param->is_list, param->name);
    for (int a = 0; a < p->attr_count; a++)
        words_add(&names, p->attr_names[a]);
    return names;
}

/* Moves the positional arguments among the keywords. */
static bool name_arguments(const word_list *names, const json_t *arguments, json_t *keywords,
                           tb_error *error) {
    autofree char *known = NULL;
    for (size_t i = 0; i < names->count; i++)
        append_text(&known, ", ", "%s", names->items[i]);
    if (json_array_size(arguments) > names->count)
        return tb_fail(error, "the operator takes at most %zu arguments: %s", names->count, known);
    const char *name;
    json_t *value;
    json_object_foreach(keywords, name, value) {
        if (!words_have(names, name))
            return tb_fail(error, "the operator has no '%s'; it takes %s", name, known);
    }
    for (size_t i = 0; i < names->count && i < json_array_size(arguments); i++) {
        if (json_object_get(keywords, names->items[i]))
            return tb_fail(error, "the operator gets '%s' twice", names->items[i]);
        json_object_set(keywords, names->items[i], json_array_get(arguments, i));
    }
    return true;
}

bool bind_inputs(python_call *c, tb_operator *op, json_t *request) {
    const tb_host_prototype *p = tb_operator_prototype(op);
    autowords word_list names = argument_names(p);
    json_t *values = json_object_get(request, "keywords");
    if (!name_arguments(&names, json_object_get(request, "arguments"), values, &c->error))
        return false;
    size_t length = 0;
    for (size_t i = 0; !length && i < names.count && i + p->attr_count < names.count; i++)
        length = json_array_size(json_object_get(values, names.items[i]));
    const tb_deployed *host = tb_load_host(op, (int)length);
    if (!host)
        return tb_fail(&c->error, "%s", aclGetRecentErrMsg());
    p = c->prototype = &host->prototype;
    char **name = names.items;
    for (int i = 0; name && i < p->input_count; i += list_length(p, i), name++)
        if (!add_input(c, i, *name, json_object_get(values, *name)))
            return false;
    for (int a = 0; a < p->attr_count; a++)
        if (!add_attribute(c, a, json_object_get(values, p->attr_names[a])))
            return false;
    return true;
}

/* Where shape inference says nothing, an output is like the inputs, if those are alike. */
static void take_inputs_shape(const python_call *c, tb_host_tensor *output) {
    const tb_host_tensor *first = c->tensors;
    for (const tb_host_tensor *t = first; t < first + c->prototype->input_count; t++)
        if (!t->is_absent &&
            (t->rank != first->rank || memcmp(t->shape, first->shape, sizeof t->shape) != 0))
            return;
    output->rank = first->rank;
    memcpy(output->shape, first->shape, sizeof first->shape);
}

bool bind_outputs(python_call *c, const json_t *out, const tb_host_tensor *inferred) {
    const tb_host_prototype *p = c->prototype;
    if (json_array_size(out) > (size_t)p->output_count)
        return tb_fail(&c->error, "the operator has %d output%s, and 'out' has more",
                       p->output_count, plural(p->output_count));
    for (int i = 0, param = p->input_count; i < p->output_count; i++, param++) {
        if (tb_overwritten_input(p, param) >= 0)
            continue;
        c->tensors[param] = inferred[i];
        if (inferred[i].rank < 0 && p->input_count)
            take_inputs_shape(c, &c->tensors[param]);
        if (!place_tensor(c, param, json_array_get(out, i)))
            return false;
    }
    for (int param = p->input_count; param < p->input_count + p->output_count; param++)
        if (tb_has_argument(p, param))
            add_tensors(c, param);
    return true;
}

void release_call(python_call *c) {
    for (int i = 0; i < c->argument_count; i++) {
        const void *handle = c->arguments[i].handle;
        switch (c->kinds[i]) {
        case PLAIN_VALUE: break;
        case TENSOR: aclDestroyTensor(handle); break;
        case TENSOR_LIST: aclDestroyTensorList(handle); break;
        case INT_LIST: aclDestroyIntArray(handle); break;
        case FLOAT_LIST: aclDestroyFloatArray(handle); break;
        case BOOL_LIST: aclDestroyBoolArray(handle); break;
        }
    }
    for (int i = 0; i < TB_HOST_TENSORS; i++)
        if (c->tensors[i].data)
            aclrtFree(c->tensors[i].data);
}
