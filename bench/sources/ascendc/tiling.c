#include "bench/sources/ascendc/tiling.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/sources/ascendc/fields.h"
#include "bench/sources/ascendc/versions.h"
#include "kernels/tensor/reference.h"

enum { HOST_SECONDS = 2, MOST_UB_MIB = 16 };

bool run_host_code(const host_build *host, task t, tb_diagnostic *found) {
    worker *w = main_worker();
    t.library = host->library.path;
    t.sources = host->library.sources.items;
    t.source_count = host->library.sources.count;
    t.symbol = "tb_host_entry";
    /* A kernel may have spoilt the worker's memory, so a new worker has the last word. */
    bool is_doubtful = worker_is_used(w);
    return worker_run(w, &t, found) ||
           (is_doubtful && !strcmp(found->fault.name, "crash") && worker_run(w, &t, found));
}

typedef struct {
    const char *op;
    tb_host_call call;
    call_history history;
    int other_dtypes[TB_HOST_TENSORS];
    bool accepted;
    int missing_dimension;
    tb_host_tiling tiling;
} question;

static void infer(void *state, void *functions) {
    question *q = state;
    q->accepted =
        ((const tb_host_functions *)functions)->infer(q->op, &q->call, &q->missing_dimension);
}

static void tile(void *state, void *functions) {
    question *q = state;
    const tb_host_functions *host = functions;
    tb_host_call call = q->call;
    for (int i = 0; i < call.input_count; i++)
        call.tensors[i].data = worker_address(main_worker(), call.tensors[i].data);
    for (int place = 0; q->history && place < EARLIER_CALLS; place++) {
        tb_host_call earlier = call;
        make_earlier_call(&earlier, q->history, place, q->other_dtypes);
        host->tile(q->op, &earlier, &(tb_host_tiling){0}, &(int){0});
    }
    q->accepted = host->tile(q->op, &call, &q->tiling, &q->missing_dimension);
}

static tiling_outcome fail_to_build(tb_diagnostic *found, const tb_error *error) {
    *found = (tb_diagnostic){{"no-build", -1, -1, *error}, .could_not_run = true};
    return TILING_FAULTY;
}

/* Code that reads a dimension which the shape has not was never meant for that shape. */
static tiling_outcome ask(const ascendc_op *op, const host_build *host, task t, question *a,
                          tb_diagnostic *found) {
    const char *what = t.what;
    a->op = worker_text(main_worker(), host->op->class_name);
    t.state = a;
    t.bytes = sizeof *a;
    t.seconds = op->options->time_limit_s ? op->options->time_limit_s : HOST_SECONDS;
    t.hint = TIME_LIMIT_HINT;
    bool ended = run_host_code(host, t, found);
    if (ended && a->accepted)
        return TILING_MADE;
    const char *complaint = *a->tiling.complaint ? a->tiling.complaint : a->call.complaint;
    if (a->missing_dimension)
        tb_fail(&found->fault.detail,
                "%s reads dimension %d of a shape that has fewer; give each "
                "input's with --shape",
                what, a->missing_dimension - 1);
    else if (ended)
        tb_fail(&found->fault.detail, "%s refuses it%s%.*s", what, *complaint ? ": " : "",
                (int)strcspn(complaint, "\n"), complaint);
    return ended || a->missing_dimension ? TILING_REFUSED : TILING_FAULTY;
}

bool infer_shapes(ascendc_call *c, tb_error *why_not) {
    question a = {.call = c->host};
    tiling_outcome outcome = ask(c->op, build_host(c->op->source, "", why_not),
                                 (task){"shape inference", infer}, &a, &c->fault);
    if (outcome == TILING_MADE)
        memcpy(c->host.tensors, a.call.tensors, sizeof a.call.tensors);
    c->has_fault = outcome == TILING_FAULTY;
    return outcome != TILING_REFUSED || tb_fail(why_not, "%s", c->fault.fault.detail.message);
}

static bool takes_dtypes(const tb_host_prototype *p, const tb_host_call *call) {
    for (int k = 0; k < TB_HOST_LIST; k++)
        if (tb_host_suits(p, k, call, p->input_count + p->output_count))
            return true;
    return false;
}

tiling_outcome ask_tiling(const tb_call *call, shared_memory tensors, const configuration *config,
                          tb_host_chip chip, ascendc_tiling *tiling, tb_diagnostic *found) {
    const ascendc_call *c = call->front_state;
    tiling->kernel = NULL;
    if (c->has_fault) {
        *found = c->fault;
        return TILING_FAULTY;
    }
    if (chip.ub_bytes > MOST_UB_MIB << 20) {
        tb_fail(&found->fault.detail, "an Ascend C kernel gets at most %d MiB of UB", MOST_UB_MIB);
        return TILING_REFUSED;
    }
    tb_host_call asked = c->host;
    asked.chip = chip;
    for (int i = 0; i < asked.input_count; i++)
        asked.tensors[i].data = tensor_at(call, i) ? tensor_at(call, i)->data : NULL;
    tb_error error;
    const ascendc_op *op = running_version(call->op, config);
    if (!(tiling->host = build_host(op->source, config->set ? config->set : "", &error)))
        return fail_to_build(found, &error);
    if (op != c->op && !takes_dtypes(tiling->host->prototype, &asked)) {
        tb_fail(&found->fault.detail, "the prototype of %s lacks these dtypes", op->version.name);
        return TILING_REFUSED;
    }
    question a = {.call = asked, .history = tiling->history};
    choose_other_dtypes(tiling->host->prototype, &asked, a.other_dtypes);
    tiling_outcome outcome =
        ask(c->op, tiling->host, (task){"the tiling function", tile, .memory = tensors}, &a, found);
    if (outcome != TILING_MADE)
        return outcome;
    tiling->result = a.tiling;
    tiling->misses_a_dimension = a.missing_dimension;
    if (!tb_is_launchable(&a.tiling, found))
        return TILING_FAULTY;
    op->source->builds->counts_blocks = tiling->counts_blocks;
    if (!(tiling->kernel = build_kernel(tiling->host, &asked, a.tiling.key, &error)))
        return fail_to_build(found, &error);
    if (!config->fields)
        return TILING_MADE;
    return !replace_fields(tiling, config->fields, &found->fault.detail) ? TILING_REFUSED
           : tb_is_launchable(&tiling->result, found)                    ? TILING_MADE
                                                                         : TILING_FAULTY;
}

uint64_t tiling_hash(const ascendc_tiling *tiling) {
    const tb_host_tiling *t = &tiling->result;
    const char *library = tiling->kernel->path;
    const uint64_t parts[] = {t->cores, t->key, t->workspace_bytes,
                              hash_bytes(0, library, strlen(library))};
    return hash_bytes(hash_bytes(0, parts, sizeof parts), t->data, t->size);
}

static json_t *struct_to_json(const tb_host_prototype *p, const tb_host_struct *s,
                              const uint8_t *at);

tb_dtype field_dtype(const tb_host_field *f) {
    static const tb_dtype dtypes[][4] = {{TB_I8, TB_I16, TB_I32, TB_I64},
                                         {TB_U8, TB_U16, TB_U32, TB_U64},
                                         {TB_U8, TB_F16, TB_F32, TB_F64}};
    return dtypes[f->kind == 'i' ? 0 : f->kind == 'u' ? 1 : 2][__builtin_ctz(f->size | 8)];
}

static json_t *element_to_json(const tb_host_prototype *p, const tb_host_field *f,
                               const uint8_t *at) {
    if (f->kind == 's')
        return struct_to_json(p, struct_named(p, f->type), at);
    tb_dtype dtype = field_dtype(f);
    tb_value value = tb_decode(dtype, at);
    bool is_exact = f->kind == 'i' || (f->kind == 'u' && value.i >= 0);
    json_t *number = is_exact ? json_integer(value.i) : json_real(value.re);
    return number ? number : json_string(tb_show_element(dtype, at).text);
}

static json_t *field_to_value(const tb_host_prototype *p, const tb_host_field *f,
                              const uint8_t *at) {
    json_t *value = f->count ? json_array() : element_to_json(p, f, at);
    for (int i = 0; i < f->count; i++)
        json_array_append_new(value, element_to_json(p, f, at + i * f->size));
    return value;
}

static json_t *struct_to_json(const tb_host_prototype *p, const tb_host_struct *s,
                              const uint8_t *at) {
    json_t *object = json_object();
    for (int i = 0; s && i < s->field_count; i++) {
        const tb_host_field *f = &p->fields[s->first_field + i];
        json_object_set_new(object, f->name, field_to_value(p, f, at + f->offset));
    }
    return object;
}

json_t *tiling_to_json(const ascendc_tiling *tiling) {
    const tb_host_prototype *p = tiling->host->prototype;
    const tb_host_tiling *t = &tiling->result;
    const tb_host_struct *s = tiling_struct(tiling->host, t->key);
    if (s && s->size <= TB_HOST_TILING_BYTES)
        return struct_to_json(p, s, t->data);
    tb_host_field fields[TB_HOST_LIST];
    int count = plain_tiling_fields(tiling->kernel, t->size, fields);
    if (!count && t->size)
        fields[count++] = (tb_host_field){"words", .kind = 'u', .size = 4,
                                          .count = (int)tb_ceil_div((int64_t)t->size, 4)};
    json_t *object = json_object();
    for (const tb_host_field *f = fields; f < fields + count; f++)
        json_object_set_new(object, f->name, field_to_value(p, f, t->data + f->offset));
    return object;
}
