/* Both kinds of overlap come down to one question: can a sum of strides, each taken a bounded
 * number of times, land in a given range? A search from the largest stride down answers it in a
 * few steps for views that were sliced from one array. */
#include "kernels/tensor/overlap.h"

#include <stdlib.h>

enum { MAX_TERMS = 2 * TB_MAX_RANK, PAIR_EFFORT = 256, SELF_EFFORT = 1 << 16 };

typedef enum { MISSES, LANDS, UNDECIDED } outcome;

/* `step`, taken 0 to `most` times. */
typedef struct {
    int64_t step, most;
    int64_t reach, unit; /* from this term on: the largest sum, and the steps' common divisor */
} term;

/* By falling step. */
typedef struct {
    term terms[MAX_TERMS + 1];
    int count, effort;
} sum;

static void add_term(sum *s, int64_t step, int64_t most) {
    if (!step || !most)
        return;
    int at = 0;
    while (at < s->count && s->terms[at].step > step)
        at++;
    if (at < s->count && s->terms[at].step == step) {
        s->terms[at].most += most;
        return;
    }
    for (int i = s->count++; i > at; i--)
        s->terms[i] = s->terms[i - 1];
    s->terms[at] = (term){.step = step, .most = most};
}

static int64_t gcd(int64_t a, int64_t b) {
    return b ? gcd(b, a % b) : a;
}

static outcome search(sum *s, int at, int64_t low, int64_t high) {
    const term *t = &s->terms[at];
    if (high < 0 || low > t->reach)
        return MISSES;
    if (low <= 0)
        return LANDS;
    if (tb_round_down(high, t->unit) < low)
        return MISSES;
    int64_t fewest = tb_max(tb_ceil_div(low - t[1].reach, t->step), 0);
    for (int64_t times = tb_min(t->most, high / t->step); times >= fewest; times--) {
        if (--s->effort < 0)
            return UNDECIDED;
        outcome rest = search(s, at + 1, low - times * t->step, high - times * t->step);
        if (rest != MISSES)
            return rest;
    }
    return MISSES;
}

static outcome lands_between(sum *s, int64_t low, int64_t high) {
    s->terms[s->count] = (term){0};
    for (int i = s->count - 1; i >= 0; i--) {
        term *t = &s->terms[i];
        t->reach = t->step * t->most + t[1].reach;
        t->unit = gcd(t->step, t[1].unit);
    }
    return search(s, 0, low, high);
}

/* The addresses of a view's lowest byte and its highest. */
typedef struct {
    uintptr_t low, high;
} extent;

static inline extent extent_of(const tb_tensor *view) {
    int64_t size = tb_dtype_size(view->dtype), below = 0, above = 0;
    for (int d = 0; d < view->rank; d++) {
        int64_t reach = view->strides[d] * (view->shape[d] - 1);
        below += tb_min(reach, 0);
        above += tb_max(reach, 0);
    }
    uintptr_t origin = (uintptr_t)view->data;
    return (extent){origin + below * size, origin + above * size + size - 1};
}

static void add_view(sum *s, const tb_tensor *view) {
    for (int d = 0; d < view->rank; d++)
        add_term(s, llabs(view->strides[d]) * tb_dtype_size(view->dtype), view->shape[d] - 1);
}

bool tb_may_overlap(const tb_tensor *a, const tb_tensor *b) {
    extent of_a = extent_of(a), of_b = extent_of(b);
    if (of_a.high < of_b.low || of_b.high < of_a.low)
        return false;
    /* Walk up from a's lowest byte and down from b's highest: do the two walks meet? */
    sum walks = {.effort = PAIR_EFFORT};
    add_view(&walks, a);
    add_view(&walks, b);
    int64_t distance = (int64_t)(of_b.high - of_a.low);
    int64_t within_elements = tb_dtype_size(a->dtype) - 1 + tb_dtype_size(b->dtype) - 1;
    return lands_between(&walks, distance - within_elements, distance) != MISSES;
}

/* Whether a move along dimension `lead` can be undone along those with smaller strides. */
static bool can_return(const tb_tensor *view, int lead) {
    int64_t step = llabs(view->strides[lead]), reach = 0;
    sum moves;
    moves.count = 0;
    moves.effort = SELF_EFFORT;
    for (int d = 0; d < view->rank; d++) {
        int64_t other = llabs(view->strides[d]), most = view->shape[d] - 1;
        if (d != lead && other <= step) {
            add_term(&moves, other, 2 * most); /* from -most to most */
            reach += other * most;
        }
    }
    if (reach < step)
        return false;
    add_term(&moves, step, view->shape[lead] - 2); /* from 1 to shape - 1 */
    return lands_between(&moves, reach - step, reach - step) == LANDS;
}

bool tb_overlaps_itself(const tb_tensor *view) {
    for (int d = 0; d < view->rank; d++)
        if (view->shape[d] > 1 && can_return(view, d))
            return true;
    return false;
}

bool tb_same_view(const tb_tensor *input, const tb_tensor *out) {
    if (input->data != out->data || input->dtype != out->dtype)
        return false;
    for (int d = out->rank - 1, i = input->rank - 1; d >= 0; d--, i--) {
        int64_t stride = i >= 0 && input->shape[i] > 1 ? input->strides[i] : 0;
        if (out->shape[d] > 1 && stride != out->strides[d])
            return false;
    }
    return true;
}
