/* The cases that are worth trying: small sizes, and those at which some count changes. */
#include <assert.h>
#include <stdlib.h>

#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/search/state.h"

/* Every size up to `all`; those at and beside each power of two, and three times each, up to
 * `edges`; and then one past every fourth power up to `most`. */
typedef struct {
    int64_t all, edges, most;
} reach;

typedef struct {
    reach flat, only_letter, last_letter, other_letter;
    double most_elements, most_with_one_varied;
    /* With letters, about so many requests are shared among the cells, within these bounds. */
    int64_t requests, fewest_cells, most_cells;
} effort;

static const effort FOR_PLANS = {.flat = {EVERY_PLAN_SIZE, 0, 0},
                                 .only_letter = {EVERY_PLAN_SIZE, 1 << 17, INT64_C(1) << 32},
                                 .last_letter = {130, 1 << 17, INT64_C(1) << 32},
                                 .other_letter = {17, 1024, INT64_C(1) << 32},
                                 .most_elements = TB_MAX_ELEMENTS,
                                 .most_with_one_varied = TB_MAX_ELEMENTS,
                                 .requests = 250000,
                                 .fewest_cells = 300,
                                 .most_cells = INT64_MAX};

/* 130 is past one repeat of f16. */
static const effort FOR_KERNELS = {.flat = {130, 12288, 12288},
                                   .only_letter = {130, 512, 4096},
                                   .last_letter = {34, 512, 4096},
                                   .other_letter = {3, 32, 4096},
                                   .most_elements = 1 << 12,
                                   .most_with_one_varied = 1 << 14,
                                   .requests = 20000,
                                   .fewest_cells = 60,
                                   .most_cells = 1000};

typedef struct {
    int64_t values[1400];
    int count;
} size_list;

static void list_sizes(size_list *list, reach r) {
    for (list->count = 0; list->count < r.all; list->count++)
        list->values[list->count] = list->count + 1;
    for (int64_t power = 4; power <= r.most; power *= 2) {
        for (int64_t edge = power; edge < 2 * power && edge <= r.edges; edge += power / 2)
            for (int64_t size = edge - 1; size <= edge + 1; size++)
                if (size > list->values[list->count - 1])
                    list->values[list->count++] = size;
        if (power > r.edges && __builtin_ctzll(power) % 4 == 0)
            list->values[list->count++] = power + 1;
    }
}

static int by_sizes(const void *a, const void *b) {
    return compare_sizes(&((const size_cell *)a)->at, &((const size_cell *)b)->at);
}

/* A share of the cells is chosen, which has each size of each letter at least once. */
size_cell *list_cells(const letters *l, bool for_kernels, int64_t requests, size_t *count) {
    enum { MOST_LISTED = 1 << 16 };
    const effort *e = for_kernels ? &FOR_KERNELS : &FOR_PLANS;
    int64_t wanted = tb_min(e->fewest_cells + e->requests / tb_max(requests, 1), e->most_cells);
    int64_t all = 1;
    size_list lists[MOST_LISTED_LETTERS] = {0};
    int rank = l->count ? l->count : 1;
    for (int i = 0; i < rank; i++) {
        list_sizes(&lists[i], !l->count       ? e->flat
                              : rank == 1     ? e->only_letter
                              : i == rank - 1 ? e->last_letter
                                              : e->other_letter);
        all *= lists[i].count;
    }
    size_cell *cells = NULL;
    *count = 0;
    for (int64_t n = 0; n < all; n++) {
        size_cell cell = {.at.rank = rank};
        int64_t rest = n, varied = 0;
        for (int i = rank - 1; i >= 0; rest /= lists[i--].count) {
            assert(lists[i].count > 0);
            cell.at.sizes[i] = lists[i].values[rest % lists[i].count];
            varied += cell.at.sizes[i] != 2;
        }
        cell.chosen = varied <= 1 || (int64_t)(random_at(1, n) % all) < wanted;
        if (product_of(&cell.at) > (varied <= 1 ? e->most_with_one_varied : e->most_elements) ||
            (!cell.chosen && (int64_t)(random_at(2, n) % all) >= MOST_LISTED))
            continue;
        cells = grow(cells, *count, sizeof *cells);
        cells[(*count)++] = cell;
    }
    if (cells)
        qsort(cells, *count, sizeof *cells, by_sizes);
    return cells;
}

static search_case at_size(search_case c, int64_t size, int64_t passes_to) {
    c.at = (extents){1, {size}};
    c.passes_to = passes_to;
    return c;
}

static void add_around(size_list *list, int64_t size, int64_t distance) {
    for (int64_t near = size - distance; near <= size + distance; near += distance)
        if (near > EVERY_PLAN_SIZE)
            list->values[list->count++] = near;
}

static int by_value(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Where one core or all of them just fill a block, a burst or a tile, once or several times; and
 * the powers of two, among which counts of elements and of bytes outgrow 16 and 32 bits. */
static void try_boundaries(search *s, search_case c) {
    static const int multiples[] = {1, 2, 3, 16};
    enum { LARGEST_POWER = 36 };
    workload one = with_sizes(c.workload, &s->letters, &(extents){1, {1}}, NULL);
    tb_footprint footprint;
    if (!workload_footprint(&one, &footprint, &(tb_error){""}))
        return;
    const tb_tiling *tiling = &c.configuration->job.tiling;
    int64_t block = tb_block_elements(&footprint, tiling->target);
    int64_t tile = tiling->tile_bytes > 0
                       ? tiling->tile_bytes / footprint.widest
                       : tb_max_tile(&footprint, tiling->target, tiling->buffers);
    const int64_t units[] = {block, tb_burst_elements(&footprint, tiling->target), tile};
    size_list list = {.count = 0};
    for (size_t u = 0; u < COUNT_OF(units); u++) {
        for (size_t m = 0; m < COUNT_OF(multiples); m++) {
            int64_t one_core = multiples[m] * units[u], all_cores = one_core * tiling->cores;
            add_around(&list, one_core, 1);
            add_around(&list, all_cores, 1);
            add_around(&list, all_cores, block);
            add_around(&list, all_cores, block * tiling->cores);
        }
    }
    for (int power = 0; power <= LARGEST_POWER; power++) {
        add_around(&list, INT64_C(1) << power, 1);
        add_around(&list, (int64_t)tiling->cores << power, block);
    }
    qsort(list.values, list.count, sizeof *list.values, by_value);
    for (int i = 0; i < list.count && !s->hung; i++)
        if (!i || list.values[i] != list.values[i - 1])
            try_case(s, at_size(c, list.values[i], EVERY_PLAN_SIZE));
}

static void for_each_pair(search *s, void (*try_pair)(search *s, search_case c)) {
    const search_request *all = &s->request;
    for (const workload *w = all->workloads; w < all->workloads + all->workload_count; w++)
        for (size_t i = 0; i < all->configuration_count && is_in_hand(s, w); i++)
            try_pair(s, (search_case){.workload = w, .configuration = &all->configurations[i]});
}

void try_further_cases(search *s) {
    const search_request *all = &s->request;
    if (!all->runs_kernels) {
        for_each_pair(s, try_boundaries);
        return;
    }
    for (size_t i = 0; i < all->workload_count && !has_failed(s); i++) {
        const workload *w = &all->workloads[i];
        try_case(s, at_size((search_case){.workload = w},
                            UB_FILLING_BYTES / tb_dtype_size(w->dtype) + 1, FOR_KERNELS.flat.most));
    }
}
