#include "bench/axes/domain.h"

#include <strings.h>

#include "bench/axes/front.h"

const op_domain *domain_of(const tb_op *op) {
    static const op_domain none;
    return front_of(op)->domain_of ? front_of(op)->domain_of(op) : &none;
}

const attribute_values *stated_values(const tb_op *op, const char *attribute) {
    const op_domain *domain = domain_of(op);
    for (int a = 0; a < domain->attribute_count; a++)
        if (!strcasecmp(domain->attributes[a].name, attribute))
            return &domain->attributes[a];
    return NULL;
}

static bool starts_with(const extents *pattern, int64_t size) {
    return pattern->rank && pattern->sizes[0] == size;
}

static pattern_sizes no_sizes(void) {
    pattern_sizes sizes = {.leading.rank = -1};
    memset(sizes.letters, -1, sizeof sizes.letters);
    return sizes;
}

static bool match_shape(const extents *pattern, const extents *shape, pattern_sizes *sizes) {
    if (starts_with(pattern, SIZE_BROADCAST))
        return true;
    int first = starts_with(pattern, SIZE_ELLIPSIS);
    extents leading = {shape->rank - (pattern->rank - first)};
    if (first ? leading.rank < 0 : leading.rank)
        return false;
    memcpy(leading.sizes, shape->sizes, leading.rank * sizeof *leading.sizes);
    if (first && sizes->leading.rank < 0)
        sizes->leading = leading;
    if (first && (leading.rank != sizes->leading.rank ||
                  memcmp(leading.sizes, sizes->leading.sizes, sizeof leading.sizes) != 0))
        return false;
    for (int d = first; d < pattern->rank; d++) {
        int64_t wanted = pattern->sizes[d], size = shape->sizes[leading.rank + d - first];
        if (is_size_letter(wanted) && sizes->letters[-wanted - 'A'] < 0)
            sizes->letters[-wanted - 'A'] = size;
        if (size != (is_size_letter(wanted) ? sizes->letters[-wanted - 'A'] : wanted))
            return false;
    }
    return true;
}

bool pattern_match(shape_list pattern, shape_list shapes, pattern_sizes *sizes) {
    *sizes = no_sizes();
    for (int i = 0; i < shapes.count && (pattern.count == 1 || i < pattern.count); i++)
        if (!match_shape(&pattern.each[pattern.count > 1 ? i : 0], &shapes.each[i], sizes))
            return false;
    return true;
}

bool pattern_fill(const extents *pattern, const pattern_sizes *sizes, extents *shape) {
    int first = starts_with(pattern, SIZE_ELLIPSIS);
    *shape = first ? sizes->leading : (extents){0};
    if (shape->rank < 0 || shape->rank + pattern->rank - first > TB_MAX_RANK)
        return false;
    for (int d = first; d < pattern->rank; d++) {
        int64_t size = pattern->sizes[d];
        if ((shape->sizes[shape->rank++] =
                 is_size_letter(size) ? sizes->letters[-size - 'A'] : size) < 0)
            return false;
    }
    return true;
}

shape_list typical_shapes(shape_list pattern, pool *storage) {
    enum { ELEMENTS_LOG2 = 20 };
    int most_open = 1;
    for (const extents *shape = pattern.each; shape < pattern.each + pattern.count; shape++) {
        int open = 0;
        for (int d = 0; d < shape->rank; d++)
            open += shape->sizes[d] < 0;
        most_open = (int)tb_max(most_open, open);
    }
    extents *each = pool_copy(storage, pattern.each, pattern.count, sizeof *each);
    for (extents *shape = each; shape < each + pattern.count; shape++)
        for (int d = 0; d < shape->rank; d++)
            if (shape->sizes[d] < 0)
                shape->sizes[d] = INT64_C(1) << ELEMENTS_LOG2 / most_open;
    return (shape_list){pattern.count, each};
}
