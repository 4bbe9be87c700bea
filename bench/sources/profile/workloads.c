#include "bench/sources/profile/workloads.h"

#include <math.h>
#include <string.h>

#include "bench/axes/front.h"
#include "kernels/model/kind.h"

enum { STREAM_QUEUES = 4, STREAM_BYTES_PER_ELEMENT = 64, REPEAT_BYTES = 256 };

static bool take_tensor(const profiled_tensor *t, extents *shape, tb_dtype *dtype) {
    if (t->rank > TB_MAX_RANK || t->elements < 1 || !tb_dtype_find(t->dtype, dtype))
        return false;
    *shape = (extents){.rank = (int)tb_max(t->rank, 1), .sizes = {1}};
    memcpy(shape->sizes, t->sizes, t->rank * sizeof *t->sizes);
    return true;
}

static extents without_ones(const extents *shape) {
    extents rest = {0};
    for (int d = 0; d < shape->rank; d++)
        if (shape->sizes[d] > 1)
            rest.sizes[rest.rank++] = shape->sizes[d];
    return rest;
}

/* The axes that the output lacks become one. False unless they are neighbours. Where the shapes
 * allow several answers, the later axes are taken. */
static bool merge_reduced_axes(extents *in, const extents *out, int *dim) {
    extents from = without_ones(in), to = without_ones(out);
    int before = 0, gone = from.rank - to.rank;
    while (before < to.rank && from.sizes[before] == to.sizes[before])
        before++;
    if (gone < 1 || memcmp(from.sizes + before + gone, to.sizes + before,
                           (to.rank - before) * sizeof *to.sizes) != 0)
        return false;
    *in = (extents){.rank = to.rank + 1};
    for (int d = 0; d < from.rank; d++) {
        int64_t *size = &in->sizes[d < before ? d : tb_max(d - gone + 1, before)];
        *size = tb_max(*size, 1) * from.sizes[d];
    }
    *dim = before == to.rank ? -1 : before;
    return true;
}

/* transpose's attribute. Axes of one size are taken to keep their order; if then none moves, -1
 * swaps the last two. */
static int64_t order_between(const extents *in, const extents *out) {
    int64_t digits = 0;
    bool taken[TB_MAX_RANK + 1] = {0}, moves = false;
    for (int d = 0; d < out->rank; d++) {
        int axis = 0;
        while (axis < in->rank && (taken[axis] || in->sizes[axis] != out->sizes[d]))
            axis++;
        taken[axis] = true;
        moves |= axis != d;
        digits = 10 * digits + axis;
    }
    return moves && in->rank > 2 ? digits : -1;
}

/* A profile records no attributes, but the output's shape shows some. */
static bool infer_attributes(workload *w, unsigned traits, extents *first, const extents *out) {
    if (traits & REDUCES)
        return merge_reduced_axes(first, out, &w->dim);
    if (traits & PERMUTES)
        w->attrs[0] = tb_int(order_between(first, out));
    int d = 0;
    while (d < first->rank && first->sizes[d] == out->sizes[d])
        d++;
    if (tb_op_dim(w->op) >= 0 && d < out->rank - (w->op->inputs != 0))
        w->dim = d; /* along which swiglu halves, or stack joins */
    return true;
}

static bool gives_output(workload *w, int64_t elements, const tb_dtype *dtype,
                         tb_footprint *footprint) {
    tb_call call;
    tb_error why_not;
    if (!workload_call(w, &call, &why_not))
        return false;
    bool same = tb_elements(&call.out) == elements && call.out.dtype == *dtype;
    if (same)
        tb_call_footprint(&call, footprint);
    call_free(&call);
    return same;
}

bool group_workload(const kernel_group *g, pool *storage, workload *w, tb_footprint *footprint) {
    const tb_op *op = g->has_shapes && g->known && g->known->op ? tb_op_find(g->known->op) : NULL;
    if (!op)
        return false;
    int count = op->inputs ? op->inputs : g->inputs.count;
    int given = g->known->traits & WITH_SCALAR ? 1 : count;
    if (!given || g->inputs.count < given)
        return false;
    extents *shapes = pool_allocate(storage, count, sizeof *shapes), out;
    tb_dtype *dtypes = pool_allocate(storage, count + 1, sizeof *dtypes);
    const profiled_tensor *result = g->outputs.count ? g->outputs.items : g->inputs.items;
    const profiled_tensor scalar = {result->dtype, .sizes = result->sizes, .elements = 1};
    for (int i = 0; i < count; i++)
        if (!take_tensor(i < given ? &g->inputs.items[i] : &scalar, &shapes[i], &dtypes[i]))
            return false;
    *w = workload_of(op, dtypes[0], shapes[0]);
    if (!take_tensor(result, &out, &dtypes[count]) ||
        !infer_attributes(w, g->known->traits, &shapes[0], &out))
        return false;
    w->shape = shapes[0];
    w->shapes = (shape_list){count, shapes};
    w->dtypes = (dtype_list){count, dtypes};
    workload_simplify(w);
    if (gives_output(w, result->elements, &dtypes[count], footprint))
        return true;
    w->out_dtypes = (dtype_list){1, &dtypes[count]};
    return gives_output(w, result->elements, &dtypes[count], footprint);
}

static bool can_exist(const workload *w) {
    tb_call call;
    bool exists = workload_call(w, &call, &(tb_error){""});
    if (exists)
        call_free(&call);
    return exists;
}

bool group_workload_for(const tb_op *op, const kernel_group *g, pool *storage, workload *w) {
    int count = g->has_shapes ? g->inputs.count : 0;
    extents *shapes = pool_allocate(storage, count, sizeof *shapes);
    tb_dtype *dtypes = pool_allocate(storage, count, sizeof *dtypes);
    for (int i = 0; i < count; i++)
        if (!take_tensor(&g->inputs.items[i], &shapes[i], &dtypes[i]))
            return false;
    if (!count)
        return false;
    *w = workload_of(op, *dtypes, *shapes);
    w->shapes = (shape_list){count, shapes};
    w->dtypes = (dtype_list){count, dtypes};
    const char *name;
    for (int i = 0; (name = front_of(op)->attribute_name(op, i)); i++) {
        const attribute_values *stated = stated_values(op, name); /* a profile records none */
        if (stated &&
            !front_of(op)->set_attribute(w, name, *stated->values, storage, &(tb_error){""}))
            return false;
    }
    workload_simplify(w);
    return can_exist(w);
}

static void widen_to(tensor_list list, int64_t most_bytes, tb_footprint *f) {
    for (int i = 0; i < list.count; i++) {
        const profiled_tensor *t = &list.items[i];
        if (t->elements >= f->elements && profiled_bytes(t) <= most_bytes) {
            f->widest = (int)tb_max(t->elements > f->elements ? 1 : f->widest, t->bits / 8);
            f->elements = t->elements;
        }
    }
}

/* Deals out the bits that these bytes come to for each element, so that the queues lose none. */
static void add_slots(tb_footprint *f, tb_slot_kind kind, int64_t bytes, int queues) {
    int64_t bits = (8 * bytes + f->elements / 2) / f->elements;
    for (int i = 0; bytes && i < queues; i++)
        f->slots[f->slot_count++] = (tb_slot){kind, (int)tb_max((bits + i) / queues, 1), 0};
}

bool stream_footprint(const kernel_group *g, tb_footprint *f) {
    if (!g->known || !(g->read + g->written))
        return false;
    *f = (tb_footprint){.elements = 1,
                        .widest = 1,
                        .bytes_read = g->read,
                        .bytes_written = g->written,
                        .sources = 1,
                        .vector_steps = 1};
    widen_to(g->inputs, g->read, f);
    widen_to(g->outputs, g->written, f);
    f->narrowest = f->widest;
    /* A list of many tensors passes through the same few queues. */
    f->source_run = f->elements =
        tb_max(f->elements, (g->read + g->written) / STREAM_BYTES_PER_ELEMENT);
    add_slots(f, TB_SLOT_IN, g->read, (int)tb_min(tb_max(g->inputs.count, 1), STREAM_QUEUES));
    add_slots(f, TB_SLOT_OUT, g->written, 1);
    return true;
}

int measured_steps(const kernel_group *g, const tb_footprint *footprint, int cores, int mhz) {
    int64_t repeats = tb_ceil_div(footprint->elements * footprint->widest, REPEAT_BYTES);
    return (int)fmin(fmax(round(g->pipe_us[PIPE_VECTOR] * mhz * cores / (double)repeats), 1), 1e6);
}
