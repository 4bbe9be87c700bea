#include "bench/sources/cases/tensor_desc.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/sources/cases/members.h"

enum { ANY_SIZE = -1, ANY_RANK = -2 };

static const struct {
    const char *key;
    bool of_lists; /* each value is a list itself */
} list_keys[LISTS] = {
    [LIST_FORMAT] = {"format", false},    [LIST_SHAPE] = {"shape", true},
    [LIST_TYPE] = {"type", false},        [LIST_DISTRIBUTION] = {"data_distribute", false},
    [LIST_RANGE] = {"value_range", true},
};

static bool is_list_of_lists(const json_t *json) {
    return json_is_array(json_array_get(json, 0));
}

static bool list_numbers(const json_t *values, FILE *list, int64_t *count, tb_error *error) {
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!list_numbers(json_array_get(values, i), list, count, error))
            return false;
    if (json_is_array(values))
        return true;
    tb_value value;
    if (!number_of(values, &value))
        return refuse_json(values, "an entry of value", "a number, \"nan\" or \"inf\"", error);
    if (json_is_integer(values))
        fprintf(list, "%" PRId64 ",", value.i);
    else
        fprintf(list, "%a,", value.re);
    ++*count;
    return true;
}

bool resolve_path(json_t *value, const char *case_path, tb_error *error) {
    if (json_string_length(value) >= PATH_MAX)
        return refuse_json(value, "value", "a path of less than 4096 bytes", error);
    const char *name = json_string_value(value), *slash = strrchr(case_path, '/');
    int folder = slash && *name != '/' ? (int)(slash + 1 - case_path) : 0;
    autofree char *path = format_text("%.*s%s", folder, case_path, name);
    for (char *c = path + folder; (c = strchr(c, '\\'));)
        *c = '/';
    bool stored = !json_string_set_nocheck(value, path);
    return stored || tb_fail(error, "out of memory");
}

static bool read_value(tensor_desc *desc, json_t *value, const char *case_path, pool *storage,
                       tb_error *error) {
    if (!value)
        return true;
    if (!json_is_string(value) || number_of(value, &(tb_value){0})) {
        char *text;
        size_t length;
        FILE *list = or_die(open_memstream(&text, &length));
        bool are_numbers = list_numbers(value, list, &desc->value_count, error);
        fclose(list);
        desc->data.values = pool_text(storage, text);
        free(text);
        return are_numbers;
    }
    if (!resolve_path(value, case_path, error))
        return false;
    desc->data.path = json_string_value(value);
    note_input(desc->data.path);
    return true;
}

bool desc_read(tensor_desc *desc, json_t *json, const char *case_path, pool *storage,
               tb_error *error) {
    if (!json_is_object(json))
        return refuse_json(json, "it", "an object with a type and a shape", error);
    *desc = (tensor_desc){.entries = 1,
                          .typical_shape = member_of(json, "typical_shape"),
                          .shape_range = member_of(json, "shape_range")};
    for (list_id id = 0; id < LISTS; id++) {
        const json_t *list = member_of(json, list_keys[id].key);
        if (id != LIST_SHAPE && json_is_array(list) && !json_array_size(list))
            list = NULL;
        desc->lists[id].json = list;
        desc->lists[id].lone =
            list_keys[id].of_lists ? !is_list_of_lists(list) : !json_is_array(list);
        desc->lists[id].count = desc->lists[id].lone ? 1 : json_array_size(list);
        desc->entries *= (double)desc->lists[id].count;
    }
    return read_value(desc, member_of(json, "value"), case_path, storage, error);
}

static bool pick_values(const tensor_desc *desc, const tensor_desc *leader, size_t index,
                        size_t picks[LISTS], tb_error *error) {
    if (desc->entries == leader->entries)
        leader = desc;
    for (int id = LISTS - 1; id >= 0; id--) {
        size_t own = desc->lists[id].count, led = leader->lists[id].count;
        if (own != 1 && own != led)
            return tb_fail(error,
                           "%s lists %zu values, but the tensor with the most sub-cases lists "
                           "%zu; give as many, or one",
                           list_keys[id].key, own, led);
        picks[id] = index % own;
        index /= led;
    }
    return true;
}

static bool read_sizes(const json_t *json, const char *key, int64_t least, tb_tensor *t,
                       tb_error *error) {
    bool ok = json_is_array(json) && json_array_size(json) <= TB_MAX_RANK;
    t->rank = ok ? (int)json_array_size(json) : 0;
    for (int d = 0; ok && d < t->rank; d++) {
        tb_value size = {0};
        ok = number_of(json_array_get(json, d), &size) && size.re == (double)size.i &&
             size.i >= least;
        t->shape[d] = size.i;
    }
    return ok || refuse_json(json, key, "a list of up to 8 whole sizes", error);
}

static int count_sizes(const tb_tensor *t, int64_t size) {
    int count = 0;
    for (int d = 0; d < t->rank; d++)
        count += t->shape[d] == size;
    return count;
}

/* shape_range has a pair for each dimension, or for each open one. */
static bool check_bounds(const json_t *range, const tb_tensor *declared, const tb_tensor *typical,
                         tb_error *error) {
    bool every = (int)json_array_size(range) == typical->rank;
    for (int d = 0, next = 0; d < typical->rank; d++) {
        if (!every && (d >= declared->rank || declared->shape[d] != ANY_SIZE))
            continue;
        const json_t *pair = json_array_get(range, next++), *high = json_array_get(pair, 1);
        bool bounded = json_is_integer(high) && json_integer_value(high) != ANY_SIZE;
        if (typical->shape[d] < json_integer_value(json_array_get(pair, 0)) ||
            (bounded && typical->shape[d] > json_integer_value(high)))
            return tb_fail(error, "typical_shape %s lies outside shape_range in dimension %d",
                           tb_show_shape(typical).text, d);
    }
    return true;
}

static bool read_typical_shape(const tensor_desc *desc, size_t pick, tb_tensor *t,
                               tb_error *error) {
    const tb_tensor declared = *t;
    const json_t *typical = desc->typical_shape;
    if (is_list_of_lists(typical))
        typical = json_array_get(typical, json_array_size(typical) > 1 ? pick : 0);
    if (!read_sizes(typical, "typical_shape", 0, t, error))
        return fail_within(error, "the shape %s is dynamic", tb_show_shape(&declared).text);
    bool fits = t->rank == declared.rank;
    for (int d = 0; fits && d < t->rank; d++)
        fits = declared.shape[d] == ANY_SIZE || declared.shape[d] == t->shape[d];
    if (!fits && !count_sizes(&declared, ANY_RANK))
        return tb_fail(error, "typical_shape %s does not fit the shape %s", tb_show_shape(t).text,
                       tb_show_shape(&declared).text);
    return check_bounds(desc->shape_range, &declared, t, error);
}

static bool read_shape(const tensor_desc *desc, const json_t *json, size_t pick, tb_tensor *t,
                       tb_error *error) {
    if (!read_sizes(json, "shape", ANY_RANK, t, error))
        return false;
    if (count_sizes(t, ANY_SIZE) + count_sizes(t, ANY_RANK) &&
        !read_typical_shape(desc, pick, t, error))
        return false;
    if (tb_elements(t) < 0)
        return tb_fail(error, "the shape %s has more than 2^48 elements", tb_show_shape(t).text);
    tb_make_contiguous(t);
    return !desc->data.values || desc->value_count == tb_elements(t) ||
           tb_fail(error, "value has %" PRId64 " numbers, but the shape %s needs %" PRId64,
                   desc->value_count, tb_show_shape(t).text, tb_elements(t));
}

static bool read_type(const json_t *json, tb_dtype *dtype, tb_error *error) {
    word name;
    return word_of(json, "type", &name, error) &&
           (tb_dtype_find(name.text, dtype) ||
            tb_fail(error,
                    "type '%.80s' is unknown; allowed: float16, bfloat16, float32, double, int8 to "
                    "int64, uint8 to uint64, bool, complex64, complex128",
                    name.text));
}

static bool read_distribution(const json_t *json, input_data *data, tb_error *error) {
    word name = {"uniform"};
    if (json && !word_of(json, "data_distribute", &name, error))
        return false;
    data->distribution = distribution_find(name.text, error);
    return data->distribution;
}

static bool read_range(const json_t *json, input_data *data, tb_error *error) {
    tb_value a = tb_real(0.1), b = tb_real(1);
    if (json && !(json_array_size(json) == 2 && number_of(json_array_get(json, 0), &a) &&
                  number_of(json_array_get(json, 1), &b) && isfinite(a.re) && isfinite(b.re)))
        return refuse_json(json, "value_range", "a pair of finite numbers", error);
    data->a = a.re;
    data->b = b.re;
    return true;
}

bool desc_entry(const tensor_desc *desc, const tensor_desc *leader, size_t index, tb_tensor *tensor,
                input_data *data, tb_error *error) {
    size_t picks[LISTS] = {0};
    if (!pick_values(desc, leader, index, picks, error))
        return false;
    const json_t *picked[LISTS];
    for (list_id id = 0; id < LISTS; id++) {
        const json_t *list = desc->lists[id].json;
        picked[id] = desc->lists[id].lone ? list : json_array_get(list, picks[id]);
    }
    *data = desc->data;
    /* Whatever its format, a tensor's shape is that of its storage, so the name decides nothing. */
    return read_type(picked[LIST_TYPE], &tensor->dtype, error) &&
           read_shape(desc, picked[LIST_SHAPE], picks[LIST_SHAPE], tensor, error) &&
           read_distribution(picked[LIST_DISTRIBUTION], data, error) &&
           read_range(picked[LIST_RANGE], data, error);
}
