/* The row operator @NAME@. As a start it is a softmax: change reference() and compute(). It takes
 * only whole rows, so a plan that cuts one is infeasible; <tilebench/rows.h> says how to take
 * parts, weights and more outputs. */
#include <math.h>
#include <tilebench/plugin.h>

enum { X, Y, WORK }; /* the queues, and the temporary that declare() adds */

/* One row of the result, computed plainly. Every run of the kernel is compared with this. */
static void reference(const tb_call *call, tb_row_reference *row, int64_t length) {
    (void)call;
    double max = -INFINITY, sum = 0;
    for (int64_t i = 0; i < length; i++)
        max = fmax(max, tb_row_read(row, X, i).re);
    for (int64_t i = 0; i < length; i++)
        sum += exp(tb_row_read(row, X, i).re - max);
    for (int64_t i = 0; i < length; i++)
        tb_row_put(row, 0, tb_real(exp(tb_row_read(row, X, i).re - max) / sum), 0);
}

/* The results of a long row are tiny, so hardly any of the tolerance is absolute. */
static tb_tolerance tolerance(tb_dtype dtype) {
    tb_tolerance own = {dtype == TB_F16 ? 1e-7 : 1e-30, tb_usual_tolerance(dtype).relative + 1e-5};
    return own;
}

static int declare(const tb_call *call, tb_buffer *buffers, int count) {
    (void)call;
    buffers[WORK] = (tb_buffer){TB_VECCALC, TB_F32, 0};
    return count + 1;
}

/* One tile of whole rows. <tilebench/steps.h> lists the vector steps. */
static void compute(tb_core *core, const tb_row_tile *tile) {
    tb_local work = tb_temp(core, WORK, tile->columns);
    for (int64_t r = 0; r < tile->rows; r++) {
        tb_cast(core, work, tb_row(tile->in[X], r));
        tb_subs(core, work, work, tb_max_of(core, work));
        tb_exp(core, work, work);
        tb_divs(core, work, work, tb_sum_of(core, work));
        tb_cast(core, tb_row(tile->out[0], r), work);
    }
}

static const tb_row_op rows = {.reference = reference, .compute = compute};

static const tb_op op = {
    .name = "@NAME@",
    .summary = "softmax along dim",
    .inputs = 1,
    .dtypes = TB_SET(TB_F16) | TB_SET(TB_BF16) | TB_SET(TB_F32),
    .attrs = {{"dim", -1}},
    .flags = TB_OP_DIM_AXIS,
    .infer = tb_infer_rows,
    .declare = declare,
    .tolerance = tolerance,
    .vector_steps = 7,
    .rows = &rows,
};

TB_PLUGIN(plugin) {
    tb_plugin_add_op(plugin, &op);
}
