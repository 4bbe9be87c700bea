#include "bench/sources/plugins/binding.h"

#include "bench/sources/plugins/load.h"

enum { BINDING_SECONDS = 1 };

typedef struct {
    workload workload;
    const char *op;
} binding;

static void bind_and_forget(void *state, void *unused) {
    (void)unused;
    binding *b = state;
    b->workload.op = b->op ? tb_op_find(b->op) : b->workload.op;
    tb_call bound;
    if (!workload_call(&b->workload, &bound, &(tb_error){""}))
        return;
    tb_call_footprint(&bound, &(tb_footprint){0});
    call_free(&bound);
}

bool survives_binding(worker *w, const workload *work, tb_diagnostic *found) {
    if (!is_from_plugin(work->op))
        return true;
    binding b = {*work};
    if (!is_in_worker(w)) {
        b.op = worker_text(w, work->op->name);
        WORKER_COPY(w, b.workload.shapes.each, work->shapes.count);
        WORKER_COPY(w, b.workload.dtypes.each, work->dtypes.count);
        WORKER_COPY(w, b.workload.out_dtypes.each, work->out_dtypes.count);
    }
    const task about = {"shape inference", bind_and_forget, &b, sizeof b, BINDING_SECONDS};
    return worker_run(w, &about, found);
}
