#include "bench/sources/cases/members.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

json_t *member_of(json_t *object, const char *key) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        bool blank = json_is_null(value) || (json_is_string(value) && !json_string_length(value));
        if (!blank && !strcasecmp(name, key))
            return value;
    }
    return NULL;
}

static bool trim_into(const json_t *json, word *w) {
    size_t length = json_string_length(json), used = 0;
    if (length >= sizeof w->text)
        return false;
    const char *text = json_string_value(json);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    for (size_t i = 0; i < length; i++)
        if (used || !isspace((unsigned char)text[i]))
            w->text[used++] = iscntrl((unsigned char)text[i]) ? '?' : text[i];
    w->text[used] = '\0';
    return used;
}

bool word_of(const json_t *json, const char *key, word *w, tb_error *error) {
    return trim_into(json, w) || refuse_json(json, key, "a string of 1 to 255 bytes", error);
}

bool number_of(const json_t *json, tb_value *value) {
    if (json_is_integer(json) || json_is_boolean(json)) {
        *value = tb_int(json_is_true(json) ? 1 : json_integer_value(json));
        return true;
    }
    double real = json_real_value(json);
    if (!json_is_real(json)) {
        word w;
        char *end;
        if (!trim_into(json, &w))
            return false;
        real = strtod(w.text, &end);
        if (*end)
            return false;
    }
    *value = tb_number(real);
    return true;
}
