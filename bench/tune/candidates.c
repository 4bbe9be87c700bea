#include "bench/tune/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "tiling/policies.h"

static size_t add(candidate_set *c, const configuration *added) {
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
            t->tile_bytes == TB_TILE_AUTO && !t->block.m && !c->configurations[i].set)
            return i;
    }
    wanted.set = NULL;
    wanted.job.tiling.policy = policy;
    wanted.job.tiling.tile_bytes = TB_TILE_AUTO;
    wanted.job.tiling.block = (tb_mnk){0};
    return add(c, &wanted);
}

size_t group_candidates(const configuration *configurations, size_t count, candidate_set **sets) {
    candidate_set *all = NULL;
    size_t found = 0;
    for (const configuration *c = configurations; c < configurations + count; c++) {
        size_t i = 0;
        while (i < found && !compete(all[i].configurations, c))
            i++;
        if (i == found) {
            all = grow(all, found, sizeof *all);
            all[found++] = (candidate_set){0};
        }
        all[i].candidates = add(&all[i], c) + 1;
    }
    for (size_t i = 0; i < found; i++) {
        const tb_policy *first = all[i].configurations->job.tiling.policy;
        bool is_own = !strcmp(first->name, OWN_POLICY);
        const char *baseline_names[] = {all[i].configurations->for_matmul ? "rows" : "even",
                                        "auto"};
        for (int b = 0; b < BASELINES; b++)
            all[i].baselines[b] =
                is_own && b
                    ? all[i].baselines[0]
                    : baseline_of(&all[i], is_own ? first : tb_policy_find(baseline_names[b]));
    }
    *sets = all;
    return found;
}

void candidate_sets_free(candidate_set *sets, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(sets[i].configurations);
    free(sets);
}
