#include "kernels/acl/dense.h"

#include <omp.h>

#include "kernels/model/call.h"
#include "kernels/model/machine.h"
#include "tiling/policies/auto.h"

enum { LINE = 64 };

/* Whether `t` has out's own sizes along axes `first` up to `end`, and is broadcast along the rest.
 */
static bool spans_axes(const tb_tensor *t, const tb_tensor *out, int first, int end) {
    for (int d = 0; d < out->rank; d++) {
        int own = d - (out->rank - t->rank);
        if ((own < 0 ? 1 : t->shape[own]) != (d >= first && d < end ? out->shape[d] : 1))
            return false;
    }
    return true;
}

/* False unless Compute can broadcast this input itself: one number, a column, or a row. */
static bool find_rows(const tb_call *call, const tb_tensor *t, int64_t count,
                      tb_dense_call *dense) {
    enum { FEWEST_ROWS = 16 }; /* that threads can share evenly */
    int64_t own = tb_dense_elements(t);
    if (!(call->op->flags & TB_OP_REPEATS))
        return false;
    dense->hint = TB_REPEATS;
    for (int axis = 1; own > 1 && !dense->row && axis < call->out.rank; axis++) {
        if (spans_axes(t, &call->out, 0, axis)) {
            dense->row = count / own;
        } else if (spans_axes(t, &call->out, axis, call->out.rank)) {
            dense->row = own;
            dense->hint = TB_CYCLES;
        }
    }
    return own == 1 || (dense->row * tb_dtype_size(call->out.dtype) >= TB_LONG_ROW_BYTES &&
                        count >= FEWEST_ROWS * dense->row);
}

void tb_dense_find(const tb_call *call, tb_dense_call *dense) {
    const tb_op_kind *kind = tb_kind_of(call->op);
    const tb_machine *machine = tb_this_machine();
    bool elementwise = kind == &tb_elementwise_kind || kind->views_of;
    dense->count = dense->row = dense->hint = 0;
    if ((!elementwise && kind != &tb_gathering_kind) || call->op->declare || !machine ||
        call->input_count > TB_DENSE_INPUTS || call->out.dtype != call->result_dtype)
        return;
    int64_t count = tb_dense_elements(&call->out), traffic = count * tb_dtype_size(call->out.dtype);
    uintptr_t out = (uintptr_t)call->out.data, out_end = out + traffic;
    tb_tensor views[TB_MAX_INPUTS];
    const tb_tensor *inputs = call->inputs;
    dense->inputs = call->input_count;
    if (kind->views_of) {
        dense->inputs = kind->views_of(call, views);
        inputs = views;
    }
    for (int i = 0; i < dense->inputs; i++) {
        const tb_tensor *t = &inputs[i];
        int64_t own = tb_dense_elements(t), bytes = own * tb_dtype_size(t->dtype);
        uintptr_t start = (uintptr_t)t->data;
        bool in_place = elementwise && start == out && own == count && t->dtype == call->out.dtype;
        if (t->dtype != call->dtype || !own || !count ||
            (!in_place && start < out_end && out < start + bytes))
            return;
        if (elementwise && own != count && (i != 1 || !find_rows(call, t, count, dense)))
            return;
        dense->in[i] = (tb_local){t->data, own, t->dtype, 0};
        traffic += bytes;
    }
    if (traffic > machine->host.shared_cache_bytes)
        return;
    int64_t each = tb_effort_for_a_core(&machine->host);
    dense->count = count;
    dense->effort = tb_host_effort(traffic, count, call->op->flags & TB_OP_LABORIOUS);
    dense->cores = dense->effort < 2 * each ? 1 : (int)tb_min(dense->effort / each, TB_MAX_CORES);
    dense->fits_one_core = traffic <= machine->host.ub_bytes;
}

/* What this stretch of the output needs of an input of an elementwise operator. */
static tb_piece piece_of(const tb_dense_call *dense, int input, int64_t start, int64_t count) {
    if (!input || !dense->hint)
        return (tb_piece){input, start, count};
    return dense->hint == TB_REPEATS && dense->row
               ? (tb_piece){input, start / dense->row, count / dense->row}
               : (tb_piece){input, 0, dense->in[input].count};
}

static void compute_share(const tb_op *op, const tb_call *call, const tb_dense_call *dense,
                          int64_t start, int64_t count) {
    tb_piece pieces[TB_DENSE_INPUTS];
    tb_local in[TB_DENSE_INPUTS];
    int listed = op->pieces ? op->pieces(call, start, count, pieces) : dense->inputs;
    for (int i = 0; i < listed; i++) {
        tb_piece piece = op->pieces ? pieces[i] : piece_of(dense, i, start, count);
        char *data = dense->in[piece.input].data;
        in[i] = (tb_local){data + piece.start * tb_dtype_size(call->dtype), piece.count,
                           call->dtype, 0};
    }
    char *out = (char *)call->out.data + start * tb_dtype_size(call->out.dtype);
    op->compute(
        NULL, &(tb_tile){call, 0, start, count, in, {out, count, call->out.dtype, 0}, dense->hint});
}

/* Returns the seconds of the calling thread's own share, if it is `timed`. */
static double run_on_team(const tb_op *op, const tb_call *call, const tb_dense_call *dense,
                          int threads, bool timed) {
    double own = 0;
#pragma omp parallel num_threads(threads) firstprivate(op, call, dense, timed)
    {
        /* These lie in the caller's cache. Asked for together, they cost one wait. */
        __builtin_prefetch(dense), __builtin_prefetch(&dense->in[1]);
        __builtin_prefetch(call), __builtin_prefetch(&call->out), __builtin_prefetch(call->attrs);
        int thread = omp_get_thread_num(), cores = (int)tb_min(omp_get_num_threads(), dense->cores);
        int64_t share =
            tb_round_up(tb_ceil_div(dense->count, cores), dense->row ? dense->row : LINE);
        int64_t first = thread * share;
        double start = timed && !thread ? omp_get_wtime() : 0;
        if (first < dense->count)
            compute_share(op, call, dense, first, tb_min(share, dense->count - first));
        if (timed && !thread)
            own = omp_get_wtime() - start;
    }
    return own;
}

/* What a team costs changes severalfold while a program runs: its threads fall asleep, share their
 * CPUs, or are moved apart by a hypervisor. So of the calls that one core's L2 could hold, the
 * first TRIALS in each PERIOD are timed, and the rest follow their median. */
enum { TRIALS = 7, PERIOD = 256 };

static _Thread_local struct {
    unsigned calls;
    double break_even[TRIALS]; /* efforts, in rising order */
} pace;

static void note_trial(int trial, double break_even) {
    for (; trial && pace.break_even[trial - 1] > break_even; trial--)
        pace.break_even[trial] = pace.break_even[trial - 1];
    pace.break_even[trial] = break_even;
}

void tb_dense_run(const tb_call *call, const tb_dense_call *dense, int threads) {
    const tb_op *op = tb_op_for_isa(call->op, tb_isa_best());
    int turn = threads > 1 && dense->fits_one_core ? (int)(pace.calls++ % PERIOD) : -1;
    if (threads == 1 || (turn >= TRIALS && (double)dense->effort < pace.break_even[TRIALS / 2])) {
        tb_local out = {call->out.data, dense->count, call->out.dtype, 0};
        op->compute(NULL, &(tb_tile){call, 0, 0, dense->count, dense->in, out, dense->hint});
    } else if (turn < 0 || turn >= TRIALS) {
        run_on_team(op, call, dense, threads, false);
    } else {
        double start = omp_get_wtime(), own = run_on_team(op, call, dense, threads, true);
        double cost = omp_get_wtime() - start - own;
        double saved = own * (double)(tb_min(threads, dense->cores) - 1);
        note_trial(turn, saved > 0 ? (double)dense->effort * cost / saved : (double)dense->effort);
    }
}
