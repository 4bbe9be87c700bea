#include "bench/results/point.h"

#include <assert.h>
#include <string.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "bench/results/field_types.h"

const field point_fields[] = {
#define ROW(key, member, type, role, ...)                                                          \
    {.name = #key, &type##_type, offsetof(point, member), ROLE_##role, __VA_ARGS__},
#include "bench/results/fields.def"
#undef ROW
    {0},
};

static_assert(COUNT_OF(point_fields) <= 128, "a field_set has one bit for each field");

field_set fields_with(unsigned roles) {
    field_set set = 0;
    for (int i = 0; point_fields[i].name; i++)
        set |= (field_set)((point_fields[i].role & roles) != 0) << i;
    return set;
}

bool tiles_itself(const point *p) {
    return !strcmp(p->policy, OWN_POLICY);
}

static bool applies(const field *f, const point *p) {
    switch (f->role) {
    case ROLE_COUNTED: return p->counts.cores_used > 0;
    case ROLE_MEASURED: return is_measured(p);
    case ROLE_ESTIMATED: return p->status == STATUS_OK && p->estimated;
    default: return f != &point_fields[FIELD_dim] || p->inputs || p->has_dim;
    }
}

static bool is_empty(const json_t *value) {
    return !json_is_true(value) && !json_number_value(value) && !json_array_size(value);
}

json_t *field_to_json(const field *f, const point *p) {
    json_t *value = applies(f, p) ? f->type->write((const char *)p + f->offset) : NULL;
    if (!f->optional || !is_empty(value))
        return value;
    json_decref(value);
    return NULL;
}

int point_order(const point *a, const point *b, field_set fields) {
    for (; fields; fields &= fields - 1) {
        uint64_t low = (uint64_t)fields, high = (uint64_t)(fields >> 64);
        const field *f = &point_fields[low ? __builtin_ctzll(low) : 64 + __builtin_ctzll(high)];
        int order = f->type->order((const char *)a + f->offset, (const char *)b + f->offset);
        if (order)
            return order;
    }
    return 0;
}

json_t *fields_to_json(const point *p, field_set fields) {
    json_t *object = json_object();
    FOR_EACH_FIELD(f, fields) {
        json_object_set_new(object, f->name, field_to_json(f, p)); /* which passes over NULL */
    }
    return object;
}

json_t *point_to_json(const point *p) {
    json_t *record = json_pack("{ss}", "record", "point");
    add_members(record, fields_to_json(p, ~(field_set)0));
    return record;
}
