#include "bench/results/describe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"

const char *field_label(const field *f) {
    return f->axis ? f->axis : f->name;
}

static void write_value(FILE *out, const char *separator, const json_t *value) {
    if (json_is_string(value))
        fputs(json_string_value(value), out);
    else if (json_is_integer(value))
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fprintf(out, "%.9g", json_real_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? separator : "", out);
        write_value(out, separator, json_array_get(value, i));
    }
}

char *field_text(const field *f, const point *p) {
    json_t *value = field_to_json(f, p);
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out)
        write_value(out, field_bit(f) == FIELD(shape) ? "x" : " ", value);
    if (!out || fclose(out))
        die("out of memory");
    json_decref(value);
    return text;
}

char *describe_workload(const point *p) {
    char *text = format_text("%s %s", p->op, p->dtype);
    for (int i = 0; i < p->rank; i++)
        append_text(&text, i ? "x" : " ", "%lld", (long long)p->shape[i]);
    if (p->layout && *p->layout && strcmp(p->layout, "contiguous") != 0)
        append_text(&text, " ", "%s", p->layout);
    if (p->inputs)
        append_text(&text, " ", "inputs=%lld dim=%lld", (long long)p->inputs, (long long)p->dim);
    if (p->attrs && *p->attrs)
        append_text(&text, " ", "%s", p->attrs);
    return text;
}

static void append_field(char **text, const field *f, const char *value) {
    const char *label = field_label(f);
    field_set sizes = FIELD(tile) | FIELD(ub) | FIELD(tile_bytes);
    field_set counts = FIELD(cores) | FIELD(threads) | FIELD(buffers);
    field_set bare = FIELD(policy) | FIELD(path) | FIELD(target);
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
        char *value = field_text(f, p);
        if (*value)
            append_field(&text, f, value);
        free(value);
    }
    return text;
}
