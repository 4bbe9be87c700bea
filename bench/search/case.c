#include "bench/search/case.h"

#include <inttypes.h>

#include "bench/base/text.h"

static int index_of(const letters *l, int64_t size) {
    int i = 0;
    while (i < l->count && l->names[i] != -size)
        i++;
    return i;
}

bool add_letters(letters *l, const workload *w, tb_error *error) {
    for (int i = -1; i < w->shapes.count; i++) {
        const extents *shape = i < 0 ? &w->shape : &w->shapes.each[i];
        for (int d = 0; d < shape->rank; d++) {
            if (shape->sizes[d] >= 0 || index_of(l, shape->sizes[d]) < l->count)
                continue;
            if (l->count == MAX_LETTERS)
                return tb_fail(error, "--shape has more than %d letters", MAX_LETTERS);
            l->names[l->count++] = (char)-shape->sizes[d];
        }
    }
    return true;
}

bool has_letters(const workload *w) {
    letters l = {0};
    return !add_letters(&l, w, &(tb_error){""}) || l.count;
}

char *pattern_text(const workload *w) {
    char *text = NULL;
    for (int i = 0; i < tb_max(w->shapes.count, 1); i++) {
        const extents *shape = w->shapes.count ? &w->shapes.each[i] : &w->shape;
        for (int d = 0; d < shape->rank; d++)
            if (shape->sizes[d] < 0)
                append_text(&text, d ? "x" : "+", "%c", (char)-shape->sizes[d]);
            else
                append_text(&text, d ? "x" : "+", "%" PRId64, shape->sizes[d]);
    }
    return text;
}

static void fill_in(extents *shape, const letters *l, const extents *at) {
    for (int d = 0; d < shape->rank; d++)
        if (shape->sizes[d] < 0)
            shape->sizes[d] = at->sizes[index_of(l, shape->sizes[d])];
}

workload with_sizes(const workload *w, const letters *l, const extents *at, pool *storage) {
    workload sized = *w;
    if (!l->count) {
        sized.shape = at->rank ? *at : w->shape;
        return sized;
    }
    fill_in(&sized.shape, l, at);
    if (w->shapes.count) {
        extents *each = pool_copy(storage, w->shapes.each, w->shapes.count, sizeof *each);
        for (int i = 0; i < w->shapes.count; i++)
            fill_in(&each[i], l, at);
        sized.shapes.each = each;
        workload_simplify(&sized);
    }
    return sized;
}

double product_of(const extents *at) {
    double product = 1;
    for (int i = 0; i < at->rank; i++)
        product *= (double)at->sizes[i];
    return product;
}

int compare_sizes(const extents *a, const extents *b) {
    double p = product_of(a), q = product_of(b);
    for (int i = 0; p == q && i < a->rank; i++)
        p = (double)a->sizes[i], q = (double)b->sizes[i];
    return (p > q) - (p < q);
}
