/* The entry points behind steps.h. */
#include "kernels/model/transfer.h"

tb_local tb_slice(tb_local local, int64_t offset, int64_t count) {
    tb_local part = tb_part_of(local, offset, count);
    /* A mask cannot start inside a byte. An odd address lets checked execution see the attempt. */
    if (local.dtype == TB_MASK && offset % 8)
        part.data = (char *)part.data + !((uintptr_t)part.data & 1);
    return part;
}

/* The part of a kernel's copy that lies within the tensor. A chip pads a tensor's last block, but
 * nothing may pass its end here. */
static tb_step clipped(const tb_job *job, tb_step copy) {
    const tb_call *call = job->call;
    bool own_length = copy.kind == TB_COPY_IN && !tb_kind_of(job->op)->broadcasts;
    int64_t elements =
        own_length ? tb_elements(&call->inputs[copy.index]) : job->footprint.elements;
    copy.to.count = copy.number < 0 ? 0 : tb_min(copy.to.count, elements - copy.number);
    return copy;
}

static void vector_step(tb_core *core, const tb_step *step) {
    const tb_step_form *form = &tb_step_forms[step->kind];
    tb_dtype dtype = form->sources ? step->a.dtype : step->to.dtype;
    if (!(form->dtypes & TB_SET(dtype)))
        tb_fail_run(core, "%s:%d: %s does not take %s; it takes %s", step->file, step->line,
                    form->name, tb_dtype_name(dtype), tb_dtype_names(form->dtypes).text);
    else if (step->to.count > 0 || step->result)
        core->job->loops->step(step);
}

tb_local tb_core_step(tb_core *core, const tb_step *step) {
    if (!tb_is_known_step(step)) {
        tb_fail_run(core, "%s:%d: this tilebench has no step of kind %d", step->file, step->line,
                    (int)step->kind);
        return step->to;
    }
    if (step->kind < TB_COPY_IN)
        return tb_transfer_step(core, step);
    if (step->kind <= TB_COPY_OUT && core->job->op->rows) {
        tb_fail_run(core, "%s:%d: tilebench makes the copies of a row operator", step->file,
                    step->line);
    } else if (step->kind <= TB_COPY_OUT) {
        tb_step copy = clipped(core->job, *step);
        if (copy.to.count > 0)
            tb_transfer_step(core, &copy);
    } else {
        vector_step(core, step);
    }
    return step->to;
}

static tb_local take_step(tb_core *core, const tb_step *step) {
    tb_observer *observer = core->observer;
    return observer && observer->step ? observer->step(observer, core, step)
                                      : tb_core_step(core, step);
}

tb_local tb_buffer_step(tb_core *core, tb_step_kind kind, int index, int64_t number, tb_local local,
                        const char *file, int line) {
    return take_step(core, &(tb_step){kind, index, number, local, .file = file, .line = line});
}

void tb_vector_step(tb_core *core, tb_step_kind kind, int relation, tb_local to, tb_local a,
                    tb_local b, tb_local mask, tb_value scalar, const char *file, int line) {
    take_step(core, &(tb_step){kind, relation, 0, to, a, b, mask, scalar, file, line, NULL});
}

tb_value tb_reducing_step(tb_core *core, tb_step_kind kind, tb_local a, const char *file,
                          int line) {
    tb_value result = tb_real(NAN);
    take_step(core, &(tb_step){kind, .a = a, .file = file, .line = line, .result = &result});
    return result;
}
