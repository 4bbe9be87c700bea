/* Copies and vector steps, as calls of the machine. */
#include "kernels/steps/front.h"

/* The call that a step costs as much as. Any step not named here is like Add. */
static tb_ac_call call_of(tb_step_kind kind) {
    switch (kind) {
    case TB_COPY_IN:
    case TB_COPY_OUT: return TB_AC_DataCopy;
    case TB_DIV: return TB_AC_Div;
    case TB_EXP: return TB_AC_Exp;
    case TB_LOG: return TB_AC_Ln;
    case TB_TANH: return TB_AC_Tanh;
    case TB_SQRT: return TB_AC_Sqrt;
    case TB_SUM_OF: return TB_AC_ReduceSum;
    case TB_MAX_OF: return TB_AC_ReduceMax;
    default: return TB_AC_Add;
    }
}

void tb_front_enter(tb_front *f, const tb_step *step) {
    f->steps++;
    if (step->file)
        f->site = (tb_site){step->file, step->line};
    if (!tb_is_known_step(step))
        tb_ac_fail(tb_ac_enter((tb_ac_site){step->file, step->line, .call = TB_AC_NO_CALL}),
                   "unknown-step", "use the macros of tilebench/steps.h",
                   "this tilebench has no step of kind %d", (int)step->kind);
    tb_ac_enter((tb_ac_site){step->file, step->line, call_of(step->kind), 1 + step->kind});
}

/* There is no step for a barrier, so each pipe finishes its calls in order. */
static void issue(tb_ac_core *c, tb_pipe pipe) {
    c->timeline.next[pipe].done[pipe] = c->timeline.issued[pipe];
    tb_ac_issue(c, pipe);
}

static void check_copy(tb_front *f, const tb_step *copy) {
    const tb_call *call = f->job.call;
    tb_ac_core *c = f->machine;
    bool in = copy->kind == TB_COPY_IN;
    if (call->op->rows)
        tb_ac_fail(c, "queue", NULL, "tilebench makes the copies of a row operator");
    if (copy->to.dtype == TB_MASK)
        tb_ac_fail(c, "operand-type", "turn a mask into numbers with tb_selects",
                   "a mask exists only in the UB");
    if (in && (copy->index < 0 || copy->index >= call->input_count))
        tb_ac_fail(c, "out-of-bounds", "inputs count from 0",
                   "there is no input %d; the call has %d", copy->index, call->input_count);
    int64_t count = copy->to.count;
    int64_t elements = tb_elements(
        in && !tb_kind_of(call->op)->broadcasts ? &call->inputs[copy->index] : &call->out);
    /* A kernel's own copy may pad the tensor's last block. */
    int64_t padding = copy->file ? tb_block_elements(&f->job.footprint, f->target) : 1;
    if (copy->number < 0 || copy->number > tb_round_up(elements, padding) - count)
        tb_ac_fail(c, "out-of-bounds",
                   "a copy takes a start and a length, and the last tile is short: use tile->count",
                   "a copy of %" PRId64 " elements from %" PRId64
                   " on reaches %s the tensor, which has %" PRId64,
                   count, copy->number, copy->number < 0 ? "before" : "past", elements);
    /* The plan cannot say where `pieces` will cut an input. */
    bool planned = !copy->file && !(in && copy->number + count < elements);
    int64_t block = f->target->block_bytes / tb_dtype_size(copy->to.dtype);
    if (!planned && !f->target->partial_blocks && count % block)
        tb_ac_fail(c, "unaligned",
                   "round the length up to whole blocks; the tensor's last block may be padded",
                   "a copy of %" PRId64 " %s would silently round down to %" PRId64
                   ", as %s copies only whole blocks of %" PRId64,
                   count, tb_dtype_name(copy->to.dtype), tb_round_down(count, block),
                   f->target->name, block);
}

/* If this copy out carries the sought element, blames the step that made it. */
static void blame(tb_front *f, const tb_ac_view *view, tb_local from, int64_t start,
                  int64_t stride) {
    tb_ac_core *c = f->machine;
    int64_t past = f->sought - start;
    if (past < 0 || past % stride || past / stride >= from.count)
        return;
    const uint8_t *marks = c->marks + view->at + past / stride * tb_dtype_size(from.dtype);
    tb_ac_blame(c, (tb_ac_stretch){c->run->tensors, f->launch.sought.byte, 1},
                tb_front_is_trusted(f, view) ? NULL : marks);
    f->blamed_tile = f->tile;
}

/* Its plan has given each element one owner, so a row operator's outputs need no following. */
void tb_front_copy_rows(tb_observer *observer, const tb_turn *turn, int operand, tb_matrix in_ub) {
    tb_front *f = (tb_front *)observer;
    const tb_row_shape *shape = &f->job.footprint.rows;
    tb_slot_span span = f->job.footprint.slots[operand].spans;
    int output = operand - f->job.call->input_count;
    tb_front_enter(f, &(tb_step){.kind = output < 0 ? TB_COPY_IN : TB_COPY_OUT});
    tb_local all = tb_slice(in_ub.first, 0, tb_ub_count(&f->job, turn, operand));
    tb_ac_view view = tb_front_open(f, all, "a row", 1);
    issue(f->machine, output < 0 ? TB_PIPE_MTE2 : TB_PIPE_MTE3);
    tb_ac_use(f->machine, &view, 0, tb_local_bytes(all), output < 0);
    if (tb_front_is_trusted(f, &view) && f->sought < 0)
        return;
    int64_t pitch = in_ub.pitch * tb_dtype_size(all.dtype), bytes = tb_local_bytes(in_ub.first);
    for (int64_t r = 0; r < (span == TB_EACH_COLUMN ? 1 : turn->rows); r++, view.at += pitch) {
        int64_t row = turn->row + r;
        if (output < 0)
            tb_ac_mark(f->machine, view.at, bytes, 0);
        else
            tb_front_check_written(f, &view, tb_row(in_ub, r));
        if (!output && f->sought >= 0)
            blame(f, &view, in_ub.first,
                  span == TB_EACH_ROW ? row : tb_row_major_index(shape, row, turn->column),
                  shape->step);
    }
}

/* Of the inputs, only one that is also the output can be raced on. */
static void follow_output(tb_front *f, bool reads, int64_t start, int64_t count) {
    tb_ac_core *c = f->machine;
    int size = tb_dtype_size(f->job.call->out.dtype);
    tb_ac_stretch stretch = {c->run->tensors, start * size, count * size};
    /* Under a dynamic plan the first core takes every tile here, but any core may on a chip. */
    const tb_tile *tile = &f->core->tile;
    if (!reads && count && f->job.plan.dynamic &&
        (start < tile->start || start + count > tile->start + tile->count))
        tb_ac_fail(c, "overlap", NULL, "writes %s, beyond its tile; any core may take the others",
                   tb_ac_show_place(stretch.tensor, stretch.at, stretch.bytes).text);
    if (!reads) {
        tb_ac_check_write(c, stretch, NULL);
        tb_ac_note_write(c, stretch, 0);
        return;
    }
    uint8_t raced = tb_ac_note_read(c, stretch, -1);
    if (raced) {
        c->site = (tb_ac_site){.call = TB_AC_NO_CALL}; /* the detail names the step */
        tb_ac_fail(c, "race", NULL, "%s", c->run->origins[raced].detail);
    }
}

void tb_front_copy(tb_front *f, const tb_step *step) {
    tb_ac_core *c = f->machine;
    bool in = step->kind == TB_COPY_IN;
    tb_ac_view view =
        tb_front_open(f, step->to, "the local tensor", step->file ? f->target->block_bytes : 1);
    if (step->file || f->job.op->pieces) /* any other follows the plan, which is sound */
        check_copy(f, step);
    /* The padding after the output's end may hold anything. */
    int64_t real = tb_max(tb_min(step->to.count, f->job.footprint.elements - step->number), 0);
    issue(c, in ? TB_PIPE_MTE2 : TB_PIPE_MTE3);
    if (in) {
        tb_front_write(f, &view, step->to, 0);
    } else {
        tb_local from = tb_slice(step->to, 0, real);
        tb_front_read(f, &view, from);
        blame(f, &view, from, step->number, 1);
    }
    if (!c->has_data)
        tb_ac_spend(c, &(tb_region){TB_GM, step->number * tb_dtype_size(step->to.dtype),
                                    tb_local_bytes(step->to), .bursts = 1});
    else if (!in || (!step->index && f->job.footprint.in_place))
        follow_output(f, in, step->number, real);
}

typedef struct {
    const char *role;
    tb_local local;
    bool is_mask; /* as the step needs it */
    tb_ac_view view;
} operand;

/* The destination comes first, unless the step is a reduction, and a Select's mask last. */
static int list_operands(const tb_step *step, operand *list) {
    tb_step_kind kind = step->kind;
    int count = 0;
    if (!step->result)
        list[count++] = (operand){"the destination", step->to, .is_mask = kind == TB_COMPARE};
    if (tb_step_forms[kind].sources >= 1)
        list[count++] = (operand){"the first source", .local = step->a};
    if (tb_step_forms[kind].sources == 2)
        list[count++] = (operand){"the second source", .local = step->b};
    if (kind == TB_SELECT || kind == TB_SELECTS)
        list[count++] = (operand){"the mask", step->mask, .is_mask = true};
    return count;
}

static void check_types(tb_ac_core *c, const tb_step *step, const operand *list, int count) {
    const operand *lead = &list[step->kind == TB_COMPARE];
    tb_dtype dtype = lead->local.dtype;
    for (const operand *o = list; o < list + count; o++) {
        if (o->is_mask != (o->local.dtype == TB_MASK))
            tb_ac_fail(c, "operand-type",
                       "tb_compare writes a TB_MASK, and only a Select reads one",
                       "%s is %s, but must be %s", o->role, tb_dtype_name(o->local.dtype),
                       o->is_mask ? "a mask" : "numbers");
        if (!o->is_mask && o->local.dtype != dtype && step->kind != TB_CAST)
            tb_ac_fail(c, "operand-type", "convert one of them with tb_cast",
                       "%s is %s, but %s is %s", lead->role, tb_dtype_name(dtype), o->role,
                       tb_dtype_name(o->local.dtype));
    }
    uint32_t dtypes = tb_step_forms[step->kind].dtypes;
    if (!(dtypes & TB_SET(dtype)))
        tb_ac_fail(c, "operand-type", "convert its operands with tb_cast",
                   "does not take %s; it takes %s", tb_dtype_name(dtype),
                   tb_dtype_names(dtypes).text);
    if (tb_dtype_kind(dtype) <= TB_KIND_INTEGER && !step->scalar.i && step->scalar.re != 0)
        tb_ac_fail(c, "operand-type", "make the scalar with tb_int",
                   "the scalar tb_real(%g) counts as 0 in %s", step->scalar.re,
                   tb_dtype_name(dtype));
}

static void check_source(tb_front *f, const tb_step *step, const operand *to, const operand *from) {
    if (from->local.count != to->local.count)
        tb_ac_fail(f->machine, "length-mismatch", "give them one length, with tb_slice",
                   "%s has %" PRId64 " elements, but %s has %" PRId64, to->role, to->local.count,
                   from->role, from->local.count);
    int64_t apart = from->view.at - to->view.at;
    bool same = !apart && to->local.dtype == from->local.dtype && step->kind != TB_CAST;
    if (!same && apart < tb_local_bytes(to->local) && -apart < tb_local_bytes(from->local))
        tb_ac_fail(f->machine, "overlap", NULL,
                   "%s and %s overlap in buffer %d, %" PRId64 " bytes apart", to->role, from->role,
                   f->allocations[to->view.buffer].index, tb_max(apart, -apart));
}

/* Reusing mask bits for other elements can be right, so this only explains a wrong result. */
static bool reuses_mask(tb_front *f, const operand *to, const operand *mask) {
    tb_allocation *a = &f->allocations[mask->view.buffer];
    int64_t offset = to->view.at - f->machine->buffers[to->view.buffer].at;
    int64_t element = f->core->tile.start + offset / tb_dtype_size(to->local.dtype);
    bool reuses = a->last_select.bits == mask->local.data && a->last_select.element != element;
    a->last_select.bits = mask->local.data;
    a->last_select.element = element;
    return reuses;
}

void tb_front_vector_step(tb_front *f, const tb_step *step) {
    tb_ac_core *c = f->machine;
    operand list[4] = {0};
    int count = list_operands(step, list);
    for (operand *o = list; o < list + count; o++)
        o->view = tb_front_open(f, o->local, o->role, f->target->block_bytes);
    check_types(c, step, list, count);
    for (const operand *source = list + 1; source < list + count; source++)
        check_source(f, step, list, source);

    issue(c, TB_PIPE_V);
    uint8_t origin = 0;
    for (const operand *source = list + !step->result; source < list + count; source++)
        origin = tb_ac_worse(c, origin, tb_front_read(f, &source->view, source->local));
    if (f->sought >= 0 && list[count - 1].is_mask && reuses_mask(f, list, &list[count - 1]))
        origin = tb_ac_origin_here(c, TB_AC_STALE_MASK, " ");
    if (!step->result)
        tb_front_write(f, &list->view, step->to, origin);

    int64_t bytes = tb_max(tb_local_bytes(step->to), tb_local_bytes(step->a));
    int bits = tb_dtype_bits((step->result ? step->a : step->to).dtype);
    tb_ac_spend_repeats(c, tb_ceil_div(bytes, TB_AC_REPEAT), bits, NULL);
    f->owes_compute = false;
    if (step->result)
        tb_await(&c->timeline, TB_PIPE_V);
}

void tb_front_settle_compute(tb_front *f) {
    if (!f->owes_compute)
        return;
    f->owes_compute = false;
    const tb_footprint *footprint = &f->job.footprint;
    int64_t repeats = tb_ceil_div(f->core->tile.count * footprint->widest, TB_AC_REPEAT);
    tb_pipe_span span = {.pipe = TB_PIPE_V, .name = "Compute", .bytes = repeats * TB_AC_REPEAT};
    tb_cost cost = {TB_CALL_CYCLES, (float)(repeats * footprint->vector_steps), .assumed = true};
    issue(f->machine, TB_PIPE_V);
    tb_spend(&f->machine->timeline, &span, &cost);
}
