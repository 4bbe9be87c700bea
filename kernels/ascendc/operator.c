/* The two phases of a deployed operator: its tiling function, and its checked launch. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/acl/allocations.h"
#include "kernels/acl/executor.h"
#include "kernels/acl/message.h"
#include "kernels/acl/order.h"
#include "kernels/ascendc/deployed.h"

enum { ALIGNMENT = _Alignof(tb_deployed_call) };

/* An executor without a job, and the call behind it. So it is freed like any other. */
static size_t call_offset(void) {
    return tb_round_up(sizeof(aclOpExecutor), ALIGNMENT);
}

static tb_deployed_call *call_in(aclOpExecutor *executor) {
    return (tb_deployed_call *)((char *)executor + call_offset());
}

static aclOpExecutor *new_executor(void) {
    size_t bytes = call_offset() + sizeof(tb_deployed_call);
    aclOpExecutor *executor = aligned_alloc(ALIGNMENT, bytes);
    return executor ? memset(executor, 0, bytes) : TB_REFUSE(NULL, NULL, "out of memory");
}

static void record_attributes(const tb_deployed_call *c, tb_launch_identity *is) {
    FILE *out = c->host.attr_count ? fmemopen(is->attrs, sizeof is->attrs - 1, "w") : NULL;
    if (!out)
        return;
    for (int a = 0; a < c->host.attr_count; a++) {
        const tb_host_value *v = &c->host.attrs[a];
        bool is_list = v->type == TB_HOST_INTS || v->type == TB_HOST_FLOATS;
        fprintf(out, "%s%s=%s", a ? "," : "", c->op->prototype.attr_names[a],
                is_list ? "[" : v->text);
        for (int i = 0; v->type != TB_HOST_STRING && i < v->count; i++)
            if (v->type == TB_HOST_FLOAT || v->type == TB_HOST_FLOATS)
                fprintf(out, "%s%g", i ? "," : "", v->floats[i]);
            else
                fprintf(out, "%s%" PRId64, i ? "," : "", v->ints[i]);
        fputs(is_list ? "]" : "", out);
    }
    fclose(out);
}

static tb_program_launch start_launch(const tb_deployed_call *c) {
    tb_program_launch p = {
        {.cores = (int)c->tiling.cores, .tiling_key = c->tiling.key, .target = c->op->target},
        c->op->name,
        {c->op->kernel_file},
        TB_PROGRAM_SECONDS,
        .most_ub_bytes = c->tiling.ub_bytes};
    tb_launch_identity *is = &p.record.is;
    for (int i = 0; i < c->host.input_count; i++) {
        if (c->host.tensors[i].is_absent)
            continue;
        const tb_tensor *view = &c->views[i];
        is->tensors[is->tensor_count].dtype = view->dtype;
        is->tensors[is->tensor_count].rank = view->rank;
        memcpy(is->tensors[is->tensor_count++].shape, view->shape, view->rank * sizeof(int64_t));
    }
    record_attributes(c, is);
    return p;
}

static aclnnStatus refuse(const tb_deployed_call *c, const tb_diagnostic *found) {
    tb_program_launch p = start_launch(c);
    p.site.file = c->op->host_file;
    tb_program_refuse(&p, found);
    return tb_deliver_faults(false);
}

typedef struct {
    tb_deployed_call *call;
    bool infers, accepted;
} question;

static void ask_host(void *context) {
    question *q = context;
    tb_deployed_call *c = q->call;
    int missing_dimension;
    q->accepted =
        q->infers ? c->op->host->infer(c->op->class_name, &c->host, &missing_dimension)
                  : c->op->host->tile(c->op->class_name, &c->host, &c->tiling, &missing_dimension);
}

static aclnnStatus run_host(tb_deployed_call *c, bool infers) {
    const char *what = infers ? "shape inference" : "the tiling function";
    question q = {c, infers};
    tb_diagnostic found;
    if (!tb_run_guarded(what, ask_host, &q, TB_PROGRAM_SECONDS, &found) ||
        (q.accepted && !infers && !tb_is_launchable(&c->tiling, &found)))
        return refuse(c, &found);
    const char *complaint = infers ? c->host.complaint : c->tiling.complaint;
    return q.accepted ? ACLNN_SUCCESS
                      : TB_REFUSE(ACLNN_ERR_INNER_TILING_ERROR, c->op->class_name,
                                  "%s refuses it%s%s", what, *complaint ? ": " : "", complaint);
}

aclnnStatus tb_operator_infer(tb_operator *op, const tb_argument *arguments,
                              tb_host_tensor outputs[TB_HOST_TENSORS]) {
    aclOpExecutor *executor = new_executor();
    if (!executor)
        return ACLNN_ERR_INNER;
    tb_deployed_call *c = call_in(executor);
    aclnnStatus status = tb_bind_arguments(op, arguments, false, c);
    for (int i = 0; i < c->host.output_count; i++)
        c->host.tensors[c->host.input_count + i].rank = -1;
    status = status ? status : run_host(c, true);
    memcpy(outputs, c->host.tensors + c->host.input_count, c->host.output_count * sizeof *outputs);
    free(executor);
    return status;
}

/* The toolkit launches nothing where there is nothing to write. */
static bool has_empty_outputs(const tb_deployed_call *c) {
    for (int i = c->host.input_count; i < c->host.input_count + c->host.output_count; i++)
        if (!c->host.tensors[i].is_absent && tb_elements(&c->views[i]))
            return false;
    return c->host.output_count;
}

aclnnStatus tb_operator_prepare(tb_operator *op, const tb_argument *arguments,
                                uint64_t *workspace_bytes, aclOpExecutor **executor) {
    if (!workspace_bytes || !executor)
        return TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, NULL, "workspaceSize or executor is null");
    aclOpExecutor *made = new_executor();
    if (!made)
        return ACLNN_ERR_INNER;
    tb_deployed_call *c = call_in(made);
    aclnnStatus status = tb_bind_arguments(op, arguments, true, c);
    if (!status && !has_empty_outputs(c) && !(status = run_host(c, false)) &&
        !(c->entry = tb_load_kernel(c->op, &c->host, c->tiling.key)))
        status = ACLNN_ERR_INNER;
    if (status) {
        free(made);
        return status;
    }
    *workspace_bytes = c->tiling.workspace_bytes;
    *executor = made;
    return ACLNN_SUCCESS;
}

static int64_t bytes_of(const tb_tensor *view) {
    return tb_elements(view) * tb_dtype_size(view->dtype);
}

static bool is_dense(const tb_tensor *view) {
    tb_tensor dense = *view;
    tb_make_contiguous(&dense);
    return !memcmp(dense.strides, view->strides, view->rank * sizeof *view->strides);
}

/* Between a view, from dimension `d` on, and dense memory. Returns how far it got in that. */
static char *copy_view(const tb_tensor *view, int d, char *strided, char *dense, bool gathers) {
    int64_t size = tb_dtype_size(view->dtype);
    bool is_run = d == view->rank - 1 && view->strides[d] == 1;
    if (d < view->rank && !is_run) {
        for (int64_t i = 0; i < view->shape[d]; i++)
            dense = copy_view(view, d + 1, strided + i * view->strides[d] * size, dense, gathers);
        return dense;
    }
    size *= is_run ? view->shape[d] : 1;
    char *to = gathers ? dense : strided, *from = gathers ? strided : dense;
    tb_note_copy(to, from, size);
    memcpy(to, from, size);
    return dense + size;
}

typedef struct {
    const tb_deployed_call *call;
    tb_global globals[TB_HOST_TENSORS + 2];
    int global_count;
    const void *addresses[TB_HOST_TENSORS + 2]; /* the kernel's arguments */
} operands;

static bool check_device_memory(const char *name, const char *data, int64_t bytes,
                                tb_diagnostic *found) {
    tb_allocation a;
    *found = (tb_diagnostic){{"out-of-bounds", .core = -1}};
    if (!tb_find_allocation(data, &a))
        return tb_fail(&found->fault.detail,
                       "%s is not device memory: it is the host's, or was freed", name);
    return data + bytes <= a.data + a.bytes ||
           tb_fail(&found->fault.detail, "%s needs %" PRId64 " bytes, and %s has %td", name, bytes,
                   a.name, a.data + a.bytes - data);
}

/* Arguments with one address are one tensor. A strided view gets a dense copy. */
static bool add_tensor(operands *o, int index, tb_diagnostic *found) {
    const tb_deployed_call *c = o->call;
    const tb_host_param *param = &c->op->prototype.params[index];
    const tb_tensor *view = &c->views[index];
    bool is_output = index >= c->host.input_count, dense = is_dense(view);
    int64_t bytes = bytes_of(view);
    static char nothing; /* an empty tensor is there all the same */
    char *data = bytes ? view->data : &nothing;
    if (bytes && !check_device_memory(param->name, data, dense ? bytes : 1, found))
        return false;
    int input = tb_overwritten_input(&c->op->prototype, index);
    if (input >= 0) {
        data = (char *)o->addresses[input];
    } else if (bytes && !dense) {
        *found = (tb_diagnostic){{"no-memory", .core = -1}, .could_not_run = true};
        if (!(data = tb_device_allocate(bytes, false)))
            return tb_fail(&found->fault.detail, "no memory for a dense copy of %s", param->name);
        copy_view(view, 0, view->data, data, true);
    }
    o->addresses[index] = data;
    tb_global *g = o->globals;
    while (g < o->globals + o->global_count && g->data != data)
        g++;
    o->global_count += g == o->globals + o->global_count;
    if (bytes >= g->bytes)
        *g = (tb_global){param->name, TB_GLOBAL_INPUT, view->dtype, data, bytes, .has_state = true};
    g->change = is_output ? TB_CHANGE_ALLOWED : TB_CHANGE_WARNS;
    if (is_output && input < 0) {
        g->role = TB_GLOBAL_OUTPUT;
        if (bytes && (c->tiling.clears_outputs || param->is_cleared))
            aclrtMemset(data, bytes, 0, bytes);
    }
    return true;
}

static void return_copies(const operands *o, int count) {
    const tb_deployed_call *c = o->call;
    while (count--) {
        const tb_tensor *view = &c->views[count];
        char *data = (char *)o->addresses[count];
        if (!data || !bytes_of(view) || data == view->data)
            continue;
        if (count >= c->host.input_count)
            copy_view(view, 0, view->data, data, false);
        if (tb_overwritten_input(&c->op->prototype, count) < 0)
            tb_device_free(data);
    }
}

static void enter(uint8_t *const *addresses, void *context) {
    operands *o = context;
    int count = o->call->host.input_count + o->call->host.output_count;
    o->addresses[count] = addresses[o->global_count - 2];
    o->addresses[count + 1] = addresses[o->global_count - 1];
    o->call->entry((uint8_t *const *)o->addresses, (void *)o->call->host.tensors);
}

static void launch(tb_deployed_call *c, void *workspace) {
    operands o = {c};
    tb_program_launch p = start_launch(c);
    int count = c->host.input_count + c->host.output_count;
    int64_t workspace_bytes = (int64_t)c->tiling.workspace_bytes;
    tb_diagnostic found;
    bool ready =
        !workspace_bytes || check_device_memory("workspace", workspace, workspace_bytes, &found);
    for (int i = 0; ready && i < count; i++)
        ready = c->host.tensors[i].is_absent || add_tensor(&o, i, &found);
    o.globals[o.global_count++] = (tb_global){
        "workspace",      TB_GLOBAL_WORKSPACE, TB_U8,
        workspace,        workspace_bytes,     .system_bytes = c->host.chip.system_workspace_bytes,
        .has_state = true};
    o.globals[o.global_count++] =
        (tb_global){"tiling", TB_GLOBAL_TILING, TB_U8, c->tiling.data, sizeof c->tiling.data};
    p.launch.entry = enter;
    p.launch.context = &o;
    p.launch.globals = o.globals;
    p.launch.global_count = o.global_count;
    p.arguments = o.addresses + c->host.input_count;
    p.argument_count = c->host.output_count;
    if (ready)
        tb_program_run(&p);
    else
        tb_program_refuse(&p, &found);
    return_copies(&o, count);
}

aclnnStatus tb_operator_run(void *workspace, uint64_t workspace_bytes, aclOpExecutor *executor,
                            aclrtStream stream) {
    if (!executor)
        return TB_REFUSE(ACLNN_ERR_PARAM_NULLPTR, NULL, "executor is null");
    tb_deployed_call *c = call_in(executor);
    if (workspace_bytes < c->tiling.workspace_bytes)
        return TB_REFUSE(ACLNN_ERR_PARAM_INVALID, c->op->class_name,
                         "workspaceSize is %" PRIu64 ", but %" PRIu64 " bytes are needed",
                         workspace_bytes, c->tiling.workspace_bytes);
    tb_begin_work(stream);
    if (c->entry)
        launch(c, workspace);
    tb_end_work();
    if (!executor->repeatable)
        tb_executor_destroy(executor);
    return tb_deliver_faults(false);
}
