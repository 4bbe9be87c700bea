#include "kernels/model/transfer.h"

/* A kernel's own copies may be longer than a tile, so the spare buffer is used in turns. */
static int64_t spare_elements(const tb_core *core, const tb_view *view) {
    return core->job->spare_bytes / view->size;
}

void tb_convert_in(tb_core *core, const tb_view *view, int64_t start, tb_local to) {
    const tb_loops *loops = core->job->loops;
    tb_dtype dtype = view->tensor->dtype;
    const char *run = tb_view_run(view, start, to.count);
    if (dtype == to.dtype) {
        tb_gather(loops->move, view, start, to.count, to.data);
    } else if (run) {
        loops->cast(to.data, to.dtype, run, dtype, to.count);
    } else {
        for (int64_t done = 0, n; done < to.count; done += n) {
            n = tb_min(to.count - done, spare_elements(core, view));
            tb_gather(loops->move, view, start + done, n, core->spare);
            loops->cast(tb_slice(to, done, n).data, to.dtype, core->spare, dtype, n);
        }
    }
}

void tb_convert_out(tb_core *core, tb_local from, int64_t start) {
    const tb_job *job = core->job;
    tb_dtype dtype = job->out->tensor->dtype;
    if (dtype == from.dtype) {
        tb_scatter(job->loops->move, job->out, start, from.count, from.data);
        return;
    }
    for (int64_t done = 0, n; done < from.count; done += n) {
        n = tb_min(from.count - done, spare_elements(core, job->out));
        job->loops->cast(core->spare, dtype, tb_slice(from, done, n).data, from.dtype, n);
        tb_transfer_out(core, (tb_local){core->spare, n, dtype, 0}, start + done);
    }
}
