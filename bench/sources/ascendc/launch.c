#include "bench/sources/ascendc/launch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/data/bin_file.h"

static const tb_tensor *operand_of(const tb_call *call, int operand) {
    int output = operand - call->input_count;
    return output < 0 ? &call->inputs[operand] : tb_output(call, output);
}

const char *operand_name(const tb_call *call, int operand) {
    int index = 0;
    while (tensor_at(call, index) != operand_of(call, operand))
        index++;
    return prototype_of(call->op)->params[index].name;
}

static int add_global(call_launch *l, tb_global global) {
    l->globals[l->launch.global_count] = global;
    return l->launch.global_count++;
}

static int add_operand(call_launch *l, worker *w, const tb_call *call, int operand,
                       tb_global_role role) {
    const tb_tensor *t = operand_of(call, operand);
    l->operands[l->launch.global_count] = operand;
    return add_global(
        l, (tb_global){worker_text(w, operand_name(call, operand)), role, t->dtype,
                       .bytes = tensor_bytes(t),
                       .row_bytes = t->rank ? t->shape[t->rank - 1] * tb_dtype_size(t->dtype) : 0});
}

/* A race prepares its operands before any job has asked the tiling function. */
static bool is_cleared(const ascendc_tiling *tiling, int index) {
    return tiling->host &&
           (tiling->result.clears_outputs || tiling->host->prototype->params[index].is_cleared);
}

void describe_launch(call_launch *l, worker *w, const tb_call *call, const ascendc_tiling *tiling,
                     const tb_target *target) {
    const ascendc_call *c = call->front_state;
    const tb_host_tiling *t = &tiling->result;
    l->launch = (tb_launch){.cores = (int)t->cores, .tiling_key = t->key, .whole_outputs = true};
    l->sought_global = -1;
    memset(l->arguments, -1, sizeof l->arguments);
    memcpy(l->tiling_data, t->data, sizeof t->data);
    memcpy(l->tensors, c->host.tensors, sizeof l->tensors);
    l->ub_bytes = t->ub_bytes;
    int next = 0;
    for (; next < c->prototype->input_count; next++) {
        if (!tensor_at(call, next))
            continue;
        l->arguments[next] = add_operand(l, w, call, c->inputs[next], TB_GLOBAL_INPUT);
        l->globals[l->arguments[next]].change =
            !c->data[next] && reference_reads(call, next) ? TB_CHANGE_FAILS : TB_CHANGE_WARNS;
    }
    for (int i = 0; i < tb_output_count(call); i++, next++) {
        tb_global_role role =
            c->data[next] || is_cleared(tiling, next) ? TB_GLOBAL_INPUT : TB_GLOBAL_OUTPUT;
        int global = c->overwrites[i] >= 0 ? l->arguments[c->overwrites[i]]
                                           : add_operand(l, w, call, call->input_count + i, role);
        l->operands[global] = call->input_count + i;
        l->globals[global].change = TB_CHANGE_ALLOWED;
        l->arguments[next] = l->output_globals[i] = global;
    }
    l->arguments[next] =
        add_global(l, (tb_global){"workspace", TB_GLOBAL_WORKSPACE, TB_U8,
                                  .bytes = (int64_t)t->workspace_bytes,
                                  .system_bytes = target->generation->system_workspace_bytes});
    l->arguments[next + 1] =
        add_global(l, (tb_global){"tiling", TB_GLOBAL_TILING, TB_U8, .bytes = sizeof t->data});
}

void seek_element(call_launch *l, int output, int64_t element) {
    l->sought_global = l->output_globals[output];
    l->launch.sought.byte = element * tb_dtype_size(l->globals[l->sought_global].dtype);
}

bool preset_outputs(const tb_call *call, const ascendc_tiling *tiling, tb_error *error) {
    const ascendc_call *c = call->front_state;
    for (int i = 0, index = c->prototype->input_count; i < tb_output_count(call); i++, index++) {
        const tb_tensor *out = tb_output(call, i);
        if (c->overwrites[i] >= 0)
            memcpy(out->data, tensor_at(call, c->overwrites[i])->data, tensor_bytes(out));
        else if (c->data[index] && !input_data_fill(c->data[index], index, out, error))
            return false;
        else if (!c->data[index] && is_cleared(tiling, index))
            memset(out->data, 0, tensor_bytes(out));
    }
    return true;
}

static void enter(uint8_t *const *addresses, void *context) {
    const call_launch *l = context;
    uint8_t *arguments[COUNT_OF(l->arguments)];
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = l->arguments[i] < 0 ? NULL : addresses[l->arguments[i]];
    l->entry(arguments, (void *)l->tensors);
}

/* Timed launches keep theirs, to be spared its page faults. NULL if there is no room. */
static void *workspace_for(int64_t bytes, bool is_timed) {
    static void *workspace;
    static int64_t room;
    if (room && (bytes > room || !is_timed))
        munmap(workspace, room);
    if (bytes > room || !is_timed) {
        workspace = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        room = workspace == MAP_FAILED ? 0 : bytes;
    }
    return room ? workspace : NULL;
}

bool run_launch(call_launch *l, const tb_call *call, const tb_target *target, void *entry,
                launch_outcome *outcome, tb_diagnostic *found) {
    tb_launch *launch = &l->launch;
    bool has_data = launch->mode != TB_LAUNCH_ADDRESSES;
    tb_global *workspace = &l->globals[launch->global_count - 2], *tiling = workspace + 1;
    for (int i = 0; i < launch->global_count - 2; i++)
        l->globals[i].data = has_data ? operand_of(call, l->operands[i])->data : NULL;
    tiling->data = l->tiling_data;
    if (has_data && workspace->bytes &&
        !(workspace->data = workspace_for(workspace->bytes, !outcome))) {
        *found = (tb_diagnostic){{"no-memory", .core = -1, .tile = -1}, .could_not_run = true};
        return tb_fail(&found->fault.detail,
                       "this machine has no room for a workspace of %" PRId64 " bytes",
                       workspace->bytes);
    }
    l->entry = (void (*)(uint8_t *const *, void *))entry;
    launch->entry = enter;
    launch->context = l;
    launch->globals = l->globals;
    launch->target = target;
    launch->sought.global = l->sought_global < 0 ? NULL : &l->globals[l->sought_global];
    launch_outcome unchecked, *result = outcome ? outcome : &unchecked;
    bool sound = tb_launch_run(launch, result);
    if (!sound)
        *found = result->found;
    sound = sound && (!outcome || tb_keeps_to_its_ub(l->ub_bytes, outcome, found));
    for (int i = 0; outcome && i <= outcome->warning_count; i++)
        worker_keep_texts(main_worker(), i ? &outcome->warnings[i - 1] : &outcome->blamed);
    return sound;
}

void show_new_warnings(const launch_outcome *outcome) {
    static uint64_t *shown;
    static size_t count;
    for (const tb_diagnostic *d = outcome->warnings; d < outcome->warnings + outcome->warning_count;
         d++) {
        uint64_t key = hash_bytes((uintptr_t)d->site.file + d->site.line, d->fault.name,
                                  strlen(d->fault.name));
        if (count && memmem(shown, count * sizeof key, &key, sizeof key))
            continue;
        shown = grow(shown, count, sizeof *shown);
        shown[count++] = key;
        if (d->site.file)
            fprintf(stderr, "%s:%d: ", d->site.file, d->site.line);
        fprintf(stderr, "warning[%s]: %s\n", d->fault.name, d->fault.detail.message);
    }
}

void suggest_data(const tb_call *call, tb_diagnostic *found) {
    const ascendc_call *c = call->front_state;
    const char *name = found->fault.name;
    if (!strcmp(name, "uninitialised") && strcasestr(found->fault.detail.message, "atomic"))
        found->hint = "if the caller zeroes the output first, say so with --data NAME=0";
    for (int i = 0; i < c->prototype->input_count; i++)
        if (tensor_at(call, i) && !c->data[i] && tensor_at(call, i)->dtype >= TB_I32 &&
            tb_dtype_kind(tensor_at(call, i)->dtype) == TB_KIND_INTEGER &&
            (!strcmp(name, "out-of-bounds") || !strcmp(name, "crash")))
            found->hint = "integer inputs are made up; if one holds indices or sizes, give it "
                          "--data NAME=LOW..HIGH";
}

tb_counts count_launch(const tb_launch_counts *n, int64_t cores, const tb_tiling *asked) {
    int64_t copies = n->copies_in + n->copies_out;
    double mean_bytes = (double)(n->bytes_in + n->bytes_out) / (double)tb_max(cores, 1);
    return (tb_counts){.cores_used = (int)cores,
                       .cores_idle = (int)tb_max(asked->cores - cores, 0),
                       .imbalance = copies ? (double)n->most_bytes / mean_bytes - 1 : 0,
                       .tiles = n->copies_out,
                       .ub_bytes = n->ub_bytes,
                       .ub_use = (double)n->ub_bytes / (double)asked->target->ub_bytes,
                       .copies = copies,
                       .copy_bytes = (n->bytes_in + n->bytes_out) / tb_max(copies, 1),
                       .moved_bytes = n->bytes_in + n->bytes_out};
}
