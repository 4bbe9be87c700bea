/* The direct path: Compute works straight on global memory. Only what needs a gather, a scatter or
 * a cast passes through the UB. Compute may get a tile in several parts, which end with the
 * operands' rows. */
#include <assert.h>

#include "kernels/model/transfer.h"

/* What passes through the UB is still in L1 when Compute reads it. */
enum { PART_BYTES = 8192 };

/* How an operand of an elementwise operator reaches Compute. */
typedef enum {
    IN_PLACE,
    SPREAD,   /* each row is one number, which fills the operand's buffer */
    REPEATED, /* the same, for an operator that takes the number itself */
    CYCLED,   /* every row is the same short one, of which the buffer holds several */
    COPIED,
} route_kind;

typedef struct {
    const tb_view *view;
    route_kind route;
    tb_dtype dtype; /* in the UB */
    char *at;       /* unless COPIED: the next element, */
    int64_t left;   /* and how many its row has from there */
    char *buffer;
    const char *spread; /* the element that fills the buffer */
    int64_t cycled;     /* elements in the buffer */
} cursor;

static route_kind route_of(const tb_job *job, const tb_view *view, tb_dtype dtype) {
    /* A transpose needs many rows at once, which the other operands must then give too. */
    if (view->rank > 1 &&
        (view->shape[0] * view->size < TB_LONG_ROW_BYTES || job->footprint.transposes))
        return COPIED;
    if (tb_has_dense_rows(view) && view->tensor->dtype == dtype)
        return IN_PLACE;
    return view->strides[0] ? COPIED : SPREAD;
}

static inline void seek(cursor *c, int64_t index) {
    const tb_view *view = c->view;
    if (c->route == CYCLED) {
        c->at = c->buffer + index % view->shape[0] * tb_dtype_size(c->dtype);
        c->left = c->cycled - index % view->shape[0];
    } else if (view->rank == 1) {
        c->at = (char *)view->tensor->data + index * view->strides[0];
        c->left = view->shape[0] - index;
    } else {
        c->at = tb_view_at(view, index);
        c->left = view->shape[0] - index % view->shape[0];
    }
}

static inline void spread(const tb_loops *loops, const cursor *c, int64_t count) {
    char converted[16];
    bool converts = c->view->tensor->dtype != c->dtype;
    if (converts)
        loops->cast(converted, c->dtype, c->at, c->view->tensor->dtype, 1);
    loops->fill(c->buffer, converts ? converted : c->at, tb_dtype_size(c->dtype), count);
}

/* Points `local` at the operand's next elements, and brings an input's there if need be. */
static inline __attribute__((always_inline)) void take(tb_core *core, cursor *c, tb_local *local,
                                                       bool is_input, int64_t longest) {
    int64_t count = local->count = core->tile.count;
    local->data = c->route == IN_PLACE || c->route == REPEATED ? c->at : c->buffer;
    local->dtype = c->dtype;
    local->lease = 0;
    if (c->route == COPIED) {
        if (is_input)
            tb_convert_in(core, c->view, core->tile.start, *local);
        return;
    }
    if (c->route == CYCLED) {
        local->data = c->at;
        c->at += count * tb_dtype_size(c->dtype);
        c->left -= count;
        return;
    }
    if (c->route == REPEATED) {
        local->count = 1;
    } else if (c->route == SPREAD && c->spread != c->at) {
        spread(core->job->loops, c, tb_min(longest, c->view->shape[0]));
        c->spread = c->at;
    }
    c->at += count * c->view->strides[0];
    c->left -= count;
    if (!c->left && c->view->rank == 2) { /* the next row, with no division */
        c->at += c->view->strides[1] - c->view->shape[0] * c->view->strides[0];
        c->left = c->view->shape[0];
    }
}

static inline void compute(tb_core *core, bool in_place, tb_access more) {
    const tb_job *job = core->job;
    core->tile.access = more | (in_place ? job->access : job->access & ~TB_STREAMING);
    job->op->compute(core, &core->tile);
    if (!in_place)
        tb_transfer_out(core, core->tile.out, core->tile.start);
}

/* An operator that cannot stream leaves that to CopyOut. */
static bool may_write_in_place(const tb_job *job) {
    return !(job->access & TB_STREAMING) || job->op->flags & TB_OP_STREAMS;
}

static inline __attribute__((always_inline)) void compute_parts(tb_core *core, cursor *cursors,
                                                                int inputs, int64_t longest) {
    tb_tile *tile = &core->tile;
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
            take(core, &cursors[i], &core->inputs[i], true, longest);
        take(core, &cursors[inputs], &tile->out, false, longest);
        compute(core, cursors[inputs].route == IN_PLACE,
                cursors[inputs - 1].route == REPEATED ? TB_REPEATS : 0);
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
    compute(core, in_place, 0);
}

/* A row that is broadcast would end a part at each of its ends. False if it is too long to gain. */
static bool fill_with_rows(tb_core *core, cursor *c) {
    const tb_view *view = c->view;
    int64_t room = tb_min(tb_min(core->rest.tile, core->job->footprint.elements),
                          PART_BYTES / tb_dtype_size(c->dtype));
    if (view->rank != 2 || view->strides[1] || 2 * view->shape[0] > room ||
        core->rest.length < 4 * room)
        return false;
    c->cycled = tb_round_down(room, view->shape[0]);
    tb_convert_in(core, view, 0, (tb_local){c->buffer, c->cycled, c->dtype, 0});
    return true;
}

/* Returns the longest part. */
static int64_t choose_routes(tb_core *core, cursor *cursors, int inputs) {
    const tb_job *job = core->job;
    bool uses_ub = false;
    for (int i = 0; i <= inputs; i++) {
        cursor *c = &cursors[i];
        c->view = &job->inputs[i];
        c->buffer = core->ub + job->buffers[i].offset;
        c->dtype = job->buffers[i].dtype;
        c->spread = NULL;
        c->route =
            i == inputs && !may_write_in_place(job) ? COPIED : route_of(job, c->view, c->dtype);
        if (c->route == SPREAD && i == inputs - 1 && job->op->flags & TB_OP_REPEATS &&
            c->view->tensor->dtype == c->dtype)
            c->route = REPEATED;
        if (i < inputs && fill_with_rows(core, c))
            c->route = CYCLED;
        uses_ub |= c->route == SPREAD || c->route == COPIED;
    }
    return uses_ub && !job->footprint.transposes
               ? tb_min(core->rest.tile, PART_BYTES / job->footprint.widest)
               : core->rest.tile;
}

/* It needs no UB, and many rows of the output at once. So a core takes its share as one tile,
 * unless a tile was asked for. */
static void transpose_directly(tb_core *core) {
    const tb_job *job = core->job;
    if (job->joins_tiles && !job->plan.dynamic && core->rest.step == core->rest.tile)
        core->rest.tile = core->rest.step = core->rest.length;
    for (tb_tile_place place; (place = tb_next_tile(core)).count;) {
        tb_enter_tile(core, place);
        tb_notify(core, TB_STAGE_COMPUTE);
        tb_gather(job->access & TB_STREAMING ? job->loops->move_far : job->loops->move, job->inputs,
                  place.start, place.count, tb_view_run(job->out, place.start, place.count));
        tb_notify(core, TB_STAGE_END);
    }
}

void tb_direct_elementwise(tb_core *core) {
    if (tb_only_transposes(core->job)) {
        transpose_directly(core);
        return;
    }
    cursor cursors[TB_MAX_INPUTS + 1];
    int inputs = core->job->call->input_count;
    assert(inputs >= 1 && inputs <= TB_MAX_INPUTS);
    int64_t longest = choose_routes(core, cursors, inputs);
    for (tb_tile_place place; (place = tb_next_tile(core)).count;) {
        tb_enter_tile(core, place);
        tb_notify(core, TB_STAGE_COMPUTE);
        if (inputs == 2) /* as a constant, it unrolls the loops over operands */
            compute_parts(core, cursors, 2, longest);
        else
            compute_parts(core, cursors, inputs, longest);
        tb_enter_tile(core, place);
        tb_notify(core, TB_STAGE_END);
    }
}

void tb_direct_pieces(tb_core *core) {
    for (tb_tile_place place; (place = tb_next_tile(core)).count;) {
        tb_enter_tile(core, place);
        tb_notify(core, TB_STAGE_COMPUTE);
        compute_pieces(core);
        tb_notify(core, TB_STAGE_END);
    }
}
