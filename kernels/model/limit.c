#include "kernels/model/limit.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#include "kernels/model/far.h"

typedef struct {
    char *data;
    int64_t bytes;
} stretch;

typedef struct {
    const tb_loops *loops;
    int thread, threads;
    tb_access access;
} worker;

static stretch bytes_of(const tb_tensor *tensor) {
    return (stretch){tensor->data, tb_distinct_elements(tensor) * tb_dtype_size(tensor->dtype)};
}

static bool is_in_place(const tb_call *call) {
    return call->out.data == call->inputs[0].data;
}

/* The thread's equal part, in whole lines. */
static stretch own_part(const worker *w, stretch all) {
    int64_t share = tb_round_up(tb_ceil_div(all.bytes, w->threads), 64);
    int64_t first = tb_min(w->thread * share, all.bytes);
    return (stretch){all.data + first, tb_min(share, all.bytes - first)};
}

/* Inputs that make up the output between them are copied into it, one after the other. */
static void copy_inputs(const worker *w, const tb_call *call) {
    stretch out = bytes_of(&call->out);
    stretch part = own_part(w, out);
    char *at = out.data;
    for (int i = 0; i < call->input_count && at < part.data + part.bytes; i++) {
        stretch input = bytes_of(&call->inputs[i]);
        int64_t room = out.bytes / call->input_count;
        int64_t from = tb_max(part.data - at, 0), to = tb_min(part.data + part.bytes - at, room);
        /* A broadcast input is shorter than its room, and is read again and again. */
        for (int64_t n; from < to; from += n) {
            n = tb_min(to - from, input.bytes - from % input.bytes);
            w->loops->copy(at + from, input.data + from % input.bytes, n, w->access);
        }
        at += room;
    }
}

/* The first two inputs that are a whole multiple of the output stream along with it. Any others
 * are read beforehand. */
static void stream_inputs(const worker *w, const tb_call *call) {
    stretch out = bytes_of(&call->out);
    const char *streams[2];
    int count = 0;
    int64_t ratio = 0;
    for (int i = 0; i < call->input_count; i++) {
        stretch input = bytes_of(&call->inputs[i]);
        int64_t r = input.bytes / out.bytes;
        if (count < (is_in_place(call) ? 1 : 2) && input.bytes == r * out.bytes && r && r <= 8 &&
            !(r & (r - 1)) && (!count || r == ratio)) {
            streams[count++] = input.data;
            ratio = r;
        } else {
            stretch part = own_part(w, input);
            w->loops->read(part.data, part.bytes, w->access);
        }
    }
    stretch part = own_part(w, out);
    int64_t first = (part.data - out.data) * ratio;
    if (!count)
        memset(part.data, 1, part.bytes);
    else if (count == 1 && ratio == 1)
        w->loops->copy(part.data, streams[0] + first, part.bytes, w->access);
    else
        w->loops->traffic(part.data, streams[0] + first, streams[count - 1] + first, part.bytes,
                          (int)ratio, w->access);
}

static void run_part(const tb_call *call, int thread, int threads, int variant) {
    tb_access far = tb_far_access() | TB_READS_IN_PARTS | (is_in_place(call) ? 0 : TB_STREAMING);
    worker w = {tb_isa_best()->loops, thread, threads, variant ? far : 0};
    if (!bytes_of(&call->out).bytes)
        return;
    (call->op->pieces ? copy_inputs : stream_inputs)(&w, call);
    for (int i = 0; call->op->rows && i < call->more_count; i++) {
        stretch part = own_part(&w, bytes_of(&call->more_outs[i]));
        memset(part.data, 1, part.bytes);
    }
    if (w.access & TB_STREAMING)
        atomic_thread_fence(memory_order_seq_cst);
}

void tb_limit_run(const tb_call *call, int threads, int variant) {
    if (threads == 1) {
        run_part(call, 0, 1, variant);
        return;
    }
#pragma omp parallel num_threads(threads)
    run_part(call, omp_get_thread_num(), omp_get_num_threads(), variant);
}
