#include "bench/sources/cases/case_file.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/cases/members.h"
#include "bench/sources/cases/op_names.h"
#include "bench/sources/cases/tensor_desc.h"
#include "bench/spec/spec.h"

typedef struct {
    case_file *file;
    const char *path;
    const tb_op *op;
    op_list added;
    bool is_stopped;     /* by an operator that cannot be used */
    size_t tensor_count; /* in all sub-cases so far */
    tb_error *error;

    /* The case in hand. */
    word name;
    sub_case common; /* what its sub-cases share */
    int inputs, outputs;
    bool non_finite;
} reader;

static bool read_operator(reader *r, json_t *json) {
    word name;
    if (!word_of(member_of(json, "op"), "op", &name, r->error))
        return false;
    const tb_op *namesake = op_for_case(r->op ? r->op->name : name.text, r->error);
    const tb_op *op = r->op ? r->op : r->added.count ? op_among(r->added, name.text) : namesake;
    if (!op && r->added.count)
        tb_fail(r->error, "the project has no operator '%.80s'; say with --op which is meant",
                name.text);
    if (!op || (r->is_stopped = !prepare_op(op, r->error)))
        return false;
    bool has_own = json_string_length(member_of(json, "calc_expect_func_file"));
    if (namesake && !has_own && front_of(op)->offer_reference)
        front_of(op)->offer_reference(op, namesake);
    r->common.workload = workload_of(op, TB_F32, (extents){0});
    r->common.workload.inputs = op->inputs ? 0 : r->inputs;
    /* No distribution yields the only numbers that NanToNum changes. */
    r->non_finite = name_holds(name.text, "nantonum") || name_holds(op->name, "nantonum") ||
                    tb_op_attr(op, "nan") >= 0;
    return true;
}

/* Transpose takes a list of axes as the digits of one number. */
static bool read_order(workload *w, const char *name, const json_t *list, tb_error *error) {
    int64_t rank = (int64_t)json_array_size(list), digits = 0;
    bool sound = json_is_array(list) && rank <= TB_MAX_RANK;
    for (int64_t i = 0; sound && i < rank; i++) {
        const json_t *axis = json_array_get(list, i);
        sound = json_is_integer(axis) && json_integer_value(axis) >= -rank &&
                json_integer_value(axis) < rank;
        digits = 10 * digits + (sound ? (json_integer_value(axis) + rank) % rank : 0);
    }
    w->attrs[tb_op_attr(w->op, "order")] = tb_int(digits);
    return sound || refuse_json(list, name, "a list of the input's axes", error);
}

static bool set_as_text(workload *w, const char *name, const json_t *given, pool *storage,
                        tb_error *error) {
    autofree char *value =
        json_is_string(given)
            ? format_text("%s", json_string_value(given))
            : or_die(json_dumps(given, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15)));
    bool set = front_of(w->op)->set_attribute(w, name, value, storage, error);
    return set;
}

static bool read_attribute(workload *w, json_t *json, pool *storage, tb_error *error) {
    word name;
    if (!word_of(member_of(json, "name"), "an attribute's name", &name, error))
        return false;
    int index = tb_op_attr(w->op, name.text);
    if (index < 0 && !strcasecmp(name.text, "axis"))
        index = tb_op_attr(w->op, "dim");
    if (w->op == tb_op_find("transpose") &&
        (!strcasecmp(name.text, "perm") || !strcasecmp(name.text, "dims")))
        return read_order(w, name.text, member_of(json, "value"), error);
    if (w->op == tb_op_find("cast") &&
        (!strcasecmp(name.text, "dst_type") || !strcasecmp(name.text, "dtype")))
        return true; /* output_desc has it too */
    bool counts_inputs = index < 0 && !w->op->inputs && !strcasecmp(name.text, "N");

    const json_t *given = member_of(json, "value");
    tb_value value;
    if (!given)
        return true;
    if (index < 0 && !counts_inputs)
        return set_as_text(w, name.text, given, storage, error);
    if (!number_of(given, &value))
        return refuse_json(given, name.text, "a number", error);
    if (counts_inputs)
        return value.re == w->inputs ||
               tb_fail(error, "N is %g, but input_desc lists %d inputs", value.re, w->inputs);
    if (index == tb_op_dim(w->op) && (value.re != (double)value.i || fabs(value.re) > INT_MAX))
        return refuse_json(given, name.text, "the number of a dimension", error);
    if (index == tb_op_dim(w->op))
        w->dim = (int)value.i;
    else
        w->attrs[index] = value;
    return true;
}

static bool read_attributes(workload *w, const json_t *list, pool *storage, tb_error *error) {
    if (list && !json_is_array(list))
        return refuse_json(list, "attr", "a list of objects with a name and a value", error);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_attribute(w, json_array_get(list, i), storage, error))
            return false;
    return true;
}

static bool read_threshold(threshold *t, const json_t *json, tb_error *error) {
    tb_value size = tb_real(0.01), share = tb_real(0);
    if (json && !(json_array_size(json) == 2 && number_of(json_array_get(json, 0), &size) &&
                  number_of(json_array_get(json, 1), &share) && isfinite(size.re) && size.re >= 0 &&
                  share.re >= 0 && share.re <= 1))
        return refuse_json(json, "error_threshold", "[error from 0, share from 0 to 1]", error);
    *t = (threshold){size.re, share.re};
    return true;
}

static bool read_expectation(sub_case *c, const json_t *json, tb_error *error) {
    word expect = {"success"};
    bool ok = !json || word_of(json, "expect", &expect, error);
    c->expects_failure = !strcasecmp(expect.text, "failed");
    return (ok && (c->expects_failure || !strcasecmp(expect.text, "success"))) ||
           refuse_json(json, "expect", "\"success\" or \"failed\"", error);
}

static bool fail_in_tensor(const reader *r, int index) {
    return index < r->inputs ? fail_within(r->error, "input_desc[%d]", index)
                             : fail_within(r->error, "output_desc[%d]", index - r->inputs);
}

static sub_case *add_sub_case(case_file *file, const sub_case *c, const char *name) {
    file->cases = grow(file->cases, file->count, sizeof *file->cases);
    file->cases[file->count] = *c;
    file->cases[file->count].name = pool_text(&file->storage, name);
    return &file->cases[file->count++];
}

static void add_skipped(reader *r, const char *name) {
    const char *reason = pool_text(&r->file->storage, r->error->message);
    add_sub_case(r->file, &(sub_case){.skipped = reason}, name);
}

static bool read_tensors(reader *r, const tensor_desc *descs, const tensor_desc *leader,
                         size_t index, sub_case *c) {
    int count = r->inputs + r->outputs;
    extents *shapes = pool_allocate(&r->file->storage, count, sizeof *shapes);
    tb_dtype *dtypes = pool_allocate(&r->file->storage, count, sizeof *dtypes);
    input_data *data = pool_allocate(&r->file->storage, count, sizeof *data);
    for (int i = 0; i < count; i++) {
        tb_tensor tensor;
        if (!desc_entry(&descs[i], leader, index, &tensor, &data[i], r->error))
            return fail_in_tensor(r, i);
        shapes[i] = extents_of(&tensor);
        dtypes[i] = tensor.dtype;
        data[i].non_finite = r->non_finite;
    }
    workload *w = &c->workload;
    w->dtype = *dtypes;
    w->shape = *shapes;
    w->dtypes = (dtype_list){r->inputs, dtypes};
    w->shapes = (shape_list){front_of(w->op)->lists_outputs ? count : r->inputs, shapes, r->inputs};
    w->out_dtypes = (dtype_list){r->outputs, dtypes + r->inputs};
    w->data = data;
    c->out_shapes = (shape_list){r->outputs, shapes + r->inputs};
    return true;
}

static bool expand(reader *r, const json_t *inputs, const json_t *outputs, tensor_desc *descs) {
    int count = r->inputs + r->outputs;
    const tensor_desc *leader = descs;
    for (int i = 0; i < count; i++) {
        json_t *json =
            i < r->inputs ? json_array_get(inputs, i) : json_array_get(outputs, i - r->inputs);
        if (!desc_read(&descs[i], json, r->path, &r->file->storage, r->error))
            return fail_in_tensor(r, i);
        if (descs[i].entries > leader->entries)
            leader = &descs[i];
    }
    if (leader->entries > MAX_SUB_CASES - (double)r->file->count)
        return tb_fail(r->error, "its %.0f sub-cases take the file past the limit of %d",
                       leader->entries, MAX_SUB_CASES);
    size_t entries = (size_t)leader->entries;
    if (r->tensor_count + entries * count > MAX_CASE_TENSORS)
        return tb_fail(r->error, "its %zu tensors take the file past the limit of %d",
                       entries * count, MAX_CASE_TENSORS);
    r->tensor_count += entries * count;
    for (size_t index = 0; index < entries; index++) {
        autofree char *name = entries > 1 ? format_text("%s_case_%03zu", r->name.text, index + 1)
                                          : format_text("%s", r->name.text);
        sub_case c = r->common;
        if (read_tensors(r, descs, leader, index, &c))
            add_sub_case(r->file, &c, name);
        else
            add_skipped(r, name);
    }
    return true;
}

/* A tensor without a name gets "". */
static json_t *names_of(const json_t *descs) {
    json_t *names = json_array();
    for (size_t i = 0; i < json_array_size(descs); i++) {
        const char *name = json_string_value(member_of(json_array_get(descs, i), "name"));
        json_array_append_new(names, json_string(name ? name : ""));
    }
    return names;
}

/* FILE.py or FILE.py:FUNCTION. */
static bool read_reference(reader *r, json_t *json) {
    const json_t *given = member_of(json, "calc_expect_func_file"), *list = member_of(json, "attr");
    if (!given)
        return true;
    if (!json_is_string(given))
        return refuse_json(given, "calc_expect_func_file", "FILE.py:FUNCTION", r->error);
    autofree char *copy = format_text("%s", json_string_value(given));
    char *colon = strrchr(copy, ':');
    bool has_function = colon && !strpbrk(colon, "./\\");
    if (has_function)
        *colon = '\0';
    if (!*trim(copy))
        return true;
    json_auto_t *path = json_string(trim(copy)), *attrs = json_object();
    if (!resolve_path(path, r->path, r->error))
        return false;
    note_input(json_string_value(path));
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *attribute = json_array_get(list, i), *value = member_of(attribute, "value");
        tb_value number;
        if (json_is_string(value) && number_of(value, &number))
            json_object_set_new(attrs, json_string_value(member_of(attribute, "name")),
                                spec_number(number.re));
        else if (value)
            json_object_set(attrs, json_string_value(member_of(attribute, "name")), value);
    }
    json_t *question = json_pack("{sO ss so so sO}", "path", path, "function",
                                 has_function ? trim(colon + 1) : "calc_expect_func", "inputs",
                                 names_of(member_of(json, "input_desc")), "outputs",
                                 names_of(member_of(json, "output_desc")), "attrs", attrs);
    r->common.reference = or_die(question);
    json_array_append_new(r->file->references, question);
    return true;
}

static bool read_case(reader *r, json_t *json) {
    const json_t *inputs = member_of(json, "input_desc"), *outputs = member_of(json, "output_desc");
    sub_case *c = &r->common;
    *c = (sub_case){0};
    r->inputs = (int)json_array_size(inputs);
    r->outputs = (int)json_array_size(outputs);
    if (!read_operator(r, json))
        return false;
    if (!r->inputs || r->inputs > MAX_INPUTS)
        return refuse_json(inputs, "input_desc", "a list of 1 to 65536 tensors", r->error);
    if (!r->outputs || r->outputs > TB_MAX_OUTPUTS)
        return refuse_json(outputs, "output_desc", "a list of 1 to 16 tensors", r->error);
    if (!read_attributes(&c->workload, member_of(json, "attr"), &r->file->storage, r->error) ||
        !read_threshold(&c->threshold, member_of(json, "error_threshold"), r->error) ||
        !read_expectation(c, member_of(json, "expect"), r->error) || !read_reference(r, json))
        return false;
    autofree tensor_desc *descs = allocate(r->inputs + r->outputs, sizeof *descs);
    bool ok = expand(r, inputs, outputs, descs);
    return ok;
}

static void read_entry(reader *r, json_t *json, size_t index) {
    if (json_object_get(json, "compile_flag"))
        return;
    bool named = (json_is_object(json) || refuse_json(json, "it", "an object", r->error)) &&
                 word_of(member_of(json, "case_name"), "case_name", &r->name, r->error);
    if (!named)
        snprintf(r->name.text, sizeof r->name.text, "entry %zu", index + 1);
    if (!named || !read_case(r, json))
        add_skipped(r, r->name.text);
}

static json_t *parse_stream(FILE *stream, tb_error *error) {
    size_t most = (size_t)MAX_CASE_FILE_MIB << 20;
    autofree char *text = allocate(most + 2, 1); /* its pages cost nothing until they are used */
    size_t size = fread(text, 1, most + 1, stream), mark = strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    json_error_t problem;
    json_t *json = NULL;
    if (ferror(stream))
        tb_fail(error, "cannot read it: %s", strerror(errno));
    else if (size > most)
        tb_fail(error, "it is over the limit of %d MiB; keep data in .bin files",
                MAX_CASE_FILE_MIB);
    else if (memchr(text, 0, size))
        tb_fail(error, "it holds a zero byte, as UTF-16 does; save it as UTF-8 text");
    else if (!(json = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &problem)))
        tb_fail(error, "line %d is not strict JSON in UTF-8: %s", problem.line, problem.text);
    return json;
}

bool case_file_read(case_file *file, FILE *stream, const char *path, const tb_op *op, op_list added,
                    tb_error *error) {
    *file = (case_file){.json = parse_stream(stream, error), .references = json_array()};
    if (!file->json)
        return false;
    if (!json_is_array(file->json))
        return refuse_json(file->json, "it", "a list of cases, in [ ]", error);
    if (json_array_size(file->json) > MAX_SUB_CASES)
        return tb_fail(error, "it has more than the limit of %d cases", MAX_SUB_CASES);
    reader r = {.file = file, .path = path, .op = op, .added = added, .error = error};
    for (size_t i = 0; i < json_array_size(file->json); i++) {
        read_entry(&r, json_array_get(file->json, i), i);
        if (r.is_stopped)
            return false;
    }
    for (size_t i = 0; i < file->count; i++)
        if (!file->cases[i].skipped)
            return true;
    return file->count ? tb_fail(error, "%s: %s", file->cases->name, file->cases->skipped)
                       : tb_fail(error, "it holds no case");
}

bool case_file_load(case_file *file, const char *path, const tb_op *op, op_list added,
                    tb_error *error) {
    *file = (case_file){0};
    FILE *stream = open_input(path, error);
    if (!stream)
        return false;
    bool read = case_file_read(file, stream, path, op, added, error);
    fclose(stream);
    return read || fail_within(error, "%s", path);
}

void case_file_free(case_file *file) {
    free(file->cases);
    json_decref(file->json);
    json_decref(file->references);
    pool_free(&file->storage);
    *file = (case_file){0};
}

bool lists_outputs_of(const sub_case *c, const tb_call *call, tb_error *why_not) {
    for (int i = 0; i < c->out_shapes.count; i++) {
        tb_shape_text listed = show_extents(&c->out_shapes.each[i]);
        tb_shape_text result = tb_show_shape(tb_output(call, i));
        if (strcmp(listed.text, result.text) != 0)
            return tb_fail(why_not, "out has the shape %s, but the result has %s", listed.text,
                           result.text);
    }
    return true;
}
