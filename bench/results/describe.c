#include "bench/results/describe.h"

#include <stdlib.h>
#include <string.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/results/field_types.h"

const char *field_label(const field *f) {
    return f - point_fields < AXIS_COUNT ? axis_name(f - point_fields) : f->name;
}

char *field_text(const field *f, const point *p) {
    if (f->type == &settings_type) {
        const char *settings = *(const char *const *)((const char *)p + f->offset);
        return format_text("%s", settings ? settings : "");
    }
    json_t *value = field_to_json(f, p);
    char *text = json_to_text(value, f->type == &shape_type ? "x" : holds_text(f) ? "+x" : " ");
    json_decref(value);
    return text;
}

static bool is_set(const char *text) {
    return text && *text;
}

char *describe_workload(const point *p) {
    autofree char *shape =
        field_text(&point_fields[is_set(p->shapes) ? FIELD_shapes : FIELD_shape], p);
    char *text = format_text("%s %s%s%s", p->op, is_set(p->dtypes) ? p->dtypes : p->dtype,
                             *shape ? " " : "", shape);
    if (is_set(p->layout) && strcmp(p->layout, "contiguous") != 0)
        append_text(&text, " ", "%s", p->layout);
    for (const field *f = &point_fields[FIELD_inputs]; f < &point_fields[AXIS_TARGET]; f++) {
        autofree char *value = field_text(f, p);
        if (*value && strchr(value, '='))
            append_text(&text, " ", "%s", value);
        else if (*value)
            append_text(&text, " ", "%s=%s", field_label(f), value);
    }
    return text;
}

static void append_field(char **text, const field *f, const char *value) {
    const char *label = field_label(f);
    field_set sizes = FIELD(tile) | FIELD(ub) | FIELD(tile_bytes);
    field_set counts = FIELD(cores) | FIELD(threads) | FIELD(buffers);
    field_set bare =
        FIELD(policy) | FIELD(path) | FIELD(target) | FIELD(version) | FIELD(set) | FIELD(tiling);
    char *end;
    long long number = strtoll(value, &end, 10);
    if (field_bit(f) & sizes && !*end)
        append_text(text, ", ", "%.*s %s", (int)strcspn(label, "_"), label,
                    show_bytes(number).text);
    else if (field_bit(f) & counts)
        append_text(text, ", ", "%s %.*s", value, (int)strlen(label) - (number == 1), label);
    else if (field_bit(f) & bare)
        append_text(text, ", ", "%s", value);
    else
        append_text(text, ", ", "%s %s", label, value);
}

char *describe_fields(const point *p, field_set fields) {
    char *text = format_text("%s", "");
    FOR_EACH_FIELD(f, fields) {
        autofree char *value = field_text(f, p);
        if (*value)
            append_field(&text, f, value);
    }
    return text;
}
