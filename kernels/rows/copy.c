/* CopyIn and CopyOut for tiles of rows. They gather, scatter, transpose, pad and cast. */
#include "kernels/rows/rows.h"

tb_matrix tb_in_ub(const tb_job *job, const tb_turn *turn, int operand, tb_local local) {
    tb_slot_span span = job->footprint.slots[operand].spans;
    int64_t block = job->block_bytes >> __builtin_ctz(tb_dtype_size(job->buffers[operand].dtype));
    local.count = span == TB_EACH_ROW ? 1 : turn->columns;
    return (tb_matrix){local, span == TB_EACH_ELEMENT ? (turn->columns + block - 1) & -block
                                                      : span == TB_EACH_ROW};
}

int64_t tb_ub_count(const tb_job *job, const tb_turn *turn, int operand) {
    tb_matrix m = tb_in_ub(job, turn, operand, tb_none());
    return (turn->rows - 1) * m.pitch + m.first.count;
}

char *tb_address_of(const tb_job *job, int operand, int64_t row, int64_t column) {
    const tb_view *along = tb_along(job, operand), *across = tb_across(job, operand);
    tb_slot_span span = job->footprint.slots[operand].spans;
    if (span != TB_EACH_ELEMENT)
        return span == TB_EACH_ROW ? tb_view_at(across, row) : tb_view_at(along, column);
    return tb_view_at(across, row) + (tb_view_at(along, column) - (char *)along->tensor->data);
}

typedef struct {
    tb_grid grid;
    tb_dtype dtype;
} side;

static side side_at(side s, int64_t row, int64_t column) {
    return (side){tb_grid_at(s.grid, row, column), s.dtype};
}

static bool has_dense_rows(side s) {
    return s.grid.column_stride == tb_dtype_size(s.dtype);
}

static void move_area(const tb_loops *loops, side to, side from, tb_area area, tb_access access);

/* What must be both rearranged and cast goes through a small dense block. */
static void move_and_cast(const tb_loops *loops, side to, side from, tb_area area) {
    enum { ROWS = 8, COLUMNS = 32 };
    _Alignas(64) char block[ROWS * COLUMNS * 16];
    tb_dtype dtype = has_dense_rows(from) ? to.dtype : from.dtype;
    side between = {{block, COLUMNS * tb_dtype_size(dtype), tb_dtype_size(dtype)}, dtype};
    for (int64_t r = 0; r < area.rows; r += ROWS) {
        for (int64_t c = 0; c < area.columns; c += COLUMNS) {
            tb_area part = {tb_min(ROWS, area.rows - r), tb_min(COLUMNS, area.columns - c)};
            move_area(loops, between, side_at(from, r, c), part, 0);
            move_area(loops, side_at(to, r, c), between, part, 0);
        }
    }
}

static void move_area(const tb_loops *loops, side to, side from, tb_area area, tb_access access) {
    enum { LONG_ROW_BYTES = 256 };
    if (!has_dense_rows(to) && to.grid.row_stride == tb_dtype_size(to.dtype) && area.rows > 1) {
        /* The loops are quickest along the rows that they write. */
        to.grid = tb_flipped(to.grid), from.grid = tb_flipped(from.grid);
        area = (tb_area){area.columns, area.rows};
    }
    bool dense = has_dense_rows(to) && has_dense_rows(from), casts = to.dtype != from.dtype;
    int size = tb_dtype_size(to.dtype);
    if (dense && to.grid.row_stride == area.columns * size &&
        from.grid.row_stride == area.columns * from.grid.column_stride)
        area = (tb_area){1, area.rows * area.columns};
    if (casts && !dense) {
        move_and_cast(loops, to, from, area);
    } else if (!casts && (!dense || area.columns * size < LONG_ROW_BYTES)) {
        (access & TB_STREAMING ? loops->move_far : loops->move)(to.grid, from.grid, area.rows,
                                                                area.columns, size);
    } else {
        for (int64_t r = 0; r < area.rows; r++) {
            char *t = side_at(to, r, 0).grid.data, *f = side_at(from, r, 0).grid.data;
            if (casts)
                loops->cast(t, to.dtype, f, from.dtype, area.columns);
            else
                loops->copy(t, f, area.columns * size, access);
        }
    }
}

/* How many of the `count` from `index` on lie one stride apart. */
static int64_t run_from(const tb_view *view, int64_t index, int64_t count) {
    return view->rank == 1 ? count : tb_min(count, view->shape[0] - index % view->shape[0]);
}

void tb_copy_rows(tb_core *core, const tb_turn *turn, int operand, tb_matrix in_ub) {
    const tb_job *job = core->job;
    const tb_view *along = tb_along(job, operand), *across = tb_across(job, operand);
    const tb_slot *slot = &job->footprint.slots[operand];
    if (core->observer && core->observer->copied)
        core->observer->copied(core->observer, turn, operand, in_ub);
    int size = tb_dtype_size(in_ub.first.dtype);
    side ub = {{in_ub.first.data, in_ub.pitch * size, size}, in_ub.first.dtype};
    int64_t rows = slot->spans == TB_EACH_COLUMN ? 1 : turn->rows, columns = in_ub.first.count;
    tb_area area = {0};
    for (int64_t r = 0; r < rows; r += area.rows) {
        area.rows = run_from(across, turn->row + r, rows - r);
        for (int64_t c = 0; c < columns; c += area.columns) {
            area.columns = run_from(along, turn->column + c, columns - c);
            side global = {{tb_address_of(job, operand, turn->row + r, turn->column + c),
                            across->strides[0], along->strides[0]},
                           along->tensor->dtype};
            if (slot->kind == TB_SLOT_IN)
                move_area(job->loops, side_at(ub, r, c), global, area, 0);
            else
                move_area(job->loops, global, side_at(ub, r, c), area,
                          slot->spans == TB_EACH_ROW ? 0 : job->access);
        }
    }
}
