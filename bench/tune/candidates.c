#include "bench/tune/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "tiling/policies.h"

size_t add_candidate(candidate_set *c, const configuration *added) {
    c->configurations = grow(c->configurations, c->count, sizeof *added);
    c->configurations[c->count] = *added;
    return c->count++;
}

static bool compete(const configuration *a, const configuration *b) {
    return a->cache == b->cache && !order_of_use(a, b) &&
           !strcmp(a->job.tiling.target->name, b->job.tiling.target->name);
}

/* The other axes take their first values. Expansion puts those first for every number of cores,
 * policy and tile, so the first match is the one. */
static size_t baseline_of(candidate_set *c, const tb_policy *policy) {
    configuration wanted = c->configurations[0];
    for (size_t i = 0; i < c->candidates; i++)
        if (c->configurations[i].job.tiling.cores > wanted.job.tiling.cores)
            wanted = c->configurations[i];
    for (size_t i = 0; i < c->candidates; i++) {
        const tb_tiling *t = &c->configurations[i].job.tiling;
        if (t->cores == wanted.job.tiling.cores && t->policy == policy &&
            t->tile_bytes == TB_TILE_AUTO && !t->block.m && !c->configurations[i].set &&
            !c->configurations[i].fields)
            return i;
    }
    wanted.set = wanted.fields = NULL;
    wanted.job.tiling.policy = policy;
    wanted.job.tiling.tile_bytes = TB_TILE_AUTO;
    wanted.job.tiling.block = (tb_mnk){0};
    return add_candidate(c, &wanted);
}

static void add_baselines(candidate_set *c, const axes *a, bool estimates) {
    const tb_policy *first = c->configurations->job.tiling.policy;
    if (strcmp(first->name, OWN_POLICY) != 0 || !c->configurations->for_op) {
        const char *names[] = {c->configurations->for_matmul ? "rows" : "even", "auto"};
        for (int b = 0; b < BASELINES; b++)
            c->baselines[b] = baseline_of(c, tb_policy_find(names[b]));
    } else if ((c->is_own = estimates)) {
        const workload *w = a->workloads;
        while (!is_set_for(c, w))
            w++;
        complete_own_set(c, a, w->op);
    } else {
        c->baselines[0] = c->baselines[1] = baseline_of(c, first);
    }
}

size_t group_candidates(const axes *a, bool estimates, candidate_set **sets) {
    candidate_set *all = NULL;
    size_t found = 0;
    for (const configuration *c = a->configurations; c < a->configurations + a->configuration_count;
         c++) {
        size_t i = 0;
        while (i < found && !compete(all[i].configurations, c))
            i++;
        if (i == found) {
            all = grow(all, found, sizeof *all);
            all[found++] = (candidate_set){0};
        }
        all[i].candidates = add_candidate(&all[i], c) + 1;
    }
    for (size_t i = 0; i < found; i++)
        add_baselines(&all[i], a, estimates);
    *sets = all;
    return found;
}

void candidate_sets_free(candidate_set *sets, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(sets[i].configurations);
        words_free(&sets[i].turned);
        pool_free(&sets[i].storage);
    }
    free(sets);
}
