/* Proves a product of plans by proving plans of one dimension. The distinct shares of the first
 * factor must cover it, and the cores that have the same one must cover the other factors. */
#include <stddef.h>

#include "tiling/checker.h"

/* Some cores' shares of one factor, as a plan of their own. */
typedef struct {
    tb_plan plan;
    tb_share shares[TB_MAX_CORES];
    int cores[TB_MAX_CORES];
} selection;

typedef struct {
    const tb_footprint *footprint;
    const tb_target *target;
    tb_findings *findings;
    const tb_plan *plan;
    const tb_factor *end; /* of the factors */
} product;

static int64_t length_of(const product *p, const tb_factor *factor, int core) {
    return factor->length_for ? factor->length_for(p->plan, core) : factor->length;
}

static bool has_all_after(const product *p, const tb_factor *factor, int core) {
    while (++factor < p->end)
        if (tb_plan_side(p->plan, factor->side)[core].length < length_of(p, factor, core))
            return false;
    return true;
}

/* A core that has all of the later factors is a group of its own, so that its twin is an overlap in
 * this one. */
static void select_groups(const product *p, const tb_factor *factor, const int *cores, int count,
                          selection *groups) {
    const tb_share *shares = tb_plan_side(p->plan, factor->side);
    groups->plan = (tb_plan){.shares = groups->shares};
    for (const int *core = cores; core < cores + count; core++) {
        int twin = has_all_after(p, factor, *core) ? 0 : groups->plan.cores;
        while (twin && !(tb_same_share(&groups->shares[twin - 1], &shares[*core]) &&
                         !has_all_after(p, factor, groups->cores[twin - 1])))
            twin--;
        if (!twin) {
            groups->cores[groups->plan.cores] = *core;
            groups->shares[groups->plan.cores++] = shares[*core];
        }
    }
}

/* Whether a core has the same whole of the later factors as one that was proved. */
static bool repeats_proof(const product *p, const tb_factor *factor, int core, int proved) {
    while (++factor < p->end) {
        const tb_share *shares = tb_plan_side(p->plan, factor->side);
        int64_t length = length_of(p, factor, core);
        if (shares[core].length != length || length != length_of(p, factor, proved) ||
            !tb_same_share(&shares[core], &shares[proved]))
            return false;
    }
    return true;
}

static bool check_factor(const product *p, const tb_factor *factor, const int *cores, int count) {
    const tb_share *shares = tb_plan_side(p->plan, factor->side);
    selection groups;
    select_groups(p, factor, cores, count, &groups);
    tb_dimension d = {p->footprint,
                      p->target,
                      p->findings,
                      &groups.plan,
                      groups.cores,
                      factor->unit,
                      count ? length_of(p, factor, *cores) : factor->length};
    bool covered = tb_check_coverage(&d), rest_sound = true;
    for (int i = 0; factor + 1 < p->end && rest_sound && i < groups.plan.cores; i++) {
        if (i && repeats_proof(p, factor, groups.cores[i], groups.cores[i - 1]))
            continue;
        int members[TB_MAX_CORES], found = 1, leader = members[0] = groups.cores[i];
        for (int j = has_all_after(p, factor, leader) ? count : 0; j < count; j++)
            if (cores[j] > leader && tb_same_share(&shares[leader], &shares[cores[j]]))
                members[found++] = cores[j];
        rest_sound = check_factor(p, factor + 1, members, found);
    }
    return (!factor->rule || factor->rule(&d)) && covered && rest_sound;
}

bool tb_check_product(const tb_footprint *footprint, const tb_target *target, const tb_plan *plan,
                      const tb_factor *factors, tb_findings *findings) {
    product p = {footprint, target, findings, plan, factors + tb_plan_rank(plan)};
    for (const tb_factor *factor = factors; factor < p.end; factor++) {
        const tb_plan side = {.cores = plan->cores, .shares = tb_plan_side(plan, factor->side)};
        if (!tb_check_numbers(&(tb_dimension){footprint, target, findings, &side, NULL,
                                              factor->unit, factor->length}))
            return false;
    }
    int busy[TB_MAX_CORES], count = 0;
    for (int core = 0; core < plan->cores; core++)
        if (!tb_is_idle(plan, core))
            busy[count++] = core;
    check_factor(&p, factors, busy, count);
    return true;
}
