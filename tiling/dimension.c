/* The rules for the shares of one dimension: of elements, of rows or of columns. */
#include <inttypes.h>
#include <stdio.h>

#include "tiling/checker.h"
#include "tiling/coverage.h"

tb_error *tb_found(tb_findings *findings, const char *name, int core, int64_t tile) {
    findings->count += findings->count < TB_MAX_FAULTS;
    tb_fault *fault = &findings->faults[findings->count - 1];
    fault->name = name;
    fault->core = core;
    fault->tile = tile;
    return &fault->detail;
}

static int core_of(const tb_dimension *d, int share) {
    return d->cores && share >= 0 ? d->cores[share] : share;
}

typedef struct {
    char text[64];
} span_text;

static span_text show_span(const tb_dimension *d, tb_span span) {
    span_text shown;
    if (span.first == span.last)
        snprintf(shown.text, sizeof shown.text, "%s %" PRId64, d->unit, span.first);
    else
        snprintf(shown.text, sizeof shown.text, "%ss %" PRId64 " %s %" PRId64, d->unit, span.first,
                 span.last - span.first == 1 ? "and" : "to", span.last);
    return shown;
}

/* Which of the share's tiles holds this place, or would come after it. */
static int64_t tile_at(const tb_share *share, int64_t place) {
    return tb_owned_before(share, place) / share->tile;
}

void tb_share_owner(const tb_plan *plan, int64_t place, int *share, int64_t *tile) {
    *share = -1;
    *tile = -1;
    for (int i = 0; i < plan->cores && *share < 0; i++) {
        if (tb_owns(&plan->shares[i], place)) {
            *share = i;
            *tile = tile_at(&plan->shares[i], place);
        }
    }
}

/* Applies a rule to each share, up to the first that breaks it. */
static inline bool every_share(const tb_dimension *d,
                               bool (*rule)(const tb_dimension *d, const tb_share *s, int core)) {
    for (int i = 0; i < d->plan->cores; i++)
        if (!rule(d, &d->plan->shares[i], core_of(d, i)))
            return false;
    return true;
}

static bool has_numbers(const tb_dimension *d, const tb_share *s, int core) {
    if (s->start < 0)
        return tb_fail(tb_found(d->findings, "out-of-bounds", core, 0),
                       "core %d starts at %s %" PRId64 ", before the tensor", core, d->unit,
                       s->start);
    if (s->length < 0 || s->tile < 0)
        return tb_fail(tb_found(d->findings, "out-of-bounds", core, 0),
                       "core %d has a %s of %" PRId64 " %ss, which a copy takes for a huge one",
                       core, s->length < 0 ? "length" : "tile", s->length < 0 ? s->length : s->tile,
                       d->unit);
    if (!s->tile)
        return tb_fail(tb_found(d->findings, "no-progress", core, 0),
                       "core %d has tiles of 0 %ss, and %" PRId64 " to get through", core, d->unit,
                       s->length);
    if (s->length > s->tile && s->step < 0)
        return tb_fail(tb_found(d->findings, "no-progress", core, 1),
                       "core %d has a step of %" PRId64 ", and tiles must move forward", core,
                       s->step);
    if (s->length > s->tile && s->step < s->tile)
        return tb_fail(tb_found(d->findings, "overlap", core, 1),
                       "core %d has tiles of %" PRId64 " %ss that begin only %" PRId64
                       " apart, so its tiles 0 and 1 overlap",
                       core, s->tile, d->unit, s->step);
    return true;
}

bool tb_check_numbers(const tb_dimension *d) {
    return every_share(d, has_numbers);
}

static bool is_disjoint(const tb_dimension *d) {
    tb_overlap o;
    if (!tb_find_overlap(d->plan, d->length, &o))
        return true;
    int64_t first = tile_at(&d->plan->shares[o.cores[0]], o.span.first);
    int64_t second = tile_at(&d->plan->shares[o.cores[1]], o.span.first);
    int later = core_of(d, o.cores[1]);
    return tb_fail(tb_found(d->findings, "overlap", later, second),
                   "cores %d and %d both %s %s, from their tiles %" PRId64 " and %" PRId64,
                   core_of(d, o.cores[0]), later, d->cores ? "take" : "write",
                   show_span(d, o.span).text, first, second);
}

static bool is_within(const tb_dimension *d, const tb_share *s, int core) {
    int64_t within = tb_owned_before(s, d->length);
    return within == s->length ||
           tb_fail(tb_found(d->findings, "out-of-bounds", core, within / s->tile),
                   "core %d reaches past the tensor's %" PRId64 " %ss in its tile %" PRId64
                   ": it starts at %" PRId64 " with a length of %" PRId64 ", which is %" PRId64
                   " too many",
                   core, d->length, d->unit, within / s->tile, s->start, s->length,
                   s->length - within);
}

static bool has_no_gap(const tb_dimension *d) {
    tb_span gap;
    if (!tb_find_gap(d->plan, d->length, &gap))
        return true;
    int core = -1;
    int64_t tile = -1;
    char after[80] = "";
    if (gap.first) {
        tb_share_owner(d->plan, gap.first - 1, &core, &tile);
        core = core_of(d, core);
        snprintf(after, sizeof after, ", after tile %" PRId64 " of core %d", tile, core);
    }
    return tb_fail(tb_found(d->findings, "gap", core, tile), "%s %s no owner%s",
                   show_span(d, gap).text, gap.first == gap.last ? "has" : "have", after);
}

bool tb_check_coverage(const tb_dimension *d) {
    if (tb_covers_in_order(d->plan, d->length))
        return true;
    bool disjoint = is_disjoint(d), within = every_share(d, is_within);
    return disjoint && has_no_gap(d) && within;
}

bool tb_find_ragged_tile(const tb_share *s, int64_t unit, int64_t end, int64_t *tile,
                         int64_t *length) {
    *tile = 0;
    *length = s->tile;
    if (s->length > s->tile && s->tile % unit)
        return true;
    if (s->length % unit == 0 || tb_owned_before(s, end - 1) < s->length)
        return false;
    *tile = (s->length - 1) / s->tile;
    *length = s->length - *tile * s->tile;
    return true;
}

static bool has_whole_blocks(const tb_dimension *d, const tb_share *s, int core) {
    int64_t block = tb_block_elements(d->footprint, d->target), part = block - 1;
    if (!s->length || !((s->start | s->length | s->tile | s->step) & part))
        return true;
    if (s->start & part || (s->length > s->tile && !(s->tile & part) && s->step & part)) {
        int tile = !(s->start & part);
        return tb_fail(tb_found(d->findings, "unaligned", core, tile),
                       "tile %d of core %d starts at %s %" PRIu64 ", inside a block of %" PRId64
                       " elements, and %s copies only whole blocks",
                       tile, core, d->unit, (uint64_t)s->start + (uint64_t)(tile * s->step), block,
                       d->target->name);
    }
    int64_t tile, length;
    if (!tb_find_ragged_tile(s, block, d->length, &tile, &length))
        return true;
    char kept[24] = "nothing";
    if (length >= block)
        snprintf(kept, sizeof kept, "%" PRId64, length & ~part);
    return tb_fail(tb_found(d->findings, "unaligned", core, tile),
                   "tile %" PRId64 " of core %d has a length of %" PRId64
                   ", which would round down to %s: %s copies only whole blocks of %" PRId64 " %ss",
                   tile, core, length, kept, d->target->name, block, d->unit);
}

bool tb_check_blocks(const tb_dimension *d) {
    return every_share(d, has_whole_blocks);
}
