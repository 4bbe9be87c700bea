#include "bench/base/json.h"

#include <math.h>
#include <string.h>

#include "bench/base/memory.h"

enum { SHOWN_BYTES = 60 };

json_t *text_to_json(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    autofree char *ascii = format_text("%s", text);
    for (char *c = ascii; *c; c++)
        if (*c & 0x80)
            *c = '?';
    string = json_string(ascii);
    return string;
}

static void print_plain(FILE *out, const json_t *value, const char *separators) {
    if (json_is_string(value))
        fputs(json_string_value(value), out);
    else if (json_is_integer(value))
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fprintf(out, "%.9g", json_real_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (i)
            fputc(*separators, out);
        print_plain(out, json_array_get(value, i), separators + (separators[1] != 0));
    }
}

char *json_to_text(const json_t *value, const char *separators) {
    char *text = NULL;
    size_t length;
    FILE *out = or_die(open_memstream(&text, &length));
    print_plain(out, value, separators);
    fclose(out);
    return or_die(text);
}

bool whole_number(const json_t *value, double low, double high, int64_t *number) {
    double real = json_number_value(value);
    if (!json_is_number(value) || real != floor(real) || real < low || real > high ||
        (json_is_real(value) && real >= 0x1p63))
        return false;
    *number = json_is_integer(value) ? json_integer_value(value) : (int64_t)real;
    return true;
}

bool refuse_json(const json_t *value, const char *key, const char *wanted, tb_error *error) {
    if (!value)
        return tb_fail(error, "%s is missing; it must be %s", key, wanted);
    autofree char *text =
        json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    tb_fail(error, "%s is %.*s%s, but must be %s", key, SHOWN_BYTES, text ? text : "",
            !text || strlen(text) > SHOWN_BYTES ? "..." : "", wanted);
    return false;
}

void add_members(json_t *object, json_t *members) {
    json_object_update(object, members);
    json_decref(members);
}

void print_rounded_json(json_t *value, int digits) {
    json_dumpf(value, stdout, JSON_COMPACT | JSON_REAL_PRECISION(digits));
    putchar('\n');
    json_decref(value);
}

json_t *sizes_to_json(const int64_t *sizes, int rank) {
    json_t *list = json_array();
    for (int d = 0; d < rank; d++)
        json_array_append_new(list, json_integer(sizes[d]));
    return list;
}

json_t *hash_to_json(uint64_t hash) {
    return json_sprintf("%016llx", (unsigned long long)hash);
}
