#include "bench/results/point.h"

#include <assert.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/results/field_types.h"

#define FIELD(member, kind, part, ...)                                                             \
    { .name = #member, &kind##_type, offsetof(point, member), ROLE_##part, __VA_ARGS__ }
#define COUNT(member, kind)                                                                        \
    { .name = #member, &kind##_type, offsetof(point, counts.member), ROLE_COUNTED }

const field point_fields[] = {
    FIELD(op, text, WORKLOAD),
    FIELD(dtype, text, WORKLOAD),
    FIELD(shape, shape, WORKLOAD),
    FIELD(layout, text, WORKLOAD),
    FIELD(inputs, int64, WORKLOAD, .optional = true),
    FIELD(dim, signed, WORKLOAD),
    FIELD(attrs, text, WORKLOAD, .axis = "attr"),

    FIELD(target, text, CONFIGURATION),
    FIELD(ub, int64, CONFIGURATION, .optional = true),
    FIELD(policy, text, CONFIGURATION),
    FIELD(tile, tile, CONFIGURATION),
    FIELD(cores, int64, CONFIGURATION),
    FIELD(threads, int64, CONFIGURATION),
    FIELD(buffers, int64, CONFIGURATION),
    FIELD(path, text, CONFIGURATION),
    FIELD(store_choice, text, CONFIGURATION, .axis = "store"),
    FIELD(cache, text, CONFIGURATION),
    FIELD(pin, text, CONFIGURATION),
    FIELD(isa, text, CONFIGURATION),

    FIELD(status, status, OUTCOME),
    FIELD(reason, text, OUTCOME),
    FIELD(store, text, OUTCOME),
    FIELD(tile_bytes, int64, OUTCOME),
    FIELD(bytes, int64, OUTCOME),

    FIELD(median_s, real, MEASURED),
    FIELD(gbps, real, MEASURED),
    FIELD(limit_gbps, real, MEASURED, .optional = true),
    FIELD(flags, flags, MEASURED),
    FIELD(cpus, cpus, MEASURED),
    FIELD(samples_s, samples, MEASURED),
    FIELD(limit_samples_s, samples, MEASURED, .optional = true),
    FIELD(probe_samples_s, samples, MEASURED, .optional = true),
    FIELD(recheck_samples_s, samples, MEASURED, .optional = true),

    FIELD(estimated, bool, OUTCOME, .optional = true),
    FIELD(estimate_us, real, ESTIMATED),
    FIELD(calibrated, bool, ESTIMATED),
    FIELD(bottleneck, text, ESTIMATED),

    COUNT(cores_used, int),
    COUNT(cores_idle, int),
    COUNT(imbalance, real),
    COUNT(tiles, int64),
    COUNT(ub_bytes, int64),
    COUNT(ub_use, real),
    COUNT(copies, int64),
    COUNT(copy_bytes, int64),
    COUNT(padding_bytes, int64),

    FIELD(run, text, ORIGIN),
    FIELD(host, text, ORIGIN),
    FIELD(batch, int64, ORIGIN),
    {0},
};

static_assert(COUNT_OF(point_fields) <= 64, "a field_set has one bit for each field");

field_set fields_with(unsigned roles) {
    field_set set = 0;
    for (int i = 0; point_fields[i].name; i++)
        set |= (field_set)((point_fields[i].role & roles) != 0) << i;
    return set;
}

const field *field_of(const char *name) {
    int i = 0;
    while (point_fields[i].name && strcmp(point_fields[i].name, name) != 0)
        i++;
    assert(point_fields[i].name);
    return &point_fields[i];
}

field_set field_named(const char *name) {
    return field_bit(field_of(name));
}

static bool applies(const field *f, const point *p) {
    switch (f->role) {
    case ROLE_COUNTED: return p->counts.cores_used > 0;
    case ROLE_MEASURED: return is_measured(p);
    case ROLE_ESTIMATED: return p->status == STATUS_OK && p->estimated;
    default: return f->offset != offsetof(point, dim) || p->inputs;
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
        const field *f = &point_fields[__builtin_ctzll(fields)];
        int order = f->type->order((const char *)a + f->offset, (const char *)b + f->offset);
        if (order)
            return order;
    }
    return 0;
}

json_t *point_to_json(const point *p) {
    json_t *record = json_pack("{ss}", "record", "point");
    for (const field *f = point_fields; f->name; f++) {
        json_t *value = field_to_json(f, p);
        if (value)
            json_object_set_new(record, f->name, value);
    }
    return record;
}
