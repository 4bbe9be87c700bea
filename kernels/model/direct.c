/* The direct path: Compute works straight on global memory. Only what needs a gather, a scatter or
 * a cast passes through the UB. Compute may get a tile in several parts, which end with the
 * operands' rows. */
#include "kernels/model/transfer.h"

enum {
    LONG_ROW_BYTES = 256, /* from here on, stopping at a row's end beats gathering across it */
    PART_BYTES = 8192,    /* what passes through the UB is still in L1 when Compute reads it */
};

/* How an operand of an elementwise operator reaches Compute. */
typedef enum {
    IN_PLACE,
    SPREAD, /* each row is one number, which fills the operand's buffer */
    COPIED,
} route_kind;

typedef struct {
    const tb_view *view;
    route_kind route;
    char *at;     /* unless COPIED: the next element, */
    int64_t left; /* and how many its row has from there */
    tb_local buffer;
    const char *spread; /* the element that fills the buffer */
} cursor;

static cursor cursor_for(const tb_core *core, const tb_view *view, int buffer) {
    tb_local local = tb_buffer_local(core, buffer, 0, 0);
    bool long_rows = view->rank == 1 || view->shape[0] * view->size >= LONG_ROW_BYTES;
    route_kind route = !long_rows                                                      ? COPIED
                       : tb_has_dense_rows(view) && view->tensor->dtype == local.dtype ? IN_PLACE
                       : view->strides[0]                                              ? COPIED
                                                                                       : SPREAD;
    /* A transpose needs many rows at once, which the others must then give too. */
    if (core->job->footprint.transposes && view->rank > 1)
        route = COPIED;
    return (cursor){view, route, .buffer = local};
}

static inline void seek(cursor *c, int64_t index) {
    const tb_view *view = c->view;
    if (view->rank <= 2) {
        int64_t row = view->rank == 2 ? index / view->shape[0] : 0,
                column = index - row * view->shape[0];
        c->at = (char *)view->tensor->data +
                (column * view->strides[0] + (row ? row * view->strides[1] : 0));
        c->left = view->shape[0] - column;
    } else {
        c->at = tb_view_at(view, index);
        c->left = view->shape[0] - index % view->shape[0];
    }
}

/* The operand's next `count` elements, with an input's already in place. */
static inline tb_local take(tb_core *core, cursor *c, bool is_input, int64_t longest) {
    int64_t start = core->tile.start, count = core->tile.count;
    tb_local local = {c->route == IN_PLACE ? c->at : c->buffer.data, count, c->buffer.dtype, 0};
    if (c->route == COPIED) {
        if (is_input)
            tb_convert_in(core, c->view, start, local);
        return local;
    }
    if (c->route == SPREAD && c->spread != c->at) {
        tb_spread_in(core, c->view, c->at,
                     tb_part_of(local, 0, tb_min(longest, c->view->shape[0])));
        c->spread = c->at;
    }
    c->at += count * c->view->strides[0];
    c->left -= count;
    return local;
}

static void compute(tb_core *core, bool in_place) {
    const tb_job *job = core->job;
    core->tile.access = in_place ? job->access : job->access & TB_FAR;
    job->op->compute(core, &core->tile);
    if (!in_place)
        tb_transfer_out(core, core->tile.out, core->tile.start);
}

/* An operator that cannot stream leaves that to CopyOut. */
static bool may_write_in_place(const tb_job *job) {
    return !(job->access & TB_STREAMING) || job->op->flags & TB_OP_STREAMS;
}

static void compute_parts(tb_core *core, cursor *cursors, int64_t longest) {
    tb_tile *tile = &core->tile;
    int inputs = core->job->call->input_count;
    for (int i = 0; i <= inputs; i++)
        cursors[i].left = 0;
    for (int64_t end = tile->start + tile->count; tile->start < end; tile->start += tile->count) {
        int64_t count = tb_min(end - tile->start, longest);
        for (cursor *c = cursors; c <= cursors + inputs; c++) {
            if (c->route == COPIED)
                continue;
            if (!c->left)
                seek(c, tile->start);
            count = tb_min(count, c->left);
        }
        tile->count = count;
        for (int i = 0; i < inputs; i++)
            core->inputs[i] = take(core, &cursors[i], true, longest);
        tile->out = take(core, &cursors[inputs], false, longest);
        compute(core, cursors[inputs].route == IN_PLACE);
    }
}

static void compute_pieces(tb_core *core) {
    const tb_job *job = core->job;
    tb_tile *tile = &core->tile;
    tb_local buffer = tb_buffer_local(core, 0, 0, 0);
    for (int p = 0, count = tb_list_pieces(core); p < count; p++) {
        tb_piece piece = core->pieces[p];
        const tb_view *view = &job->inputs[piece.input];
        char *run = tb_view_run(view, piece.start, piece.count);
        if (run && view->tensor->dtype == buffer.dtype) {
            core->inputs[p] = (tb_local){run, piece.count, buffer.dtype, 0};
        } else {
            core->inputs[p] = buffer = tb_part_of(buffer, buffer.count, piece.count);
            tb_convert_in(core, view, piece.start, buffer);
        }
    }
    tile->out = tb_buffer_local(core, 1, 0, tile->count);
    char *run = tb_view_run(job->out, tile->start, tile->count);
    bool in_place = run && job->out->tensor->dtype == tile->out.dtype && may_write_in_place(job);
    if (in_place)
        tile->out.data = run;
    compute(core, in_place);
}

/* Returns the longest part. */
static int64_t choose_routes(const tb_core *core, cursor *cursors) {
    const tb_job *job = core->job;
    int inputs = job->call->input_count;
    bool uses_ub = false;
    for (int i = 0; i <= inputs; i++) {
        cursors[i] = cursor_for(core, &job->inputs[i], i);
        if (i == inputs && !may_write_in_place(job))
            cursors[i].route = COPIED;
        uses_ub |= cursors[i].route != IN_PLACE;
    }
    return uses_ub && !job->footprint.transposes
               ? tb_min(core->rest.tile, PART_BYTES / job->footprint.widest)
               : core->rest.tile;
}

void tb_run_direct(tb_core *core) {
    bool pieces = core->job->op->pieces;
    cursor cursors[TB_MAX_INPUTS + 1];
    int64_t longest = pieces ? 0 : choose_routes(core, cursors);
    for (tb_span span; (span = tb_next_tile(core)).count;) {
        tb_enter_tile(core, span);
        tb_notify(core, TB_STAGE_COMPUTE);
        if (pieces)
            compute_pieces(core);
        else
            compute_parts(core, cursors, longest);
        tb_enter_tile(core, span);
        tb_notify(core, TB_STAGE_END);
    }
}
