/* What a case will cost, going by the nearest one that has run. An operator's work may grow with
 * the product of its sizes, or with a square, so large cases are reached in steps. */
#include "bench/base/memory.h"
#include "bench/search/steered.h"

/* No case should take more than a share of the budget, however small that is. */
enum { LEAST_ALLOWED = 250000, SHARE_OF_BUDGET = 12, TIMES_FOR_NEW_CODE = 3, STEP = 6 };
enum { MOST_STEPS = 3, SURE_GROWTH = 32 };

void note_cost(steering *s, const steered_case *c, int64_t work) {
    if (c->probe || !product_of(&c->at))
        return;
    s->costs = grow(s->costs, s->cost_count, sizeof *s->costs);
    s->costs[s->cost_count++] = (known_cost){c->form, c->at, work};
}

/* Dtypes and attributes make little difference. */
static bool have_same_shapes(const form *a, const form *b) {
    return a->level == b->level && !memcmp(&a->letters, &b->letters, sizeof a->letters);
}

static double distance(const extents *a, const extents *b) {
    double apart = 1;
    for (int i = 0; i < a->rank; i++)
        apart *=
            (double)tb_max(a->sizes[i], b->sizes[i]) / (double)tb_min(a->sizes[i], b->sizes[i]);
    return apart;
}

/* NULL if there is none. `least` is what any run of these shapes costs. */
static const known_cost *nearest(const steering *s, const steered_case *c, int64_t *least) {
    const known_cost *best = NULL;
    for (const known_cost *k = s->costs; k < s->costs + s->cost_count; k++) {
        if (!have_same_shapes(k->form, c->form))
            continue;
        *least = best ? tb_min(*least, k->work) : k->work;
        if (!best || distance(&k->at, &c->at) < distance(&best->at, &c->at))
            best = k;
    }
    return best;
}

/* Halves the letter that has grown most, until the case is so many times as large as the other. */
static extents step_towards(extents at, const extents *from, double growth) {
    while (product_of(&at) > growth * product_of(from)) {
        int most = 0;
        for (int i = 0; i < at.rank; i++)
            if ((double)at.sizes[i] / (double)from->sizes[i] >
                (double)at.sizes[most] / (double)from->sizes[most])
                most = i;
        at.sizes[most] = (at.sizes[most] + 1) / 2;
    }
    return at;
}

cost_kind fit_to_budget(const steering *s, steered_case *c) {
    if (c->probe || !c->at.rank || !product_of(&c->at))
        return COST_KNOWN;
    int64_t least = 0;
    const known_cost *known = nearest(s, c, &least);
    if (!known)
        return COST_UNSURE;
    double growth = product_of(&c->at) / product_of(&known->at);
    double expected = (double)least + (double)(known->work - least) * growth;
    double allowed = (double)tb_max(s->budget / SHARE_OF_BUDGET, LEAST_ALLOWED) *
                     (c->has_new_code ? TIMES_FOR_NEW_CODE : 1);
    c->expected_work = (int64_t)fmin(expected, allowed);
    if (expected <= allowed)
        return growth > SURE_GROWTH ? COST_UNSURE : COST_KNOWN;
    if (STEP * (double)known->work > allowed || c->steps == MOST_STEPS) {
        c->probe = c->has_new_code ? PROBE_BRIEF : PROBE_TILING;
        return COST_KNOWN;
    }
    c->at = step_towards(c->at, &known->at, 1 + growth * allowed / expected / 2);
    return COST_OF_A_STEP;
}
