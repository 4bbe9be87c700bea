#include "bench/spec/spec.h"

#include <math.h>
#include <unistd.h>

#include "bench/axes/domain.h"
#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/data/bin_file.h"
#include "bench/data/data.h"
#include "bench/spec/python.h"
#include "kernels/tensor/reference.h"

/* Loading may import PyTorch, and a reference may loop over its elements in Python. */
enum { LOADING_S = 30, CALL_S = 10, ELEMENTS_PER_S = 100000 };

static struct {
    uint64_t key; /* of the question that `answer` is for; 0 once its memory is used again */
    spec_answer answer;
    bool lacks_python;
    double cpu_s;         /* of all answers so far */
    uint64_t broken_path; /* so that one traceback is enough */
    tb_error breakage;
} last;

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* Takes `members` over. */
static json_t *ask(const json_t *question, const char *what, json_t *members, int64_t seconds,
                   tb_error *error) {
    const char *path = text_at(question, "path");
    uint64_t path_hash = hash_bytes(1, path, strlen(path));
    json_auto_t *request = members;
    if (last.broken_path == path_hash) {
        *error = last.breakage;
        return NULL;
    }
    double limit = json_number_value(json_object_get(question, "time_limit"));
    json_object_update_missing(request, (json_t *)question);
    add_members(request, json_pack("{ss sI}", "ask", what, "seconds",
                                   (json_int_t)(limit > 0 ? (int64_t)ceil(limit) : seconds)));
    last.key = 0;
    json_auto_t *reply = python_ask(request, error);
    const char *outside = text_at(reply, "outside"), *lacks = text_at(reply, "lacks");
    const char *broken = text_at(reply, "broken");
    last.cpu_s += json_number_value(json_object_get(reply, "cpu_s"));
    if (reply && !outside && !lacks && !broken)
        return json_incref(reply);
    last.lacks_python = lacks || python_is_missing();
    if (outside) {
        tb_fail(error, OUTSIDE_DOMAIN ": %s", outside);
        return NULL;
    }
    if (reply)
        tb_fail(error, "%s", lacks ? lacks : broken);
    fail_within(error, last.lacks_python ? "%s cannot be run" : "%s is broken", path);
    last.broken_path = path_hash;
    last.breakage = *error;
    return NULL;
}

json_t *spec_describe(const json_t *question, tb_error *error) {
    return ask(question, "describe", json_pack("{si}", "used", 0), LOADING_S, error);
}

bool spec_has_numpy(const json_t *question, tb_error *error) {
    json_auto_t *reply =
        ask(question, "load_numpy", json_pack("{si}", "used", 0), LOADING_S, error);
    return reply;
}

bool spec_lacks_python(void) {
    return last.lacks_python;
}

bool spec_is_broken(void) {
    return last.broken_path && !last.lacks_python;
}

double spec_seconds(void) {
    return last.cpu_s;
}

json_t *spec_number(double number) {
    return isfinite(number) ? json_real(number)
                            : json_pack("{ss}", ".",
                                        isnan(number) ? "nan"
                                        : number > 0  ? "inf"
                                                      : "-inf");
}

static json_t *tensor_to_json(const tb_tensor *t, int64_t offset) {
    return json_pack("{ss so sI}", "dtype", tb_dtype_name(t->dtype), "shape",
                     sizes_to_json(t->shape, t->rank), "offset", (json_int_t)offset);
}

static int64_t room_for(const tb_tensor *t) {
    return tb_round_up(tensor_bytes(t), 64);
}

/* The inputs lie side by side. Python puts its results after the `used` bytes. */
static json_t *lay_out(const tb_call *call, bool with_data) {
    json_t *tensors = json_array();
    int64_t used = 0;
    for (const tb_tensor *t = call->inputs; t < call->inputs + call->input_count; t++) {
        json_array_append_new(tensors, tensor_to_json(t, used));
        used += with_data ? room_for(t) : 0;
    }
    return json_pack("{so sI}", "tensors", tensors, "used", (json_int_t)used);
}

static int64_t seconds_for(const tb_call *call) {
    int64_t elements = 0;
    for (int i = 0; i < call->input_count; i++)
        elements += tb_elements(&call->inputs[i]);
    return CALL_S + elements / ELEMENTS_PER_S;
}

static tb_tensor shape_from_json(const json_t *sizes) {
    tb_tensor t = {.rank = json_is_array(sizes) ? (int)json_array_size(sizes) : -1};
    for (int d = 0; d < t.rank; d++)
        t.shape[d] = json_integer_value(json_array_get(sizes, d));
    return t;
}

/* Its data holds until the memory grows again. */
static bool tensor_from_json(const json_t *json, tb_tensor *t, tb_error *error) {
    *t = shape_from_json(json_object_get(json, "shape"));
    if (t->rank < 0)
        return true;
    tb_dtype_find(text_at(json, "dtype"), &t->dtype);
    tb_make_contiguous(t);
    int64_t offset = json_integer_value(json_object_get(json, "offset"));
    char *memory = python_memory(offset + tensor_bytes(t), error);
    t->data = memory ? memory + offset : NULL;
    return memory;
}

bool spec_fill(const json_t *question, const tb_call *call, const bool *kept, uint64_t seed,
               tb_error *error) {
    json_t *members = lay_out(call, false);
    json_object_set_new(members, "seed", json_integer((json_int_t)(seed << 1 >> 1)));
    json_auto_t *reply = ask(question, "data", members, seconds_for(call), error);
    for (int i = 0; reply && i < call->input_count; i++) {
        const char *name =
            json_string_value(json_array_get(json_object_get(question, "inputs"), i));
        const tb_tensor *to = &call->inputs[i];
        tb_tensor from;
        if (!tensor_from_json(json_object_get(json_object_get(reply, "inputs"), name), &from,
                              error))
            return false;
        for (int64_t n = from.rank < 0 || kept[i] ? 0 : tb_elements(to); n--;)
            tb_encode(tb_decode(from.dtype, element_at(&from, n)), from.dtype, to->dtype,
                      element_at(to, n));
    }
    return reply;
}

/* Puts the inputs where Python reads them, and gives a hash of all that it will be told. */
static uint64_t share_inputs(const json_t *question, const json_t *members, const tb_call *call,
                             tb_error *error) {
    char *at = python_memory(json_integer_value(json_object_get(members, "used")), error);
    if (!at)
        return 0;
    json_auto_t *both = json_pack("[OO]", question, members);
    autofree char *text = or_die(json_dumps(both, JSON_COMPACT));
    uint64_t key = hash_bytes(getpid(), text, strlen(text));
    for (const tb_tensor *t = call->inputs; t < call->inputs + call->input_count; t++) {
        view_read(t, 0, tb_elements(t), at);
        key = hash_bytes(key, at, tensor_bytes(t));
        at += room_for(t);
    }
    return key | 1;
}

/* Taking a later output may move the memory, so the last comes first. */
static bool read_answer(const json_t *reply, spec_answer *answer, tb_error *error) {
    const json_t *outputs = json_object_get(reply, "outputs");
    for (size_t i = json_array_size(outputs); i--;)
        if (!tensor_from_json(json_array_get(outputs, i), &answer->outputs[i], error))
            return false;
    answer->is_undefined = json_is_true(json_object_get(reply, "is_undefined"));
    answer->inputs_are_finite = json_is_true(json_object_get(reply, "inputs_are_finite"));
    return true;
}

const spec_answer *spec_reference(const json_t *question, const tb_call *call, tb_error *error) {
    json_auto_t *members = lay_out(call, true);
    bool is_case = json_object_get(question, "function");
    json_t *results = is_case ? json_array() : NULL;
    for (int i = 0; results && i < tb_output_count(call); i++)
        json_array_append_new(results, tensor_to_json(tb_output(call, i), 0));
    add_members(members, json_pack("{so*}", "results", results));
    uint64_t key = share_inputs(question, members, call, error);
    if (key && key == last.key)
        return &last.answer;
    int64_t seconds = seconds_for(call) + (is_case ? LOADING_S : 0);
    json_auto_t *reply =
        key ? ask(question, "reference", json_incref(members), seconds, error) : NULL;
    if (!reply || !read_answer(reply, &last.answer, error))
        return NULL;
    last.key = key;
    return &last.answer;
}

bool spec_shapes(const json_t *question, const tb_call *call, spec_answer *answer, bool *is_known,
                 tb_error *error) {
    json_auto_t *reply = ask(question, "shapes", lay_out(call, false), LOADING_S, error);
    const json_t *shapes = json_object_get(reply, "shapes");
    for (size_t i = 0; i < json_array_size(shapes); i++)
        answer->outputs[i] = shape_from_json(json_array_get(shapes, i));
    *is_known = json_is_array(shapes);
    return reply;
}
