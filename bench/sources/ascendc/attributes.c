/* Attributes' values, from text to the types that the prototype gives them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/operator.h"

static const char *const type_names[] = {
    [TB_HOST_INT] = "a whole number",
    [TB_HOST_FLOAT] = "a number",
    [TB_HOST_BOOL] = "true or false",
    [TB_HOST_STRING] = "a text of under 96 bytes",
    [TB_HOST_INTS] = "a list of at most 64 whole numbers, as [3,3]",
    [TB_HOST_FLOATS] = "a list of at most 64 numbers, as [0.5,2]",
};

static bool read_number(const char *text, tb_host_value *v, int index) {
    char *end;
    errno = 0;
    if (v->type == TB_HOST_FLOAT || v->type == TB_HOST_FLOATS)
        v->floats[index] = (float)strtod(text, &end);
    else
        v->ints[index] = strtoll(text, &end, 10);
    return end > text && !*skip_space(end) && !errno;
}

static bool read_value(char *text, tb_host_value *v) {
    if (v->type == TB_HOST_STRING)
        return snprintf(v->text, sizeof v->text, "%s", text) < (int)sizeof v->text;
    if (v->type == TB_HOST_BOOL) {
        v->ints[0] = !strcasecmp(text, "true") || !strcmp(text, "1");
        return v->ints[0] || !strcasecmp(text, "false") || !strcmp(text, "0");
    }
    if (v->type < TB_HOST_INTS)
        return read_number(text, v, 0);
    v->count = 0;
    for (char *rest = NULL, *item = strtok_r(text, "[], ", &rest); item;
         item = strtok_r(NULL, "[], ", &rest))
        if (v->count == TB_HOST_LIST || !read_number(item, v, v->count++))
            return false;
    return true;
}

bool read_attribute(const char *name, char *text, tb_host_value *v, tb_error *why_not) {
    tb_fail(why_not, "the attribute %s is '%s', but must be %s", name, text, type_names[v->type]);
    return v->is_set = read_value(text, v);
}

bool read_attributes(const tb_host_prototype *p, const char *text, tb_host_call *call,
                     tb_error *why_not) {
    call->attr_count = p->attr_count;
    memcpy(call->attrs, p->attr_defaults, sizeof call->attrs);
    autofree char *copy = format_text("%s", text ? text : ""), *missing = NULL;
    bool ok = true;
    for (char *rest = copy, *name; ok && (name = next_item(&rest)) && *name;) {
        char *value = strchr(name, '=');
        int a = 0;
        if (value)
            *value++ = '\0';
        while (a < p->attr_count && strcmp(name, p->attr_names[a]) != 0)
            a++;
        if (!value || a == p->attr_count) {
            ok = tb_fail(why_not, "'%s' is no attribute", name);
            continue;
        }
        ok = read_attribute(name, value, &call->attrs[a], why_not);
    }
    for (int a = 0; ok && a < p->attr_count; a++)
        if (!call->attrs[a].is_set)
            append_text(&missing, ",", "%s=...", p->attr_names[a]);
    if (missing)
        ok = tb_fail(why_not, "the prototype has no default for some attributes; give --attr %s",
                     missing);
    if (ok)
        why_not->message[0] = '\0';
    return ok;
}

double attribute_number(const tb_host_value *value) {
    return value->type == TB_HOST_FLOAT ? (double)value->floats[0] : (double)value->ints[0];
}
