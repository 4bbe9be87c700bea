#include "bench/trial/plan_search.h"

#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/trial/open_shapes.h"

enum {
    LARGEST_POWER = 36,
    MAX_BOUNDARIES = 512,
    RESCAN_SIZES = 1 << 18, /* below a failure at a boundary, every size up to this is tried too */
};

typedef struct {
    search_result result;
    trial *trial;
    bool hung;
    /* Of the workload in hand, by size. `elements` is 0 where it cannot exist. */
    tb_footprint small[SEARCH_SMALL_SIZES + 1];
} search;

static workload at_size(workload w, int64_t size) {
    w.shape = (extents){1, {size}};
    return w;
}

static bool footprint_at(const workload *w, int64_t size, tb_footprint *footprint) {
    workload sized = at_size(*w, size);
    tb_error ignored;
    return workload_footprint(&sized, footprint, &ignored);
}

/* Whether a failure at this size would be the smallest so far. */
static bool worth_trying(const search *s, int64_t size) {
    return !s->hung && (!s->result.failing_size || size < s->result.failing_size);
}

static bool fails(search *s, const workload *w, const configuration *c, int64_t size,
                  const tb_footprint *footprint) {
    search_result *r = &s->result;
    trial_verdict verdict = trial_plan_for(s->trial, footprint, &c->job.tiling);
    if (verdict != TRIAL_INFEASIBLE)
        r->plans++;
    else if (!r->infeasible++)
        r->why_not = s->trial->why_not;
    if (verdict != TRIAL_FAULTY)
        return false;
    r->failing_size = size;
    r->workload = at_size(*w, size);
    r->configuration = c;
    s->hung = !strcmp(s->trial->faults->name, "hang");
    r->fault = s->trial->faults[0];
    return true;
}

static bool fails_at(search *s, const workload *w, const configuration *c, int64_t size) {
    tb_footprint footprint;
    return footprint_at(w, size, &footprint) && fails(s, w, c, size, &footprint);
}

typedef struct {
    int64_t sizes[MAX_BOUNDARIES];
    int count;
} boundaries;

static void add_around(boundaries *b, int64_t size, int64_t distance) {
    for (int64_t near = size - distance; near <= size + distance; near += distance)
        if (near > SEARCH_SMALL_SIZES)
            b->sizes[b->count++] = near;
}

static int by_size(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Where one core or all of them just fill a block, a burst or a tile, once or several times; and
 * the powers of two, among which counts of elements and of bytes outgrow 16 and 32 bits. */
static void list_boundaries(const tb_footprint *footprint, const tb_tiling *tiling, boundaries *b) {
    static const int multiples[] = {1, 2, 3, 16};
    int64_t block = tb_block_elements(footprint, tiling->target);
    int64_t tile = tiling->tile_bytes > 0 ? tiling->tile_bytes / footprint->widest
                                          : tb_max_tile(footprint, tiling->target, tiling->buffers);
    const int64_t units[] = {block, tb_burst_elements(footprint, tiling->target), tile};
    b->count = 0;
    for (size_t u = 0; u < COUNT_OF(units); u++) {
        for (size_t m = 0; m < COUNT_OF(multiples); m++) {
            int64_t one_core = multiples[m] * units[u], all_cores = one_core * tiling->cores;
            add_around(b, one_core, 1);
            add_around(b, all_cores, 1);
            add_around(b, all_cores, block);
            add_around(b, all_cores, block * tiling->cores);
        }
    }
    for (int power = 0; power <= LARGEST_POWER; power++) {
        add_around(b, INT64_C(1) << power, 1);
        add_around(b, (int64_t)tiling->cores << power, block);
    }
    qsort(b->sizes, b->count, sizeof *b->sizes, by_size);
}

static void search_configuration(search *s, const workload *w, const configuration *c) {
    for (int size = 1; size <= SEARCH_SMALL_SIZES && worth_trying(s, size); size++)
        if (s->small[size].elements)
            fails(s, w, c, size, &s->small[size]);
    if (!s->small[1].elements || !worth_trying(s, SEARCH_SMALL_SIZES + 1))
        return;
    boundaries b;
    list_boundaries(&s->small[1], &c->job.tiling, &b);
    for (int i = 0; i < b.count && worth_trying(s, b.sizes[i]); i++)
        if (!i || b.sizes[i] != b.sizes[i - 1])
            fails_at(s, w, c, b.sizes[i]);
}

/* A failure at a boundary may have begun anywhere below it. Past the sizes that there is time for,
 * bisection finds one that fails next to one that does not. */
static void shrink(search *s) {
    const workload w = s->result.workload;
    const configuration *c = s->result.configuration;
    int64_t passes = SEARCH_SMALL_SIZES;
    while (passes < RESCAN_SIZES && worth_trying(s, passes + 1) && !fails_at(s, &w, c, passes + 1))
        passes++;
    while (worth_trying(s, passes + 1)) {
        int64_t middle = passes + (s->result.failing_size - passes) / 2;
        if (!fails_at(s, &w, c, middle))
            passes = middle;
    }
}

search_result search_policy(const axes *a, const tb_policy *policy) {
    search *s = allocate(1, sizeof *s);
    workload any = at_size(*a->workloads, 1);
    any.shapes.count = 0;
    s->trial = trial_open(&any, USUAL_CRITERIA);
    for (const workload *w = a->workloads; w < a->workloads + a->workload_count; w++) {
        if (is_open(w))
            continue;
        for (int size = 1; size <= SEARCH_SMALL_SIZES; size++)
            if (!footprint_at(w, size, &s->small[size]))
                s->small[size].elements = 0;
        for (size_t i = 0; i < a->configuration_count; i++)
            if (a->configurations[i].job.tiling.policy == policy)
                search_configuration(s, w, &a->configurations[i]);
    }
    if (s->result.failing_size)
        shrink(s);
    search_result result = s->result;
    trial_close(s->trial);
    free(s);
    return result;
}
