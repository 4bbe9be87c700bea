#include "bench/tune/chains.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "tiling/timing.h"

/* A kernel that moves under 1/SMALL of a chain's first one, as work on rows' sums does, may come in
 * between. */
enum { SMALL = 16, MOST_PASSED_OVER = 16 };

static int64_t traffic(const kernel_group *g) {
    return g->read + g->written;
}

/* Its elements stay in their places, or at least in their rows. */
static bool can_fuse(const kernel_group *g) {
    return g->kind == KIND_VECTOR && g->has_shapes && g->known &&
           !(g->known->traits & (PICKS | PERMUTES | FILLS));
}

static const profiled_tensor *find_like(tensor_list list, const profiled_tensor *like) {
    for (const profiled_tensor *t = list.items; t < list.items + list.count; t++)
        if (t->elements == like->elements && t->dtype == like->dtype) /* names are shared */
            return t;
    return NULL;
}

/* The latest of the first `end` kernels that wrote such a tensor, or that read one; or -1. */
static int last_with(const chain *c, int end, const profiled_tensor *t, bool wrote) {
    while (end-- && !find_like(wrote ? c->groups[end]->outputs : c->groups[end]->inputs, t))
        continue;
    return end;
}

/* Whether it reads what one of the last two kernels wrote. One number, such as a scale, links only
 * kernels that work on single numbers. */
static bool reads_from(const chain *c, const kernel_group *g) {
    for (const profiled_tensor *t = g->inputs.items; t < g->inputs.items + g->inputs.count; t++)
        if (last_with(c, c->length, t, true) >= tb_max(c->length - 2, 0) &&
            (t->elements > 1 || traffic(g) <= SMALL * profiled_bytes(t)))
            return true;
    return false;
}

/* Kernels that come round again are a loop over other tensors of the same size. */
static bool starts_again(const chain *c, const profile_row *row, const profile_row *end) {
    const kernel_group *next = row + 1 < end ? row[1].group : NULL;
    for (int i = 0; i < c->length; i++)
        if (c->groups[i] == row->group && (!i || (i + 1 < c->length && c->groups[i + 1] == next)))
            return true;
    return false;
}

/* Takes the longest chain from this row on, and returns the row after it. */
static const profile_row *follow(const profile_row *row, const profile_row *end, chain *c) {
    *c = (chain){.groups = {row->group}, .length = 1, .calls = 1, .total_us = row->us};
    const profile_row *after = row + 1;
    if (!can_fuse(row->group))
        return after;
    for (const profile_row *next = after; next < end && next < after + MOST_PASSED_OVER &&
                                          next->file == row->file && c->length < LONGEST_CHAIN;
         next++) {
        const kernel_group *g = next->group;
        if (can_fuse(g) && reads_from(c, g) && !starts_again(c, next, end)) {
            c->groups[c->length++] = g;
            c->total_us += next->us;
            after = next + 1;
        } else if (g->kind != KIND_VECTOR || SMALL * traffic(g) > traffic(row->group)) {
            break;
        }
    }
    return after;
}

/* An output that a later kernel reads is neither written nor read. Of a kernel's inputs of one
 * size, only the first is taken to be a tensor that the chain has already. */
static int64_t saved_bytes(const chain *c) {
    int64_t saved = 0;
    for (int i = 0; i < c->length; i++) {
        tensor_list inputs = c->groups[i]->inputs, outputs = c->groups[i]->outputs;
        for (const profiled_tensor *t = inputs.items; t < inputs.items + inputs.count; t++)
            if (find_like(inputs, t) == t &&
                (last_with(c, i, t, true) >= 0 ||
                 (t == inputs.items && last_with(c, i, t, false) >= 0)))
                saved += profiled_bytes(t);
        for (const profiled_tensor *t = outputs.items; t < outputs.items + outputs.count; t++) {
            bool is_read = false;
            for (int later = i + 1; later < c->length; later++)
                is_read |=
                    find_like(c->groups[later]->inputs, t) && last_with(c, later, t, true) == i;
            saved += is_read && find_like(outputs, t) == t ? profiled_bytes(t) : 0;
        }
    }
    return saved;
}

/* Fusion saves launches, and bytes at the rate of the memory or of the chain itself. It leaves the
 * vector work. What else is slow in a kernel stays slow. */
static void estimate_gain(chain *c, const tb_target *chip) {
    double vector_us = 0, us = c->total_us / (double)c->calls, launch_us = chip->timing->launch_us;
    for (int i = 0; i < c->length; i++) {
        c->bytes += traffic(c->groups[i]);
        vector_us += c->groups[i]->pipe_us[PIPE_VECTOR];
    }
    c->kept_bytes = tb_max(c->bytes - saved_bytes(c), 0);
    double bytes_per_us = fmax(1000 * chip->timing->sustained_gbps, (double)c->bytes / us);
    double saved_us =
        (double)(c->bytes - c->kept_bytes) / bytes_per_us + (c->length - 1) * launch_us;
    c->gain_us = fmax(fmin(saved_us, us - vector_us - launch_us), 0) * (double)c->calls;
}

static int by_kernels(const void *a, const void *b) {
    const chain *x = a, *y = b;
    for (int i = 0; i < x->length && i < y->length; i++)
        if (x->groups[i] != y->groups[i])
            return x->groups[i]->rank - y->groups[i]->rank;
    return x->length - y->length;
}

static int largest_gain_first(const void *a, const void *b) {
    const chain *x = a, *y = b;
    return x->gain_us != y->gain_us ? (x->gain_us < y->gain_us ? 1 : -1) : by_kernels(a, b);
}

chain_list find_chains(const profile *p, const tb_target *chip) {
    chain **distinct = NULL, found;
    size_t count = 0;
    void *tree = NULL;
    for (const profile_row *row = p->rows, *end = row + p->row_count; row < end;) {
        row = follow(row, end, &found);
        chain **known = found.length > 1 ? tfind(&found, &tree, by_kernels) : NULL;
        if (known) {
            (*known)->calls++;
            (*known)->total_us += found.total_us;
        } else if (found.length > 1) {
            distinct = grow(distinct, count, sizeof(chain *));
            *(distinct[count] = allocate(1, sizeof found)) = found;
            or_die(tsearch(distinct[count++], &tree, by_kernels));
        }
    }
    chain_list list = {allocate(count, sizeof *list.items)};
    for (size_t i = 0; i < count; i++) {
        estimate_gain(distinct[i], chip);
        if (distinct[i]->gain_us > 0)
            list.items[list.count++] = *distinct[i];
    }
    tdestroy(tree, free);
    free(distinct);
    qsort(list.items, list.count, sizeof *list.items, largest_gain_first);
    return list;
}
