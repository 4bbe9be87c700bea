/* The steps of an aclnn operator's first phase, which checks its arguments and binds them to one of
 * the operators that sweeps run. Each step is true, or sets the status and the message and is
 * false. They are inline because a small call is mostly these. */
#ifndef KERNELS_ACL_PHASE_H
#define KERNELS_ACL_PHASE_H

#include <stdatomic.h>

#include "kernels/acl/executor.h"
#include "kernels/acl/handles.h"
#include "kernels/acl/message.h"

/* A built-in operator, which is looked up once. */
typedef struct {
    const char *name;
    const char *inputs; /* their names, for messages */
    const tb_op *_Atomic found;
} named_op;

static inline const tb_op *find_op(named_op *named) {
    const tb_op *op = atomic_load_explicit(&named->found, memory_order_relaxed);
    if (!op)
        named->found = op = tb_op_find(named->name);
    return op;
}

/* A first phase in progress. */
typedef struct {
    const char *function;
    named_op *op;
    uint64_t *workspace_size;
    aclOpExecutor **result;
    aclOpExecutor *executor;
    aclnnStatus status;
    bool in_place;
} phase;

#define PHASE(op) (&(phase){__func__, &(op), workspaceSize, executor, NULL, ACLNN_SUCCESS, false})

#define REFUSE(p, code, ...) ((p)->status = TB_REFUSE(code, (p)->function, __VA_ARGS__), false)
#define INVALID(p, ...) REFUSE(p, ACLNN_ERR_PARAM_INVALID, __VA_ARGS__)

static inline bool given(phase *p, const char *name, const void *argument) {
    return argument || REFUSE(p, ACLNN_ERR_PARAM_NULLPTR, "%s is null", name);
}

static inline bool results_given(phase *p) {
    return given(p, "workspaceSize", p->workspace_size) && given(p, "executor", p->result);
}

static inline bool sound(phase *p, const char *name, const void *handle) {
    const tb_verdict *verdict = handle;
    return !verdict->status || REFUSE(p, verdict->status, "%s %s", name, verdict->cause);
}

static inline bool supported(phase *p, const char *name, const aclTensor *tensor) {
    if (!sound(p, name, tensor))
        return false;
    uint32_t dtypes = find_op(p->op)->dtypes;
    return dtypes & TB_SET(tensor->view.dtype) ||
           INVALID(p, "%s has the unsupported dtype %s; the dtypes are %s", name,
                   tb_dtype_name(tensor->view.dtype), tb_dtype_names(dtypes).text);
}

static inline bool start(phase *p, int input_count) {
    p->executor = tb_executor_create(find_op(p->op), input_count);
    return p->executor || REFUSE(p, ACLNN_ERR_INNER, "out of memory");
}

static inline bool bind_out(phase *p, const aclTensor *out) {
    tb_call *call = &p->executor->call;
    tb_error error;
    if (tb_call_bind(call, &out->view, &error))
        return true;
    tb_tensor result;
    tb_error of_inputs;
    if (!tb_call_infer(call, &result, &of_inputs))
        return INVALID(p, "%s: %s", p->op->inputs, of_inputs.message);
    return INVALID(p, "%s%s", error.message, p->in_place ? " (in place, out is self)" : "");
}

static inline aclnnStatus finish(phase *p, bool bound) {
    if (bound)
        p->status = tb_executor_plan(p->function, p->executor, p->workspace_size);
    if (p->status)
        tb_executor_destroy(p->executor);
    else
        *p->result = p->executor;
    return p->status;
}

/* The second phases are all the same. */
#define SECOND_PHASE(name)                                                                         \
    aclnnStatus name(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,             \
                     aclrtStream stream) {                                                         \
        (void)stream;                                                                              \
        return tb_executor_run(__func__, executor, workspace, workspaceSize);                      \
    }

#endif
