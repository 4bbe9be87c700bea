/* An operator's domain: the calls that it is meant for. Only a fault inside it counts. */
#ifndef BENCH_AXES_DOMAIN_H
#define BENCH_AXES_DOMAIN_H

#include "bench/axes/workload.h"
#include "bench/base/pool.h"

/* A pattern is a list of shapes, some of whose sizes are below 0. A letter is minus its character.
 * Such a size, or either of these, means the same wherever it stands in one pattern. */
enum {
    SIZE_ELLIPSIS = -'.', /* "...": any leading dimensions, or none */
    SIZE_BROADCAST = -'*' /* "broadcast", a whole shape: any that broadcasts with the others */
};

static inline bool is_size_letter(int64_t size) {
    return size <= -'A' && size >= -'Z';
}

typedef struct {
    const char *name;
    int count;
    const char *const *values; /* as --attr takes them; a letter stands for its size */
} attribute_values;

/* What a spec or a reference says. Flags such as --shape say more, and come first. */
typedef struct {
    bool is_given;      /* by a spec, --like or --expect */
    bool states_shapes; /* all that fit its patterns are inside, whatever their rank */
    int pattern_count;
    const shape_list *patterns;
    int attribute_count;
    const attribute_values *attributes;
    unsigned data_kinds; /* a bit for each data_kind that is inside; any other is a guess */
} op_domain;

/* Of an operator that is prepared. */
const op_domain *domain_of(const tb_op *op);

/* NULL if the domain says nothing of this attribute. */
const attribute_values *stated_values(const tb_op *op, const char *attribute);

/* Binding a workload and filling its inputs fail in this way for a call outside the domain. */
#define OUTSIDE_DOMAIN "outside the domain"

static inline bool is_outside_domain(const tb_error *why_not) {
    return !strncmp(why_not->message, OUTSIDE_DOMAIN, strlen(OUTSIDE_DOMAIN));
}

/* What a pattern's letters and its "..." stand for. */
typedef struct {
    int64_t letters['Z' - 'A' + 1]; /* -1 for one that it has not */
    extents leading;                /* of rank -1 if it has none */
} pattern_sizes;

/* Whether the shapes fit the first ones of the pattern. A pattern of one shape is for them all. */
bool pattern_match(shape_list pattern, shape_list shapes, pattern_sizes *sizes);

/* False if the sizes leave a part of it open, or its rank would be too high. */
bool pattern_fill(const extents *pattern, const pattern_sizes *sizes, extents *shape);

/* One call of the pattern that is worth timing, of about a million elements. */
shape_list typical_shapes(shape_list pattern, pool *storage);

#endif
