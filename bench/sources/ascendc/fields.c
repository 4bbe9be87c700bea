#include "bench/sources/ascendc/fields.h"

#include <math.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "kernels/tensor/reference.h"

typedef struct {
    const tb_host_field *each;
    int count;
} field_list;

static field_list fields_of(const tb_host_prototype *p, const tb_host_struct *s) {
    return s ? (field_list){&p->fields[s->first_field], s->field_count} : (field_list){0};
}

/* The field that a path such as `inner.rows[1]` starts with, or NULL. */
static const tb_host_field *first_in_path(field_list fields, const char *path) {
    size_t length = word_length(path);
    for (const tb_host_field *f = fields.each; f != fields.each + fields.count; f++)
        if (strlen(f->name) == length && !strncmp(f->name, path, length))
            return f;
    return NULL;
}

static bool lacks_field(field_list fields, const char *path, tb_error *error) {
    autofree char *names = NULL;
    for (int i = 0; i < fields.count; i++)
        append_text(&names, ", ", "%s", fields.each[i].name);
    return tb_fail(error, "--tiling: the tiling data has no field %.*s; it has %s",
                   (int)word_length(path), path, names ? names : "none that tilebench can name");
}

bool check_tiling_field(const tb_op *op, const char *name, tb_error *error) {
    const tb_host_prototype *p = prototype_of(op);
    if (!p->binding_count || !strcmp(name, BLOCK_DIM_FIELD))
        return true;
    field_list fields = {0};
    for (int i = p->binding_count; i--;)
        if (first_in_path(fields = fields_of(p, struct_named(p, p->bindings[i].type)), name))
            return true;
    return lacks_field(fields, name, error);
}

static bool store(const tb_host_field *f, const char *value, uint8_t *at, tb_error *why_not) {
    double number = strtod(value, NULL), range = ldexp(1, 8 * f->size);
    double low = f->kind == 'i' ? -range / 2 : 0;
    if (f->kind != 'f' && (number != floor(number) || number < low || number >= low + range))
        return tb_fail(why_not, "--tiling: the field %s cannot hold %s", f->name, value);
    if (f->kind == 'f')
        tb_encode(tb_real(number), TB_F64, field_dtype(f), at);
    else
        memcpy(at, &(int64_t){(int64_t)number}, f->size);
    return true;
}

static bool replace_in(const tb_host_prototype *p, field_list fields, const char *path,
                       const char *value, uint8_t *data, tb_error *why_not) {
    const tb_host_field *f = first_in_path(fields, path);
    if (!f)
        return lacks_field(fields, path, why_not);
    char *rest = (char *)path + word_length(path);
    bool is_element = *rest == '[';
    long index = is_element ? strtol(rest + 1, &rest, 10) : 0;
    if (is_element ? *rest++ != ']' || index >= f->count : f->count)
        return f->count ? tb_fail(why_not, "--tiling: name one of %s[0] to %s[%d]", f->name,
                                  f->name, f->count - 1)
                        : tb_fail(why_not, "--tiling: %s is no array", f->name);
    data += f->offset + index * f->size;
    if (f->kind == 's' && *rest == '.')
        return replace_in(p, fields_of(p, struct_named(p, f->type)), rest + 1, value, data,
                          why_not);
    return f->kind == 's'
               ? tb_fail(why_not, "--tiling: %s is a structure; name %s.FIELD", f->name, f->name)
           : *rest ? tb_fail(why_not, "--tiling: %s has no part %s", f->name, rest)
                   : store(f, value, data, why_not);
}

bool replace_fields(ascendc_tiling *tiling, const char *settings, tb_error *why_not) {
    static const tb_host_field block_dim = {BLOCK_DIM_FIELD, .kind = 'u', .size = 4};
    const tb_host_prototype *p = tiling->host->prototype;
    tb_host_tiling *t = &tiling->result;
    tb_host_field plain[TB_HOST_LIST];
    const tb_host_struct *s = tiling_struct(tiling->host, t->key);
    field_list fields =
        s && s->size <= TB_HOST_TILING_BYTES
            ? fields_of(p, s)
            : (field_list){plain, plain_tiling_fields(tiling->kernel, t->size, plain)};
    autofree char *copy = format_text("%s", settings);
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        const char *path = strsep(&value, "=");
        if (!(strcmp(path, BLOCK_DIM_FIELD) != 0 || first_in_path(fields, path)
                  ? replace_in(p, fields, path, value, t->data, why_not)
                  : store(&block_dim, value, (uint8_t *)&t->cores, why_not)))
            return false;
    }
    return true;
}
