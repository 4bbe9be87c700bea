#include "bench/sources/cases/case_file.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/axes/axes.h"
#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/cases/members.h"
#include "bench/sources/cases/op_names.h"
#include "bench/sources/cases/tensor_desc.h"

typedef struct {
    case_file *file;
    const char *path;
    const tb_op *op;
    size_t tensor_count; /* in all sub-cases so far */
    tb_error *error;

    /* The case in hand. */
    word name;
    sub_case common; /* what its sub-cases share */
    bool non_finite;
} reader;

static bool read_operator(reader *r, json_t *json) {
    word name;
    if (!word_of(member_of(json, "op"), "op", &name, r->error))
        return false;
    const tb_op *op = r->op ? r->op : op_for_case(name.text, r->error);
    if (!op)
        return false;
    tb_call call;
    tb_call_init(&call, op, NULL, 0);
    memcpy(r->common.attrs, call.attrs, sizeof call.attrs);
    r->common.op = op;
    /* No distribution yields the only numbers that NanToNum changes. */
    r->non_finite = name_holds(name.text, "nantonum") || name_holds(op->name, "nantonum") ||
                    tb_op_attr(op, "nan") >= 0;
    return true;
}

static bool refuse_attribute(const tb_op *op, const char *name, tb_error *error) {
    char *known = NULL;
    for (int a = 0; a < TB_MAX_ATTRS && op->attrs[a].name; a++)
        append_text(&known, ", ", "%s", op->attrs[a].name);
    tb_fail(error, "%s has no attribute '%.80s'; it takes %s", op->name, name,
            known ? known : "none");
    free(known);
    return false;
}

static bool read_attribute(sub_case *c, json_t *json, tb_error *error) {
    word name;
    if (!word_of(member_of(json, "name"), "an attribute's name", &name, error))
        return false;
    int index = tb_op_attr(c->op, name.text);
    if (index < 0 && !strcasecmp(name.text, "axis"))
        index = tb_op_attr(c->op, "dim");
    bool counts_inputs = index < 0 && !c->op->inputs && !strcasecmp(name.text, "N");
    if (index < 0 && !counts_inputs)
        return refuse_attribute(c->op, name.text, error);

    const json_t *given = member_of(json, "value");
    tb_value value;
    if (!given)
        return true;
    if (!number_of(given, &value))
        return refuse_member(given, name.text, "a number", error);
    if (counts_inputs)
        return value.re == c->input_count ||
               tb_fail(error, "N is %g, but input_desc lists %d inputs", value.re, c->input_count);
    if (index == dim_attribute(c->op) && (value.re != (double)value.i || fabs(value.re) > INT_MAX))
        return refuse_member(given, name.text, "the number of a dimension", error);
    c->attrs[index] = value;
    return true;
}

static bool read_attributes(sub_case *c, const json_t *list, tb_error *error) {
    if (list && !json_is_array(list))
        return refuse_member(list, "attr", "a list of objects with a name and a value", error);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_attribute(c, json_array_get(list, i), error))
            return false;
    return true;
}

static bool read_threshold(threshold *t, const json_t *json, tb_error *error) {
    tb_value size = tb_real(0.01), share = tb_real(0.05);
    if (json && !(json_array_size(json) == 2 && number_of(json_array_get(json, 0), &size) &&
                  number_of(json_array_get(json, 1), &share) && isfinite(size.re) && size.re >= 0 &&
                  share.re >= 0 && share.re <= 1))
        return refuse_member(json, "error_threshold", "[error from 0, share from 0 to 1]", error);
    *t = (threshold){size.re, share.re};
    return true;
}

static bool read_expectation(sub_case *c, const json_t *json, tb_error *error) {
    word expect = {"success"};
    bool ok = !json || word_of(json, "expect", &expect, error);
    c->expects_failure = !strcasecmp(expect.text, "failed");
    return (ok && (c->expects_failure || !strcasecmp(expect.text, "success"))) ||
           refuse_member(json, "expect", "\"success\" or \"failed\"", error);
}

static bool fail_in_tensor(const reader *r, int index) {
    return index < r->common.input_count ? fail_within(r->error, "input_desc[%d]", index)
                                         : fail_within(r->error, "output_desc[0]");
}

static bool add_sub_case(reader *r, const tensor_desc *descs, const tensor_desc *leader,
                         size_t index) {
    case_file *file = r->file;
    file->cases = grow(file->cases, file->count, sizeof *file->cases);
    sub_case *c = &file->cases[file->count++];
    *c = r->common;
    c->name = leader->entries > 1 ? format_text("%s_case_%03zu", r->name.text, index + 1)
                                  : format_text("%s", r->name.text);
    c->tensors = allocate(c->input_count + 1, sizeof *c->tensors);
    c->sources = allocate(c->input_count + 1, sizeof *c->sources);
    for (int i = 0; i <= c->input_count; i++) {
        if (!desc_entry(&descs[i], leader, index, &c->tensors[i], &c->sources[i], r->error))
            return fail_in_tensor(r, i);
        c->sources[i].non_finite = r->non_finite;
    }
    return true;
}

static bool expand(reader *r, const json_t *inputs, json_t *output, tensor_desc *descs) {
    int count = r->common.input_count + 1;
    const tensor_desc *leader = descs;
    for (int i = 0; i < count; i++) {
        json_t *json = i + 1 < count ? json_array_get(inputs, i) : output;
        if (!desc_read(&descs[i], json, r->path, r->error))
            return fail_in_tensor(r, i);
        if (descs[i].entries > leader->entries)
            leader = &descs[i];
    }
    if (leader->entries > (double)(MAX_SUB_CASES - r->file->count))
        return tb_fail(r->error, "its %.0f sub-cases take the file past the limit of %d",
                       leader->entries, MAX_SUB_CASES);
    size_t entries = (size_t)leader->entries;
    r->tensor_count += entries * count;
    if (r->tensor_count > MAX_CASE_TENSORS)
        return tb_fail(r->error, "its %zu tensors take the file past the limit of %d",
                       entries * count, MAX_CASE_TENSORS);
    for (size_t index = 0; index < entries; index++)
        if (!add_sub_case(r, descs, leader, index))
            return false;
    return true;
}

static bool read_case(reader *r, json_t *json) {
    const json_t *inputs = member_of(json, "input_desc"), *outputs = member_of(json, "output_desc");
    sub_case *c = &r->common;
    *c = (sub_case){.input_count = (int)json_array_size(inputs),
                    .names_python_reference = member_of(json, "calc_expect_func_file")};
    if (!read_operator(r, json))
        return false;
    if (!c->input_count || c->input_count > MAX_INPUTS)
        return refuse_member(inputs, "input_desc", "a list of 1 to 65536 tensors", r->error);
    if (json_array_size(outputs) != 1)
        return refuse_member(outputs, "output_desc", "a list of one tensor", r->error);
    if (!read_attributes(c, member_of(json, "attr"), r->error) ||
        !read_threshold(&c->threshold, member_of(json, "error_threshold"), r->error) ||
        !read_expectation(c, member_of(json, "expect"), r->error))
        return false;
    tensor_desc *descs = allocate(c->input_count + 1, sizeof *descs);
    bool ok = expand(r, inputs, json_array_get(outputs, 0), descs);
    free(descs);
    return ok;
}

static bool read_entry(reader *r, json_t *json, size_t index) {
    if (json_object_get(json, "compile_flag"))
        return true;
    if (!(json_is_object(json) || refuse_member(json, "it", "an object", r->error)) ||
        !word_of(member_of(json, "case_name"), "case_name", &r->name, r->error))
        return fail_within(r->error, "entry %zu", index + 1);
    return read_case(r, json) || fail_within(r->error, "%s", r->name.text);
}

static json_t *parse_text(const char *text, size_t size, tb_error *error) {
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    json_error_t problem;
    json_t *json = NULL;
    if (size > (size_t)MAX_CASE_FILE_MIB << 20)
        tb_fail(error, "it is over the limit of %d MiB; keep data in .bin files",
                MAX_CASE_FILE_MIB);
    else if (memchr(text, 0, size))
        tb_fail(error, "it holds a zero byte, as UTF-16 does; save it as UTF-8 text");
    else if (!(json = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &problem)))
        tb_fail(error, "line %d is not strict JSON in UTF-8: %s", problem.line, problem.text);
    return json;
}

static json_t *parse_stream(FILE *stream, tb_error *error) {
    char *text = NULL;
    size_t size = 0;
    for (int c = 0; c != EOF; size += c != EOF) {
        c = size > (size_t)MAX_CASE_FILE_MIB << 20 ? EOF : getc_unlocked(stream);
        text = grow(text, size, 1);
        text[size] = (char)(c == EOF ? 0 : c);
    }
    json_t *json = NULL;
    if (ferror(stream))
        tb_fail(error, "cannot read it: %s", strerror(errno));
    else
        json = parse_text(text, size, error);
    free(text);
    return json;
}

bool case_file_read(case_file *file, FILE *stream, const char *path, const tb_op *op,
                    tb_error *error) {
    *file = (case_file){.json = parse_stream(stream, error)};
    if (!file->json)
        return false;
    if (!json_is_array(file->json))
        return refuse_member(file->json, "it", "a list of cases, in [ ]", error);
    reader r = {.file = file, .path = path, .op = op, .error = error};
    for (size_t i = 0; i < json_array_size(file->json); i++)
        if (!read_entry(&r, json_array_get(file->json, i), i))
            return false;
    return file->count || tb_fail(error, "it holds no case");
}

case_file case_file_load(const char *path, const tb_op *op) {
    FILE *stream = fopen(path, "rb");
    if (!stream)
        die("cannot read %s: %s", path, strerror(errno));
    case_file file;
    tb_error error;
    if (!case_file_read(&file, stream, path, op, &error))
        die("%s: %s", path, error.message);
    fclose(stream);
    return file;
}

void sub_case_free(sub_case *c) {
    free(c->name);
    free(c->tensors);
    free(c->sources);
}

void case_file_free(case_file *file) {
    for (size_t i = 0; i < file->count; i++)
        sub_case_free(&file->cases[i]);
    free(file->cases);
    json_decref(file->json);
    *file = (case_file){0};
}

bool sub_case_call(const sub_case *c, tb_call *call, tb_error *why_not) {
    tb_call_init(call, c->op, c->tensors, c->input_count);
    memcpy(call->attrs, c->attrs, sizeof c->attrs);
    const tb_tensor *first = c->tensors, *out = c->tensors + c->input_count;
    tb_tensor result;
    if (!tb_call_infer(call, &result, why_not) || !tb_call_bind(call, out, why_not))
        return false;
    bool like_first = out->dtype == first->dtype && tb_same_shape(out, first);
    return like_first || !(c->op->flags & TB_OP_IN_PLACE) ||
           tb_fail(why_not, "%s writes over its first input, so out must be %s %s", c->op->name,
                   tb_dtype_name(first->dtype), tb_show_shape(first).text);
}
