#include "tiling/check.h"

#include <inttypes.h>
#include <stdio.h>

#include "tiling/coverage.h"

typedef struct {
    const tb_footprint *footprint;
    const tb_target *target;
    const tb_plan *plan;
    tb_fault *faults;
    int count;
} checker;

/* Records a fault, whose detail the caller writes. */
static tb_error *found(checker *c, const char *name, int core, int64_t tile) {
    tb_fault *fault = &c->faults[c->count++];
    fault->name = name;
    fault->core = core;
    fault->tile = tile;
    return &fault->detail;
}

typedef struct {
    char text[64];
} span_text;

static span_text show_span(tb_span span) {
    span_text shown;
    if (span.first == span.last)
        snprintf(shown.text, sizeof shown.text, "element %" PRId64, span.first);
    else
        snprintf(shown.text, sizeof shown.text, "elements %" PRId64 " %s %" PRId64, span.first,
                 span.last - span.first == 1 ? "and" : "to", span.last);
    return shown;
}

/* Which of the share's tiles holds this element, or would come after it. */
static int64_t tile_at(const tb_share *share, int64_t element) {
    return tb_owned_before(share, element) / share->tile;
}

/* Whether the share's numbers describe tiles at all. The other rules rely on that. */
static bool check_numbers(checker *c, int core) {
    const tb_share *s = &c->plan->shares[core];
    if (s->start < 0)
        return tb_fail(found(c, "out-of-bounds", core, 0),
                       "core %d starts at element %" PRId64 ", before the tensor", core, s->start);
    if (s->length < 0 || s->tile < 0)
        return tb_fail(
            found(c, "out-of-bounds", core, 0),
            "core %d has a %s of %" PRId64 " elements, which a copy takes for a huge one", core,
            s->length < 0 ? "length" : "tile", s->length < 0 ? s->length : s->tile);
    if (!s->tile)
        return tb_fail(found(c, "no-progress", core, 0),
                       "core %d has tiles of 0 elements, and %" PRId64 " to get through", core,
                       s->length);
    if (s->length > s->tile && s->step < 0)
        return tb_fail(found(c, "no-progress", core, 1),
                       "core %d has a step of %" PRId64 ", and tiles must move forward", core,
                       s->step);
    if (s->length > s->tile && s->step < s->tile)
        return tb_fail(found(c, "overlap", core, 1),
                       "core %d has tiles of %" PRId64 " elements that begin only %" PRId64
                       " apart, so its tiles 0 and 1 overlap",
                       core, s->tile, s->step);
    return true;
}

static bool check_overlap(checker *c) {
    tb_overlap o;
    if (!tb_find_overlap(c->plan, c->footprint->elements, &o))
        return true;
    int64_t first = tile_at(&c->plan->shares[o.cores[0]], o.span.first);
    int64_t second = tile_at(&c->plan->shares[o.cores[1]], o.span.first);
    return tb_fail(found(c, "overlap", o.cores[1], second),
                   "cores %d and %d both write %s, from their tiles %" PRId64 " and %" PRId64,
                   o.cores[0], o.cores[1], show_span(o.span).text, first, second);
}

static bool check_bounds(checker *c, int core) {
    const tb_share *s = &c->plan->shares[core];
    int64_t n = c->footprint->elements, within = tb_owned_before(s, n);
    return within == s->length ||
           tb_fail(found(c, "out-of-bounds", core, within / s->tile),
                   "core %d reaches past the tensor's %" PRId64 " elements in its tile %" PRId64
                   ": it starts at %" PRId64 " with a length of %" PRId64 ", which is %" PRId64
                   " too many",
                   core, n, within / s->tile, s->start, s->length, s->length - within);
}

static void check_gap(checker *c) {
    tb_span gap;
    if (!tb_find_gap(c->plan, c->footprint->elements, &gap))
        return;
    int core = -1;
    int64_t tile = -1;
    char after[80] = "";
    if (gap.first) {
        tb_plan_owner(c->plan, gap.first - 1, &core, &tile);
        snprintf(after, sizeof after, ", after tile %" PRId64 " of core %d", tile, core);
    }
    tb_fail(found(c, "gap", core, tile), "%s %s no owner%s", show_span(gap).text,
            gap.first == gap.last ? "has" : "have", after);
}

/* For targets that copy only whole blocks. The tensor's last block may be padded. */
static bool check_alignment(checker *c, int core) {
    const tb_share *s = &c->plan->shares[core];
    int64_t block = tb_block_elements(c->footprint, c->target), part = block - 1;
    int64_t n = c->footprint->elements;
    bool several = s->length > s->tile;
    if (!s->length)
        return true;

    if (s->start & part || (several && !(s->tile & part) && s->step & part)) {
        int tile = !(s->start & part);
        return tb_fail(found(c, "unaligned", core, tile),
                       "tile %d of core %d starts at element %" PRIu64
                       ", inside a block of %" PRId64 " elements, and %s copies only whole blocks",
                       tile, core, (uint64_t)s->start + (uint64_t)(tile * s->step), block,
                       c->target->name);
    }
    int64_t tile = 0, length = s->tile;
    if (!several || !(s->tile & part)) {
        if (!(s->length & part) || tb_owned_before(s, n - 1) < s->length)
            return true;
        tile = (s->length - 1) / s->tile;
        length = s->length - tile * s->tile;
    }
    char kept[24] = "nothing";
    if (length >= block)
        snprintf(kept, sizeof kept, "%" PRId64, length & ~part);
    return tb_fail(found(c, "unaligned", core, tile),
                   "tile %" PRId64 " of core %d has a length of %" PRId64
                   ", which would round down to %s: %s copies only whole blocks of %" PRId64
                   " elements",
                   tile, core, length, kept, c->target->name, block);
}

/* The same for inputs that take turns element by element. The last tile holds their last blocks. */
static bool check_sources(checker *c, int core) {
    const tb_share *s = &c->plan->shares[core];
    int64_t unit = tb_copy_unit(c->footprint, c->target), tile = 0, length = s->tile;
    if (s->length <= s->tile || s->tile % unit == 0) {
        if (s->length % unit == 0 || tb_owned_before(s, c->footprint->elements - 1) < s->length)
            return true;
        tile = (s->length - 1) / s->tile;
        length = s->length - tile * s->tile;
    }
    return tb_fail(found(c, "unaligned", core, tile),
                   "tile %" PRId64 " of core %d takes its %" PRId64 " elements from %" PRId64
                   " inputs, in copies that are not whole blocks, which %s rounds down; tiles must "
                   "be multiples of %" PRId64 " elements",
                   tile, core, length, c->footprint->sources, c->target->name, unit);
}

/* Applies a rule to each core, up to the first that breaks it. */
static inline bool every_core(checker *c, bool (*rule)(checker *c, int core)) {
    for (int core = 0; core < c->plan->cores; core++)
        if (!rule(c, core))
            return false;
    return true;
}

bool tb_fits_sources(const tb_footprint *footprint, const tb_target *target, const tb_plan *plan,
                     tb_error *why_not) {
    tb_fault fault;
    checker c = {footprint, target, plan, &fault, 0};
    if (tb_copy_unit(footprint, target) == tb_block_elements(footprint, target) ||
        !every_core(&c, check_numbers) || !every_core(&c, check_alignment) ||
        every_core(&c, check_sources))
        return true;
    *why_not = fault.detail;
    return false;
}

static void check_copies(checker *c) {
    tb_error why;
    if (!tb_fits_copies(c->footprint, c->target, &why))
        *found(c, "unaligned", -1, -1) = why;
    else if (every_core(c, check_alignment) && c->footprint->sources > 1)
        every_core(c, check_sources);
}

static void check_coverage(checker *c) {
    if (tb_covers_in_order(c->plan, c->footprint->elements))
        return;
    bool disjoint = check_overlap(c);
    every_core(c, check_bounds);
    if (disjoint)
        check_gap(c);
}

static void check_ub(checker *c, int buffers) {
    const tb_share *shares = c->plan->shares;
    int longest = 0;
    for (int core = 1; core < c->plan->cores; core++)
        if (shares[core].tile > shares[longest].tile)
            longest = core;
    tb_error why;
    if (c->plan->cores && !tb_fits_ub(c->footprint, c->target, shares[longest].tile, buffers, &why))
        *found(c, "ub-overflow", longest, 0) = why;
}

static bool check_cores(checker *c) {
    const tb_plan *plan = c->plan;
    int64_t used = plan->cores + plan->excess;
    int most = plan->excess ? plan->room : c->target->is_host ? TB_MAX_CORES : c->target->cores;
    return (!plan->excess && used <= most) ||
           tb_fail(found(c, "too-many-cores", -1, -1),
                   "the plan has shares for %" PRId64 " cores, and %s has %d", used,
                   plan->excess ? "the request" : c->target->name, most);
}

static void check_target(checker *c, int buffers) {
    tb_error why;
    if (!tb_fits_queues(c->footprint, c->target, buffers, &why))
        *found(c, "too-many-buffers", -1, -1) = why;
    if (!tb_fits_target(c->footprint, c->target, 1, &why))
        *found(c, "unsupported", -1, -1) = why;
    else if (c->plan->dynamic && !c->target->is_host)
        tb_fail(found(c, "unsupported", -1, -1),
                "the plan is dynamic, and the cores of %s share no counter", c->target->name);
}

int tb_plan_faults(const tb_footprint *footprint, const tb_target *target, int buffers,
                   const tb_plan *plan, tb_fault faults[TB_MAX_FAULTS]) {
    checker c = {footprint, target, plan, faults, 0};
    bool all_shares_known = !plan->excess && plan->cores <= TB_MAX_CORES;
    if (all_shares_known && every_core(&c, check_numbers)) {
        check_coverage(&c);
        if (!target->partial_blocks)
            check_copies(&c);
        check_ub(&c, buffers);
    }
    check_cores(&c);
    check_target(&c, buffers);
    return c.count;
}

bool tb_plan_check(const tb_footprint *footprint, const tb_target *target, int buffers,
                   const tb_plan *plan, tb_fault *fault) {
    tb_fault faults[TB_MAX_FAULTS];
    if (!tb_plan_faults(footprint, target, buffers, plan, faults))
        return true;
    *fault = faults[0];
    return false;
}

void tb_plan_owner(const tb_plan *plan, int64_t element, int *core, int64_t *tile) {
    *core = -1;
    *tile = -1;
    for (int i = 0; i < plan->cores && *core < 0; i++) {
        const tb_share *share = &plan->shares[i];
        if (tb_owned_before(share, element + 1) > tb_owned_before(share, element)) {
            *core = i;
            *tile = tile_at(share, element);
        }
    }
}
