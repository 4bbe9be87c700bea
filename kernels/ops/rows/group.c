#include "kernels/ops/rows/group.h"

#include "kernels/model/call.h"

void PER_ISA(tb_store_values)(const row_group *group, int output, tb_dtype dtype, f32v values) {
    tb_local to = group->tile->out[output].first;
    if (!to.data) /* a small call's output that nobody wants */
        return;
    char *at = (char *)to.data + group->row * tb_dtype_size(to.dtype);
    vec v = to.dtype == dtype ? (vec)values : vec_to_halves(to.dtype, values, values);
    int64_t bytes = group->rows * tb_dtype_size(to.dtype);
    if (bytes == VEC_BYTES)
        vec_store(at, v);
    else if (bytes == VEC_BYTES / 2)
        memcpy(at, &v, VEC_BYTES / 2);
    else
        vec_store_part(at, bytes, v);
}

row_moments PER_ISA(tb_moments_in_f64)(const row_group *group, int row) {
    enum { PART = 512 };
    row_moments all = {0};
    for (int64_t first = 0; first < group->columns; first += PART) {
        row_group part = part_of(group, first, PART);
        double x[PART];
        PER_ISA(tb_cast)(x, TB_F64, part.x + row * part.x_pitch, part.dtype, part.columns);
        row_moments m = {(double)part.columns};
        for (int64_t i = 0; i < part.columns; i++)
            m.mean += x[i];
        m.mean /= m.count;
        for (int64_t i = 0; i < part.columns; i++)
            m.squares += (x[i] - m.mean) * (x[i] - m.mean);
        join_moments(&all, m);
    }
    return all;
}

static void advance(row_group *g) {
    g->row += g->rows;
    if (g->states)
        g->states = (char *)g->states + g->rows * g->tile->call->op->rows->state_bytes;
    g->x = g->x ? g->x + g->rows * g->x_pitch : NULL;
    g->y = g->y ? g->y + g->rows * g->y_pitch : NULL;
}

static bool packs(const row_group *g) {
    int64_t bytes = g->columns * tb_dtype_size(g->dtype);
    return TB_FLOATS & TB_SET(g->dtype) && g->columns && g->columns <= F32_LANES &&
           !(g->columns & (g->columns - 1)) && g->x_pitch == bytes &&
           (!g->y || g->y_pitch == bytes);
}

/* 16-bit floats go through f32, a batch of groups at a time. Leaves fewer rows than a group has. */
static void work_packed(row_group *g, group_work *work) {
    enum { BATCH = 1024 };
    f32v x[BATCH / F32_LANES], y[BATCH / F32_LANES], weights[2];
    row_group p = *g;
    p.packed = true;
    p.rows = F32_LANES;
    p.dtype = TB_F32;
    p.x_pitch = p.y_pitch = g->columns * 4;
    for (int i = 0; i < 2 && g->weights[i]; i++) {
        weights[i] = (f32v){0};
        PER_ISA(tb_cast)(&weights[i], TB_F32, g->weights[i], g->dtype, g->columns);
        weights[i] =
            (f32v)vec_permute((u32v)weights[i], vec_indices() & (uint32_t)(g->columns - 1));
        p.weights[i] = (const char *)&weights[i];
    }
    bool converts = g->dtype != TB_F32;
    p.streaming = !converts && g->tile->access & TB_STREAMING && (uintptr_t)g->y % LINE_BYTES == 0;
    p.ahead = converts ? 0 : g->ahead;
    while ((g->rows = (int)(tb_min(g->tile->rows - g->row, BATCH / g->columns) & -F32_LANES))) {
        int64_t count = g->rows * g->columns;
        if (converts) {
            PER_ISA(tb_cast_floats)(x, TB_F32, g->x, g->dtype, count, 0);
            p.x = (const char *)x;
            p.y = g->y ? (char *)y : NULL;
        }
        for (; p.row < g->row + g->rows; advance(&p))
            work(&p);
        if (converts && g->y)
            PER_ISA(tb_cast_floats)
        (g->y, g->dtype, y, TB_F32, count, g->tile->access & TB_STREAMING);
        advance(g);
    }
}

/* Far enough that a line is there from memory when its turn comes, and near enough to stay in L1.
 */
static int64_t rows_ahead(const row_group *g) {
    enum { AHEAD_BYTES = 16 << 10 };
    return tb_ceil_div(AHEAD_BYTES, tb_max(g->columns * tb_dtype_size(g->dtype), 1));
}

void PER_ISA(tb_each_group)(tb_core *core, const tb_row_tile *tile, group_work *work, float *kept) {
    const tb_call *call = tile->call;
    int size = tb_dtype_size(call->dtype);
    row_group g = {core,
                   tile,
                   .columns = tile->columns,
                   .dtype = call->dtype,
                   .x = tile->in[0].first.data,
                   .x_pitch = tile->in[0].pitch * size,
                   .states = tile->states,
                   .kept = kept};
    for (int i = 1; i < call->input_count; i++)
        g.weights[i - 1] = tile->in[i].first.data;
    if (!(call->op->rows->per_row & 1)) {
        g.y = tile->out[0].first.data;
        g.y_pitch = tile->out[0].pitch * size;
    }
    /* Only whole lines are streamed. */
    g.streaming = tile->access & TB_STREAMING &&
                  ((uintptr_t)g.y | (uintptr_t)(g.y_pitch | g.columns * size)) % LINE_BYTES == 0;
    int64_t most = most_rows(g.dtype);
    if (most * g.columns > GROUP_ELEMENTS && !(call->op->rows->per_row & 1))
        most = tb_max(GROUP_ELEMENTS / g.columns, 1);
    if (tile->upcoming)
        g.ahead = tile->upcoming == g.x ? rows_ahead(&g) * g.x_pitch
                                        : (intptr_t)tile->upcoming - (intptr_t)g.x;
    if (tile->upcoming == g.x && g.y && !g.streaming && g.columns <= GROUP_ELEMENTS)
        g.to_y = (intptr_t)g.y - (intptr_t)g.x;
    if (packs(&g) && tile->rows >= F32_LANES)
        work_packed(&g, work);
    for (; g.row < tile->rows; advance(&g)) {
        g.rows = (int)tb_min(most, tile->rows - g.row);
        work(&g);
    }
}
