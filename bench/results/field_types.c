#include "bench/results/field_types.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* The point around a member whose length is another member. */
#define POINT_OF(address, member) ((point *)((char *)(address)-offsetof(point, member)))

static int index_of(const json_t *value, const char *const *names, int count) {
    for (int i = 0; i < count && json_is_string(value); i++)
        if (!strcmp(json_string_value(value), names[i]))
            return i;
    return -1;
}

static const char *text_at(const void *member) {
    const char *text = *(const char *const *)member;
    return text ? text : "";
}

static json_t *write_text(const void *member) {
    return *text_at(member) ? text_to_json(text_at(member)) : NULL;
}

static bool read_text(const json_t *value, void *member, pool *storage) {
    if (json_is_string(value))
        *(const char **)member = pool_text(storage, json_string_value(value));
    return json_is_string(value);
}

static int order_text(const void *a, const void *b) {
    return text_at(a) == text_at(b) ? 0 : strcmp(text_at(a), text_at(b));
}

const field_type text_type = {"text", write_text, read_text, order_text};

/* Numbers by value, then words. */
static int order_tile(const void *a, const void *b) {
    return text_at(a) == text_at(b) ? 0 : strverscmp(text_at(a), text_at(b));
}

const field_type tile_type = {"text", write_text, read_text, order_tile};

static json_t *write_int(const void *member) {
    return json_integer(*(const int *)member);
}

static bool read_int(const json_t *value, void *member, pool *storage) {
    (void)storage;
    int64_t number = 0;
    bool valid = whole_number(value, 0, INT_MAX, &number);
    *(int *)member = (int)number;
    return valid;
}

const field_type int_type = {"a whole number from 0", write_int, read_int, NULL};

static json_t *write_int64(const void *member) {
    return json_integer(*(const int64_t *)member);
}

static bool read_int64(const json_t *value, void *member, pool *storage) {
    (void)storage;
    return whole_number(value, 0, 0x1p62, member);
}

static bool read_dim(const json_t *value, void *member, pool *storage) {
    (void)storage;
    POINT_OF(member, dim)->has_dim = true;
    return whole_number(value, -0x1p62, 0x1p62, member);
}

static int order_int64(const void *a, const void *b) {
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

const field_type int64_type = {"a whole number from 0", write_int64, read_int64, order_int64};
const field_type dim_type = {"a whole number", write_int64, read_dim, order_int64};

static json_t *write_nonzero(const void *member) {
    return *(const int64_t *)member ? write_int64(member) : NULL;
}

const field_type nonzero_type = {"a whole number from 0", write_nonzero, read_int64, order_int64};

/* The bounds keep every ratio and product of two figures finite. */
static bool is_sensible(double real) {
    return real >= 1e-30 && real <= 1e30;
}

static json_t *write_real(const void *member) {
    return json_real(*(const double *)member);
}

static bool read_real(const json_t *value, void *member, pool *storage) {
    (void)storage;
    double real = *(double *)member = json_number_value(value);
    return json_is_number(value) && (real == 0 || is_sensible(real));
}

const field_type real_type = {"0 or a number from 1e-30 to 1e30", write_real, read_real, NULL};

static json_t *write_bool(const void *member) {
    return json_boolean(*(const bool *)member);
}

static bool read_bool(const json_t *value, void *member, pool *storage) {
    (void)storage;
    *(bool *)member = json_is_true(value);
    return json_is_boolean(value);
}

static int order_bool(const void *a, const void *b) {
    return ORDER(*(const bool *)a, *(const bool *)b);
}

const field_type bool_type = {"true or false", write_bool, read_bool, order_bool};

static json_t *write_shape(const void *member) {
    return sizes_to_json(member, POINT_OF(member, shape)->rank);
}

static bool read_shape(const json_t *value, void *member, pool *storage) {
    point *p = POINT_OF(member, shape);
    if (!json_is_array(value) || json_array_size(value) > TB_MAX_RANK)
        return false;
    for (p->rank = 0; p->rank < (int)json_array_size(value); p->rank++)
        if (!read_int64(json_array_get(value, p->rank), &p->shape[p->rank], storage))
            return false;
    return true;
}

static double elements_of(const point *p) {
    double elements = 1;
    for (int i = 0; i < p->rank; i++)
        elements *= (double)p->shape[i];
    return elements;
}

static int order_shape(const void *first, const void *second) {
    const point *a = POINT_OF(first, shape), *b = POINT_OF(second, shape);
    int order = ORDER(elements_of(a), elements_of(b));
    if (!order)
        order = ORDER(a->rank, b->rank);
    for (int i = 0; !order && i < a->rank; i++)
        order = ORDER(a->shape[i], b->shape[i]);
    return order;
}

const field_type shape_type = {"a list of up to 8 whole numbers", write_shape, read_shape,
                               order_shape};

/* A text whose parts + joins, as a list of what `write_part` makes of each. */
static json_t *write_parts(const void *member, json_t *(*write_part)(const char *part)) {
    if (!*text_at(member))
        return NULL;
    json_t *list = json_array();
    autofree char *copy = format_text("%s", text_at(member));
    for (char *rest = copy; rest;)
        json_array_append_new(list, write_part(strsep(&rest, "+")));
    return list;
}

static json_t *write_sizes(const char *text) {
    json_t *sizes = json_array();
    for (; text; text = strchr(text, 'x') ? strchr(text, 'x') + 1 : NULL)
        json_array_append_new(sizes, json_integer(strtoll(text, NULL, 10)));
    return sizes;
}

static json_t *write_dtypes(const void *member) {
    return write_parts(member, text_to_json);
}

static json_t *write_shapes(const void *member) {
    return write_parts(member, write_sizes);
}

static bool read_parts(const json_t *value, void *member, pool *storage) {
    *(const char **)member = pool_take(storage, json_to_text(value, "+x"));
    return json_is_array(value);
}

const field_type dtypes_type = {"a list of dtypes", write_dtypes, read_parts, order_text};
const field_type shapes_type = {"a list of shapes", write_shapes, read_parts, order_tile};

/* "A=1,B=2" as an object of numbers. */
static json_t *write_settings(const void *member) {
    if (!*text_at(member))
        return NULL;
    json_t *object = json_object();
    autofree char *copy = format_text("%s", text_at(member));
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        const char *name = strsep(&value, "=");
        json_object_set_new(object, name, json_loads(value ? value : "", JSON_DECODE_ANY, NULL));
    }
    return object;
}

static bool read_settings(const json_t *value, void *member, pool *storage) {
    char *text = NULL;
    const char *name;
    const json_t *number;
    bool valid = json_is_object(value);
    json_object_foreach((json_t *)value, name, number) {
        valid &= json_is_number(number) && !strpbrk(name, ",=");
        append_text(&text, ",", "%s=%.15g", name, json_number_value(number));
    }
    *(const char **)member = pool_take(storage, text);
    return valid;
}

const field_type settings_type = {"an object of numbers", write_settings, read_settings,
                                  order_tile};

const char *const status_names[] = {"ok", "infeasible", "wrong"};

static json_t *write_status(const void *member) {
    return json_string(status_names[*(const point_status *)member]);
}

static bool read_status(const json_t *value, void *member, pool *storage) {
    (void)storage;
    int index = index_of(value, status_names, COUNT_OF(status_names));
    if (index >= 0)
        *(point_status *)member = (point_status)index;
    return index >= 0;
}

static int order_status(const void *a, const void *b) {
    return ORDER(*(const point_status *)a, *(const point_status *)b);
}

const field_type status_type = {"ok, infeasible or wrong", write_status, read_status, order_status};

static json_t *write_cpus(const void *member) {
    const point *p = POINT_OF(member, cpus);
    json_t *list = json_array();
    for (int i = 0; i < p->cpu_count; i++)
        json_array_append_new(list, json_integer(p->cpus[i]));
    return list;
}

static bool read_cpus(const json_t *value, void *member, pool *storage) {
    point *p = POINT_OF(member, cpus);
    int *cpus = pool_allocate(storage, json_array_size(value), sizeof *cpus);
    p->cpus = cpus;
    for (int64_t cpu; p->cpu_count < (int)json_array_size(value); cpus[p->cpu_count++] = (int)cpu)
        if (!whole_number(json_array_get(value, p->cpu_count), -1, INT_MAX, &cpu))
            return false;
    return json_is_array(value);
}

const field_type cpus_type = {"a list of whole numbers", write_cpus, read_cpus, NULL};

static json_t *write_samples(const void *member) {
    const samples *s = member;
    json_t *list = json_array();
    for (int i = 0; i < s->count; i++)
        json_array_append_new(list, json_real(s->values[i]));
    return list;
}

static bool read_samples(const json_t *value, void *member, pool *storage) {
    int count = (int)json_array_size(value);
    double *values = pool_allocate(storage, count, sizeof *values);
    *(samples *)member = (samples){values, count};
    for (int i = 0; i < count; i++)
        if (!is_sensible(values[i] = json_number_value(json_array_get(value, i))))
            return false;
    return json_is_array(value);
}

const field_type samples_type = {"a list of seconds above 0", write_samples, read_samples, NULL};

static json_t *write_lines(const void *member) {
    const line_times *lines = member;
    json_t *list = json_array();
    for (int i = 0; i < lines->count; i++) {
        const line_time *l = &lines->each[i];
        json_array_append_new(
            list, json_pack("{so si ss ss sf sf sf}", "file", text_to_json(l->file), "line",
                            l->line, "call", l->call, "pipe", l->pipe, "busy_us", l->busy_us,
                            "wait_us", l->wait_us, "critical_us", l->critical_us));
    }
    return list;
}

static bool read_lines(const json_t *value, void *member, pool *storage) {
    int count = (int)json_array_size(value);
    line_time *each = pool_allocate(storage, count, sizeof *each);
    for (line_time *l = each; l < each + count; l++) {
        if (json_unpack(json_array_get(value, l - each), "{ss si ss ss sF sF sF}", "file", &l->file,
                        "line", &l->line, "call", &l->call, "pipe", &l->pipe, "busy_us",
                        &l->busy_us, "wait_us", &l->wait_us, "critical_us", &l->critical_us))
            return false;
        l->file = pool_text(storage, l->file);
        l->call = pool_text(storage, l->call);
        l->pipe = pool_text(storage, l->pipe);
    }
    *(line_times *)member = (line_times){each, count};
    return json_is_array(value);
}

const field_type lines_type = {"a list of lines with their times", write_lines, read_lines, NULL};

/* In the order of the FLAG_ bits. */
static const char *const flag_names[] = {
    "noisy", "throttled", "oversubscribed", "frequency_scaling", "above_limit", "unpinned"};

static json_t *write_flags(const void *member) {
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(flag_names); i++)
        if (*(const unsigned *)member >> i & 1)
            json_array_append_new(list, json_string(flag_names[i]));
    return list;
}

static bool read_flags(const json_t *value, void *member, pool *storage) {
    (void)storage;
    for (size_t i = 0; i < json_array_size(value); i++) {
        int bit = index_of(json_array_get(value, i), flag_names, COUNT_OF(flag_names));
        if (bit >= 0)
            *(unsigned *)member |= 1U << bit;
    }
    return json_is_array(value);
}

const field_type flags_type = {"a list of names", write_flags, read_flags, NULL};
