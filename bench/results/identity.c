#include "bench/results/identity.h"

#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/results/field_types.h"
#include "bench/results/shares.h"
#include "tiling/matmul/matmul.h"

static void set_axis(point *p, axis_id axis, const void *owner, pool *storage) {
    const field *f = &point_fields[axis];
    void *member = (char *)p + f->offset;
    if (!holds_text(f)) {
        *(int64_t *)member = axis_number(axis, owner);
        return;
    }
    const char *word = axis_word_of(axis, owner);
    *(const char **)member =
        word ? word
             : pool_take(storage, axis == AXIS_TILE
                                      ? format_text("%" PRId64, axis_number(axis, owner))
                                      : axis_text(axis, owner, owner));
}

/* Also the shapes that the operator derives. */
static const char *list_shapes(const workload *w, pool *storage) {
    tb_call call;
    workload_start_call(w, &call);
    bool differ = w->shapes.count;
    for (int i = 1; i < call.input_count; i++)
        differ |= !tb_same_shape(call.inputs, &call.inputs[i]);
    json_t *list = json_array();
    for (int i = 0; differ && i < call.input_count; i++)
        json_array_append_new(list, sizes_to_json(call.inputs[i].shape, call.inputs[i].rank));
    for (int i = call.input_count; i < w->shapes.count; i++) /* an own kernel's outputs */
        json_array_append_new(list, sizes_to_json(w->shapes.each[i].sizes, w->shapes.each[i].rank));
    const char *text = pool_take(storage, json_to_text(list, "+x"));
    json_decref(list);
    call_free(&call);
    return text;
}

void point_set_workload(point *p, const workload *w, pool *storage) {
    for (axis_id axis = 0; axis < AXIS_TARGET; axis++)
        if (axis != AXIS_SHAPE)
            set_axis(p, axis, w, storage);
    p->calls = w->calls;
    p->rank = w->shape.rank;
    memcpy(p->shape, w->shape.sizes, sizeof p->shape);
    p->has_dim = axis_applies(AXIS_DIM, w);
    p->dtypes = w->dtypes.count ? pool_take(storage, axis_text(AXIS_DTYPE, w, NULL)) : "";
    p->shapes = list_shapes(w, storage);
}

void point_set_configuration(point *p, const configuration *c, pool *storage) {
    for (axis_id axis = AXIS_TARGET; axis < AXIS_COUNT; axis++)
        set_axis(p, axis, c, storage);
    /* Only a matmul's point has these, unless they were asked of another. */
    const char **of_matmul[] = {&p->block, &p->grid, &p->order};
    for (size_t i = 0; !c->for_matmul && i < COUNT_OF(of_matmul); i++)
        if (!strcmp(*of_matmul[i], "auto"))
            *of_matmul[i] = "";
    p->ub = c->job.tiling.target->ub_bytes;
    p->tile_bytes = tb_max(c->job.tiling.tile_bytes, 0);
    p->store = p->store_choice;
    p->as_written = c->as_written;
}

void point_set_matmul_plan(point *p, const tb_plan *plan, pool *storage) {
    tb_mnk block = tb_plan_block(plan);
    p->block_used = pool_take(
        storage, format_text("%" PRId64 "x%" PRId64 "x%" PRId64, block.m, block.n, block.k));
    p->order_used = plan->order ? axis_word_for(AXIS_ORDER, plan->order) : "";
    const char **texts[] = {[TB_ROWS] = &p->shares,
                            [TB_COLUMNS] = &p->column_shares,
                            [TB_DEPTH] = &p->depth_shares,
                            [TB_BATCHES] = NULL};
    autofree tb_share *parts = allocate(plan->cores, sizeof *parts);
    int counts[COUNT_OF(texts)];
    int64_t boxes = 1;
    for (size_t side = 0; side < COUNT_OF(texts); side++) {
        boxes *= counts[side] = tb_plan_parts(plan, side, parts);
        if (texts[side])
            *texts[side] = pool_take(storage, write_shares(parts, counts[side]));
    }
    p->grid_used =
        pool_take(storage, format_text("%dx%dx%dx%d", counts[TB_BATCHES], counts[TB_ROWS],
                                       counts[TB_COLUMNS], counts[TB_DEPTH]));
    if (plan->cores > boxes)
        p->step_shares =
            pool_take(storage, write_shares(tb_plan_side(plan, TB_STEPS), plan->cores));
}
