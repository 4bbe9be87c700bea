/* Stack: joins tensors of one shape along a new axis. In the output the inputs take turns, each
 * giving a run of elements. A tile may begin and end anywhere in a run:
 *
 *     output   a a a b b b c c c a a a b b b c c c       3 inputs, runs of 3
 *     tile             b b c c c a a a b                 pieces: b b b, c c c, a a a
 */
#include <inttypes.h>

#include "kernels/model/call.h"
#include "kernels/ops/ops.h"
#include "kernels/simd/loops/interleave.h"
#include "kernels/tensor/tensor.h"

enum { DIM };

static int new_axis(const tb_call *call) {
    int64_t dim = call->attrs[DIM].i;
    return (int)(dim < 0 ? dim + call->inputs[0].rank + 1 : dim);
}

static int64_t run_length(const tb_call *call) {
    int64_t run = 1;
    for (int d = new_axis(call); d < call->inputs[0].rank; d++)
        run *= call->inputs[0].shape[d];
    return run;
}

static bool infer(const tb_call *call, tb_tensor *result, tb_error *error) {
    const tb_tensor *first = &call->inputs[0];
    int64_t dim = call->attrs[DIM].i;
    if (first->rank >= TB_MAX_RANK)
        return tb_fail(error, "the inputs have rank %d, so out would exceed rank %d", first->rank,
                       TB_MAX_RANK);
    if (dim < -first->rank - 1 || dim > first->rank)
        return tb_fail(error, "dim is %" PRId64 ", but inputs of rank %d allow %d to %d", dim,
                       first->rank, -first->rank - 1, first->rank);
    for (int i = 1; i < call->input_count; i++)
        if (!tb_same_shape(first, &call->inputs[i]))
            return tb_fail(error, "input %d has the shape %s, but input 0 has %s", i,
                           tb_show_shape(&call->inputs[i]).text, tb_show_shape(first).text);
    int axis = new_axis(call);
    result->dtype = call->dtype;
    result->rank = first->rank + 1;
    for (int d = 0; d < result->rank; d++)
        result->shape[d] = d == axis ? call->input_count : first->shape[d - (d > axis)];
    return true;
}

/* Takes the index apart by the output's shape. The new axis names the input. */
static tb_value reference(const tb_call *call, int64_t index) {
    const tb_tensor *out = &call->out;
    int64_t axis = (call->attrs[DIM].i + out->rank) % out->rank, input = 0, within = 0, scale = 1;
    for (int d = out->rank - 1; d >= 0; d--) {
        int64_t position = d ? index % out->shape[d] : index;
        index = d ? index / out->shape[d] : 0;
        if (d == axis) {
            input = position;
        } else {
            within += position * scale;
            scale *= out->shape[d];
        }
    }
    return tb_read(call, (int)input, within);
}

/* Lists the inputs in the order in which the tile meets them. */
static int pieces(const tb_call *call, int64_t start, int64_t count, tb_piece *list) {
    int64_t run = run_length(call), row = run * call->input_count, end = start + count;
    int64_t start_row = start / row, start_at = start % row, skipped = start_at % run;
    if (count && skipped + count <= run) {
        *list = (tb_piece){(int)(start_at / run), start_row * run + skipped, count};
        return 1;
    }
    int64_t end_row = end / row, end_at = end % row;
    int listed = 0;
    for (int input = (int)(start_at / run); count;
         input = input + 1 < call->input_count ? input + 1 : 0) {
        int64_t from = start_row * run + tb_min(tb_max(start_at - input * run, 0), run);
        int64_t to = end_row * run + tb_min(tb_max(end_at - input * run, 0), run);
        list[listed++] = (tb_piece){input, from, to - from};
        count -= to - from;
    }
    return listed;
}

static void compute(tb_core *core, const tb_tile *tile) {
    (void)core;
    int64_t size = tb_dtype_size(tile->call->dtype);
    if (tile->in->count == tile->count) {
        PER_ISA(tb_copy)(tile->out.data, tile->in->data, tile->count * size, tile->access);
        return;
    }
    int64_t run = run_length(tile->call), skipped = tile->start % run;
    int count = (int)tb_min(tile->call->input_count, tb_ceil_div(skipped + tile->count, run));
    turns t = {tile->in, count, run * size, skipped * size};
    PER_ISA(tb_interleave)(&t, tile->out.data, tile->count * size, tile->access);
}

const tb_op OP(stack) = {
    .name = "stack",
    .summary = "joins any number of tensors along a new axis",
    .dtypes = TB_ALL_DTYPES,
    .attrs = {[DIM] = {"dim", 0}},
    .infer = infer,
    .reference = reference,
    .pieces = pieces,
    .run_length = run_length,
    .compute = compute,
    .flags = TB_OP_STREAMS | TB_OP_MOVES,
};
