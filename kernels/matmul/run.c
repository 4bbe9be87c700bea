/* Runs one core's blocks. The sums of a block gather in the output itself if they can, and
 * otherwise in the core's buffer. Cores that share K leave theirs in the workspace, and the second
 * phase adds those in the order of K. So threads have no say in the result. */
#include <string.h>

#include "kernels/matmul/matmul.h"
#include "kernels/model/scratch.h"
#include "tiling/matmul/matmul.h"

enum { RUN = 1024 }; /* elements of a row that are finished at a time */

static tb_grid matrix_at(const tb_products *p, int matrix, int64_t batch, int64_t row,
                         int64_t column) {
    tb_grid grid = tb_grid_at(p->first[matrix], row, column);
    for (int d = 0; d < p->rank; batch /= p->shape[d++])
        grid.data += batch % p->shape[d] * p->strides[d][matrix];
    return grid;
}

static tb_grid block_of(const tb_products *p, int matrix, const tb_block *b) {
    return matrix_at(p, matrix, b->batch, b->start.m, b->start.n);
}

static tb_grid dense_sums(char *data, const tb_block *b) {
    return (tb_grid){data, b->size.n * TB_SUM_BYTES, TB_SUM_BYTES};
}

static tb_grid partial_sums(const tb_core *core, int64_t offset, const tb_block *b) {
    return dense_sums(core->run->workspace + offset * TB_SUM_BYTES, b);
}

static void begin_stage(tb_core *core, const tb_products *p, const tb_block *b, tb_event stage) {
    core->tile.index = core->tiles_taken;
    core->tile.start = (b->batch * p->m + b->start.m) * p->n + b->start.n;
    core->tile.count = b->size.m * b->size.n;
    tb_notify(core, stage);
}

static void take_steps(tb_core *core, const tb_products *p, const tb_block *b, tb_grid sums,
                       bool *met_tiny) {
    tb_multiplication part = {
        core->job->call->dtype,         b->size.m,           b->size.n, .sums = sums.data,
        .sums_stride = sums.row_stride, .met_tiny = met_tiny};
    for (int64_t k = 0; k < b->size.k && !(met_tiny && *met_tiny); k += b->k_tile) {
        part.k = tb_min(b->k_tile, b->size.k - k);
        part.a = matrix_at(p, TB_MATRIX_A, b->batch, b->start.m, b->start.k + k);
        part.b = matrix_at(p, TB_MATRIX_B, b->batch, b->start.k + k, b->start.n);
        part.accumulates = k;
        begin_stage(core, p, b, TB_STAGE_COMPUTE);
        if (!core->job->loops->matmul->multiply(&part))
            tb_fail_run(core, "no memory to pack a block; choose a smaller one");
        tb_notify(core, TB_STAGE_END);
    }
}

static void multiply_block(tb_core *core, const tb_products *p, const tb_block *b, tb_grid sums) {
    bool met_tiny = false;
    take_steps(core, p, b, sums, &met_tiny);
    if (met_tiny)
        take_steps(core, p, b, sums, NULL);
}

/* As in PyTorch, a beta of 0 leaves even the addend's NaNs out. */
static void scale_and_add(const tb_job *job, float *sums, tb_grid addend, int64_t count) {
    const tb_call *call = job->call;
    float beta = (float)call->attrs[TB_ADDMM_BETA].re;
    float alpha = (float)call->attrs[TB_ADDMM_ALPHA].re;
    float gathered[RUN], terms[RUN];
    int size = tb_dtype_size(call->dtype);
    if (addend.column_stride != size) {
        job->loops->move((tb_grid){(char *)gathered, 0, size}, addend, 1, count, size);
        addend.data = (char *)gathered;
    }
    if (beta != 0)
        job->loops->cast(terms, TB_F32, addend.data, call->dtype, count);
    else
        memset(terms, 0, count * sizeof *terms);
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        sums[i] = alpha * sums[i] + beta * terms[i];
}

/* Rounds a block's complete sums, and writes them to the output unless they are there. */
static void finish_block(tb_core *core, const tb_products *p, const tb_block *b, tb_grid sums) {
    const tb_job *job = core->job;
    tb_dtype from = tb_sum_dtype(job->call->dtype), to = job->call->out.dtype;
    tb_grid out = block_of(p, TB_MATRIX_OUT, b), addend = block_of(p, TB_MATRIX_ADDEND, b);
    if (sums.data == out.data && !addend.data)
        return;
    begin_stage(core, p, b, TB_STAGE_COPY_OUT);
    int size = tb_dtype_size(to);
    bool is_one_run = !addend.data && out.row_stride == b->size.n * out.column_stride;
    int64_t rows = is_one_run ? 1 : b->size.m, columns = b->size.m / rows * b->size.n;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column += RUN) {
            int64_t count = tb_min(RUN, columns - column);
            tb_grid there = tb_grid_at(out, row, column);
            char *run = tb_grid_at(sums, row, column).data, rounded[RUN * TB_SUM_BYTES];
            if (addend.data)
                scale_and_add(job, (float *)run, tb_grid_at(addend, row, column), count);
            if (run == there.data)
                continue;
            job->loops->cast(out.column_stride == size ? there.data : rounded, to, run, from,
                             count);
            if (out.column_stride != size)
                job->loops->move(there, (tb_grid){rounded, 0, size}, 1, count, size);
        }
    }
    tb_notify(core, TB_STAGE_END);
}

static void add_partial(tb_dtype dtype, void *sums, const void *more, int64_t count) {
    if (dtype == TB_I8) {
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)sums)[i] += ((const uint32_t *)more)[i];
    } else {
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            ((float *)sums)[i] += ((const float *)more)[i];
    }
}

static void join_partials(tb_core *core, const tb_products *p, const tb_block_walk *walk,
                          const tb_block *b) {
    tb_grid sums = partial_sums(core, b->partial, b);
    int64_t later;
    for (int i = 1; (later = tb_later_partial(walk, b, i)) >= 0; i++)
        add_partial(core->job->call->dtype, sums.data, partial_sums(core, later, b).data,
                    b->size.m * b->size.n);
    finish_block(core, p, b, sums);
}

static void run_block(tb_core *core, const tb_products *p, const tb_block *b) {
    if (b->partial >= 0) {
        multiply_block(core, p, b, partial_sums(core, b->partial, b));
        return;
    }
    tb_grid sums = block_of(p, TB_MATRIX_OUT, b);
    const tb_call *call = core->job->call;
    if (call->out.dtype != tb_sum_dtype(call->dtype) || sums.column_stride != TB_SUM_BYTES)
        sums = dense_sums(tb_scratch(TB_KEPT_SUMS, b->size.m * b->size.n * TB_SUM_BYTES), b);
    if (!sums.data) {
        tb_fail_run(core, "no memory for the sums of a block; choose a smaller one");
        return;
    }
    multiply_block(core, p, b, sums);
    finish_block(core, p, b, sums);
}

void tb_run_matmul(tb_core *core) {
    tb_products p;
    tb_find_products(core->job->call, &p);
    tb_block_walk walk = tb_walk_blocks(&core->job->footprint, &core->job->plan, core->index);
    for (tb_block b; tb_next_block(&walk, &b); core->tiles_taken++) {
        if (!core->phase)
            run_block(core, &p, &b);
        else if (b.partial >= 0 && !b.start.k)
            join_partials(core, &p, &walk, &b);
    }
}
