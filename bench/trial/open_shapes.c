#include "bench/trial/open_shapes.h"

#include <assert.h>
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/random.h"
#include "bench/trial/size_rule.h"

static int index_of(const letters *l, int64_t size) {
    int i = 0;
    while (i < l->count && l->names[i] != -size)
        i++;
    return i;
}

static void add_letters(letters *l, const extents *shape) {
    for (int d = 0; d < shape->rank; d++) {
        if (shape->sizes[d] >= 0 || index_of(l, shape->sizes[d]) < l->count)
            continue;
        if (l->count == MAX_LETTERS)
            die("--shape has more than %d letters", MAX_LETTERS);
        l->names[l->count++] = (char)-shape->sizes[d];
    }
}

letters letters_of(const workload *first, const workload *end) {
    letters l = {0};
    for (const workload *w = first; w < end; w++) {
        add_letters(&l, &w->shape);
        for (int i = 0; i < w->shapes.count; i++)
            add_letters(&l, &w->shapes.each[i]);
    }
    return l;
}

void open_row_shapes(axes *a) {
    for (workload *w = a->workloads; w < a->workloads + a->workload_count; w++)
        if (w->op->rows)
            w->shape = (extents){2, {-'M', -'N'}};
}

static void fill_in(extents *shape, const letters *l, const sizes *s) {
    for (int d = 0; d < shape->rank; d++)
        if (shape->sizes[d] < 0)
            shape->sizes[d] = s->of[index_of(l, shape->sizes[d])];
}

workload with_sizes(const workload *w, const letters *l, const sizes *s, pool *storage) {
    workload sized = *w;
    fill_in(&sized.shape, l, s);
    if (w->shapes.count) {
        extents *each = pool_copy(storage, w->shapes.each, w->shapes.count, sizeof *each);
        for (int i = 0; i < w->shapes.count; i++)
            fill_in(&each[i], l, s);
        sized.shapes.each = each;
        workload_simplify(&sized);
    }
    return sized;
}

typedef struct {
    int64_t values[1400];
    int count;
} size_list;

/* Every small size, and then those at and beside the powers of two and three times those. */
static void list_sizes(size_list *list, int64_t small, int64_t beside_up_to, int64_t most) {
    list->count = 0;
    for (int64_t size = 1; size <= small; size++)
        list->values[list->count++] = size;
    for (int64_t power = 2; 2 * power <= most + 1; power *= 2) {
        for (int64_t edge = 2 * power; edge <= 3 * power && edge <= beside_up_to; edge += power)
            for (int64_t size = edge - 1; size <= edge + 1; size++)
                if (size > list->values[list->count - 1])
                    list->values[list->count++] = size;
        if (2 * power > beside_up_to && __builtin_ctzll(power) % 4 == 3)
            list->values[list->count++] = 2 * power + 1;
    }
}

static void list_letter(const size_search *s, int letter, size_list *list) {
    bool last = letter == s->letters.count - 1, alone = s->letters.count == 1;
    if (s->runs_kernels)
        list_sizes(list, last ? (alone ? 130 : 34) : 3, last ? 512 : 32, 4096);
    else
        list_sizes(list, last ? (alone ? 1024 : 130) : 17, last ? 1 << 17 : 1024, INT64_C(1) << 32);
}

static double product_of(const sizes *s) {
    double product = 1;
    for (int i = 0; i < MAX_LETTERS && s->of[i]; i++)
        product *= (double)s->of[i];
    return product;
}

static int by_product(const void *a, const void *b) {
    const sizes *x = &((const size_cell *)a)->sizes, *y = &((const size_cell *)b)->sizes;
    double p = product_of(x), q = product_of(y);
    for (int i = 0; p == q && i < MAX_LETTERS; i++)
        p = (double)x->of[i], q = (double)y->of[i];
    return (p > q) - (p < q);
}

/* All combinations of the letters' sizes that are not too large, from the smallest up. A share of
 * them is marked to be tried, which has each size of each letter at least once. */
static size_cell *list_cells(const size_search *s, size_t *count) {
    enum { MOST_CELLS = 1 << 16, KERNEL_ELEMENTS = 1 << 12 };
    size_list lists[MAX_LETTERS] = {0};
    int64_t all = 1;
    const int letter_count = s->letters.count;
    assert(letter_count > 0);
    for (int i = 0; i < letter_count; i++) {
        list_letter(s, i, &lists[i]);
        all *= lists[i].count;
    }
    size_cell *cells = NULL;
    *count = 0;
    for (int64_t n = 0; n < all; n++) {
        size_cell cell = {0};
        int64_t rest = n, others = 0;
        for (int i = letter_count - 1; i >= 0; rest /= lists[i--].count) {
            cell.sizes.of[i] = lists[i].values[rest % lists[i].count];
            others += cell.sizes.of[i] != 2;
        }
        cell.chosen = others <= 1 || (int64_t)(random_at(1, n) % all) < s->most_shapes;
        double most = !s->runs_kernels ? TB_MAX_ELEMENTS
                      : others <= 1    ? 4 * KERNEL_ELEMENTS
                                       : KERNEL_ELEMENTS;
        if (product_of(&cell.sizes) > most ||
            (!cell.chosen && (int64_t)(random_at(2, n) % all) >= MOST_CELLS))
            continue;
        cells = grow(cells, *count, sizeof *cells);
        cells[(*count)++] = cell;
    }
    if (cells)
        qsort(cells, *count, sizeof *cells, by_product);
    return cells;
}

static bool fails_again(size_search *s, const sizes *at) {
    return s->judge(s, at, true, true) >= SIZES_FAULTY;
}

/* Looks through the smaller cells that were passed over, and then between the listed sizes. */
static void shrink(size_search *s, const size_cell *cells, const size_cell *failing) {
    enum { SCANNED = 64 };
    const size_cell *cell = cells;
    while (cell < failing && (cell->chosen || !fails_again(s, &cell->sizes)))
        cell++;
    sizes smallest = cell->sizes;
    for (int i = 0; i < s->letters.count; i++) {
        for (int64_t passes = 0, gap; (gap = smallest.of[i] - passes) > 1;) {
            sizes tried = smallest;
            tried.of[i] = passes + (gap > SCANNED ? gap / 2 : 1);
            if (fails_again(s, &tried))
                smallest = tried;
            else
                passes = tried.of[i];
        }
    }
}

void search_sizes(size_search *s) {
    size_t count;
    size_cell *cells = list_cells(s, &count), *failing = NULL;
    bool fatal = false;
    for (size_cell *cell = cells; cell < cells + count && !fatal; cell++) {
        if (!cell->chosen)
            continue;
        cell->verdict = s->judge(s, &cell->sizes, !failing, false);
        fatal = cell->verdict == SIZES_FATAL;
        if (!failing && cell->verdict >= SIZES_FAULTY)
            failing = cell;
    }
    if (!fatal && (failing || s->explains_refusals))
        s->sound_when =
            find_size_rule(&s->letters, cells, count, failing ? SIZES_FAULTY : SIZES_INFEASIBLE);
    if (failing && failing->verdict != SIZES_FATAL)
        shrink(s, cells, failing);
    free(cells);
}
