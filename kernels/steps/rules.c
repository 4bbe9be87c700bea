/* What copies and vector steps ask of their operands. */
#include "kernels/steps/checker.h"

static void check_alignment(tb_checker *c, const tb_hold *hold, tb_local local, const char *role) {
    int64_t offset = tb_offset_in(hold, local);
    int block = c->target->block_bytes;
    if (offset % block)
        tb_refuse(c, "unaligned", "slice a local tensor only at whole blocks",
                  "%s: %s starts at byte %" PRId64
                  " of buffer %d, and UB addresses are multiples of %d bytes, or %d %s",
                  tb_step_name(c->step), role, offset, hold->buffer, block,
                  8 * block / tb_dtype_bits(local.dtype), tb_dtype_name(local.dtype));
}

/* A kernel's own copy may pad the tensor's last block. */
static void check_bounds(tb_checker *c, const tb_step *copy) {
    const tb_call *call = c->job.call;
    bool in = copy->kind == TB_COPY_IN;
    if (in && (copy->index < 0 || copy->index >= call->input_count))
        tb_refuse(c, "out-of-bounds", "inputs count from 0",
                  "tb_copy_in: there is no input %d; the call has %d", copy->index,
                  call->input_count);
    int64_t elements = tb_elements(
        in && !tb_kind_of(call->op)->broadcasts ? &call->inputs[copy->index] : &call->out);
    int64_t block = copy->file ? tb_block_elements(&c->job.footprint, c->target) : 1;
    int64_t padded = tb_round_up(elements, block);
    if (copy->number < 0 || copy->number > padded - copy->to.count)
        tb_refuse(c, "out-of-bounds",
                  "a copy takes a start and a length, and the last tile is short: use tile->count",
                  "%s: a copy of %" PRId64 " elements from %" PRId64 " on reaches %s the tensor, "
                  "which has %" PRId64,
                  tb_step_name(copy), copy->to.count, copy->number,
                  copy->number < 0 ? "before" : "past", elements);
}

static void check_whole_blocks(tb_checker *c, const tb_step *copy) {
    int64_t block = c->target->block_bytes / tb_dtype_size(copy->to.dtype), count = copy->to.count;
    if (!c->target->partial_blocks && count % block)
        tb_refuse(c, "unaligned",
                  "round the length up to whole blocks; the tensor's last block may be padded",
                  "%s: a copy of %" PRId64 " %s would silently round down to %" PRId64
                  ", as %s copies only whole blocks of %" PRId64,
                  tb_step_name(copy), count, tb_dtype_name(copy->to.dtype),
                  tb_round_down(count, block), c->target->name, block);
}

/* The plan cannot say how an operator's `pieces` will cut its inputs. */
static bool is_inner_piece(const tb_checker *c, const tb_step *copy) {
    const tb_call *call = c->job.call;
    return copy->kind == TB_COPY_IN && call->op->pieces &&
           copy->number + copy->to.count < tb_elements(&call->inputs[copy->index]);
}

/* A copy may stray from its tile, but not into another core's elements. */
static void check_ownership(tb_checker *c, const tb_step *copy) {
    const tb_tile *tile = &c->core->tile;
    int64_t end = tb_min(copy->number + copy->to.count, c->job.footprint.elements);
    for (int64_t element = copy->number; element < end; element++) {
        if (element >= tile->start && element < tile->start + tile->count) {
            element = tile->start + tile->count - 1;
            continue;
        }
        int owner;
        int64_t owner_tile;
        tb_plan_owner(&c->job.footprint, &c->job.plan, element, &owner, &owner_tile);
        if (owner != c->core->index)
            tb_refuse(c, "overlap", "copy out tile->count elements, to tile->start",
                      "tb_copy_out: writes element %" PRId64 ", which belongs to tile %" PRId64
                      " of core %d; this tile is %" PRId64 " elements from %" PRId64 " on",
                      element, owner_tile, (int)tb_max(owner, 0), tile->count, tile->start);
    }
}

/* Names the step that produced the sought element, if this copy carries it. */
static void blame(tb_checker *c, const tb_hold *hold, const tb_step *copy, int64_t stride) {
    int64_t past = c->sought - copy->number, at = past / stride;
    if (c->sought < 0 || past < 0 || past % stride || at >= copy->to.count)
        return;
    const uint8_t *writers = tb_known_writers(c, hold, copy->to);
    tb_diagnostic *d = c->found;
    *d = (tb_diagnostic){.fault = {"wrong-result", c->core->index, .tile = c->core->tile.index},
                         .site = writers ? c->sites[writers[at * tb_dtype_size(copy->to.dtype)]]
                                         : (tb_site){0},
                         .hint = "'trace --dump CORE:TILE' shows the tile's tensors in the UB"};
    if (hold->after_stale_mask.file) {
        d->fault.name = "stale-mask";
        d->site = hold->after_stale_mask;
        d->hint = "this Select takes mask bits that served other elements; slice the mask as well";
    }
}

void tb_checked_row(tb_checker *c, const tb_step *copy, int64_t stride) {
    tb_hold *hold = tb_hold_of(c, copy->to, "the row");
    if (copy->kind == TB_COPY_IN) {
        tb_mark_written(c, hold, copy->to);
        return;
    }
    tb_check_written(c, hold, copy->to, "a row");
    if (!copy->index)
        blame(c, hold, copy, stride);
}

void tb_checked_copy(tb_checker *c, const tb_step *step) {
    if (c->job.op->rows)
        tb_refuse(c, "queue", "read tile->in and write tile->out",
                  "%s: tilebench makes the copies of a row operator", tb_step_name(step));
    tb_hold *hold = tb_hold_of(c, step->to, "the local tensor");
    if (step->to.dtype == TB_MASK)
        tb_refuse(c, "operand-type", "turn a mask into numbers with tb_selects",
                  "%s: a mask exists only in the UB", tb_step_name(step));
    check_bounds(c, step);
    if (step->file) { /* the pipeline's own copies follow the plan, which is sound */
        check_alignment(c, hold, step->to, "the local tensor");
        check_whole_blocks(c, step);
    } else if (is_inner_piece(c, step)) {
        check_whole_blocks(c, step);
    }
    if (step->kind == TB_COPY_OUT) {
        check_ownership(c, step);
        tb_local real = step->to; /* padding may hold anything */
        real.count = tb_max(tb_min(real.count, c->job.footprint.elements - step->number), 0);
        tb_check_written(c, hold, real, "the local tensor");
        blame(c, hold, step, 1);
    } else {
        tb_mark_written(c, hold, step->to);
    }
    tb_core_step(c->core, step);
}

typedef struct {
    const char *role;
    tb_local local;
    bool is_mask; /* as the step needs it */
    tb_hold *hold;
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

static void check_types(tb_checker *c, const tb_step *step, const operand *list, int count) {
    const char *name = tb_step_name(step);
    const operand *lead = &list[step->kind == TB_COMPARE];
    tb_dtype dtype = lead->local.dtype;
    for (const operand *o = list; o < list + count; o++) {
        const char *own = tb_dtype_name(o->local.dtype);
        if (o->is_mask != (o->local.dtype == TB_MASK))
            tb_refuse(c, "operand-type", "tb_compare writes a TB_MASK, and only a Select reads one",
                      "%s: %s is %s, but must be %s", name, o->role, own,
                      o->is_mask ? "a mask" : "numbers");
        if (!o->is_mask && o->local.dtype != dtype && step->kind != TB_CAST)
            tb_refuse(c, "operand-type", "convert one of them with tb_cast",
                      "%s: %s is %s, but %s is %s", name, lead->role, tb_dtype_name(dtype), o->role,
                      own);
        if (o->is_mask && tb_dtype_kind(dtype) == TB_KIND_COMPLEX)
            tb_refuse(c, "operand-type", "Compare and Select work on real dtypes",
                      "%s: does not take %s", name, tb_dtype_name(dtype));
    }
    uint32_t dtypes = tb_step_forms[step->kind].dtypes;
    if (!(dtypes & TB_SET(dtype)))
        tb_refuse(c, "operand-type", "convert its operands with tb_cast",
                  "%s: does not take %s; it takes %s", name, tb_dtype_name(dtype),
                  tb_dtype_names(dtypes).text);
    if (tb_dtype_kind(dtype) <= TB_KIND_INTEGER && !step->scalar.i && step->scalar.re != 0)
        tb_refuse(c, "operand-type", "make the scalar with tb_int",
                  "%s: the scalar tb_real(%g) counts as 0 in %s", name, step->scalar.re,
                  tb_dtype_name(dtype));
}

static void check_source(tb_checker *c, const operand *to, const operand *source) {
    const char *name = tb_step_name(c->step);
    if (source->local.count != to->local.count)
        tb_refuse(c, "length-mismatch", "give them one length, with tb_slice",
                  "%s: %s has %" PRId64 " elements, but %s has %" PRId64, name, to->role,
                  to->local.count, source->role, source->local.count);
    int64_t apart = (char *)source->local.data - (char *)to->local.data;
    bool same = !apart && to->local.dtype == source->local.dtype && c->step->kind != TB_CAST;
    if (!same && apart < tb_local_bytes(to->local) && -apart < tb_local_bytes(source->local))
        tb_refuse(c, "overlap", "write to another buffer, or exactly over a source of one dtype",
                  "%s: %s and %s overlap in buffer %d, %" PRId64 " bytes apart", name, to->role,
                  source->role, to->hold->buffer, tb_max(apart, -apart));
}

/* Reusing mask bits for other elements can be right, so this only explains a wrong result. */
static void follow_mask(tb_checker *c, const operand *list, int count) {
    tb_hold *to = list[0].hold;
    for (const operand *source = list + 1; source < list + count; source++)
        if (source->hold->after_stale_mask.file)
            to->after_stale_mask = source->hold->after_stale_mask;
    const operand *mask = &list[count - 1];
    if (!mask->is_mask)
        return;
    int64_t element =
        c->core->tile.start + tb_offset_in(to, list[0].local) / tb_dtype_size(list[0].local.dtype);
    if (mask->hold->last_select.mask == mask->local.data &&
        mask->hold->last_select.element != element)
        to->after_stale_mask = c->site;
    mask->hold->last_select.mask = mask->local.data;
    mask->hold->last_select.element = element;
}

void tb_checked_vector_step(tb_checker *c, const tb_step *step) {
    operand list[4] = {0};
    int count = list_operands(step, list);
    for (operand *o = list; o < list + count; o++) {
        o->hold = tb_hold_of(c, o->local, o->role);
        check_alignment(c, o->hold, o->local, o->role);
    }
    check_types(c, step, list, count);
    for (const operand *source = list + 1; source < list + count; source++)
        check_source(c, list, source);
    for (const operand *source = list + !step->result; source < list + count; source++)
        tb_check_written(c, source->hold, source->local, source->role);
    if (!step->result) {
        follow_mask(c, list, count);
        tb_mark_written(c, list[0].hold, step->to);
    }
    tb_core_step(c->core, step);
}
