#include "tiling/coverage.h"

#include "tiling/count.h"
#include "tiling/progression.h"

static bool is_contiguous(const tb_share *share) {
    return share->step == share->tile || share->length <= share->tile;
}

int64_t tb_owned_before(const tb_share *share, int64_t element) {
    if (element <= share->start)
        return 0;
    int64_t owned = element - share->start;
    if (!is_contiguous(share))
        owned = owned / share->step * share->tile + tb_min(owned % share->step, share->tile);
    return tb_min(owned, share->length);
}

static bool cores_follow(const tb_plan *plan, int64_t elements) {
    int64_t next = 0;
    for (int core = 0; core < plan->cores; core++) {
        const tb_share *share = &plan->shares[core];
        if (!is_contiguous(share) || share->start != next || share->length > elements - next)
            return false;
        next += share->length;
    }
    return next == elements;
}

/* The first tiles fill one step, and each core goes on until the tensor ends. */
static bool cores_take_turns(const tb_plan *plan, int64_t elements) {
    if (!plan->cores || plan->shares[0].step < 1)
        return false;
    int64_t step = plan->shares[0].step, rounds = elements / step, rest = elements % step, next = 0;
    for (int core = 0; core < plan->cores; core++) {
        const tb_share *share = &plan->shares[core];
        if (share->step != step || share->start != next || share->tile > step - next ||
            share->length != rounds * share->tile + tb_min(tb_max(rest - next, 0), share->tile))
            return false;
        next += share->tile;
    }
    return next == step;
}

bool tb_covers_in_order(const tb_plan *plan, int64_t elements) {
    return cores_follow(plan, elements) || cores_take_turns(plan, elements);
}

/* The part of a share within the tensor, as at most two runs of equal tiles. */
static void split_within(const tb_share *share, int64_t elements, tb_tiles parts[2]) {
    tb_share within = *share;
    within.length = tb_owned_before(share, elements);
    if (is_contiguous(&within)) {
        parts[0] = (tb_tiles){within.start, 0, within.length, within.length > 0};
        parts[1] = (tb_tiles){0};
    } else {
        parts[0] = tb_full_tiles(&within);
        parts[1] = tb_tail_tile(&within);
    }
}

/* A tile of `a` meets one of `b` if its last element lies less than `reach` past that one's start,
 * so the question is when a progression first comes that near to a multiple of b's step. */
static bool first_meeting(tb_tiles a, tb_tiles b, tb_span *span) {
    if (!a.count || !b.count)
        return false;
    int64_t reach = a.length + b.length - 1, past = a.start + a.length - 1 - b.start;
    if (past + (a.count - 1) * a.step < 0)
        return false;
    int64_t k = past < 0 ? tb_ceil_div(-past, a.step) : 0;
    int64_t more = b.count > 1 ? tb_first_hit(past + k * a.step, a.step, b.step, reach) : 0;
    if (more < 0 || more >= a.count - k)
        return false;
    k += more;
    if (past + k * a.step >= (b.count - 1) * b.step + reach)
        return false;

    int64_t in_a = a.start + k * a.step, in_b = b.start;
    if (b.count > 1 && in_a >= in_b + b.length)
        in_b += ((in_a - in_b - b.length) / b.step + 1) * b.step;
    *span = (tb_span){tb_max(in_a, in_b), tb_min(in_a + a.length, in_b + b.length) - 1};
    return true;
}

bool tb_find_overlap(const tb_plan *plan, int64_t elements, tb_overlap *overlap) {
    tb_tiles parts[2 * TB_MAX_CORES];
    int count = 0;
    for (; count / 2 < plan->cores; count += 2)
        split_within(&plan->shares[count / 2], elements, &parts[count]);

    overlap->span.first = elements;
    for (int a = 0; a < count; a++) {
        for (int b = (a | 1) + 1; parts[a].count && b < count; b++) {
            tb_span span;
            if (first_meeting(parts[a], parts[b], &span) && span.first < overlap->span.first)
                *overlap = (tb_overlap){span, {a / 2, b / 2}};
        }
    }
    return overlap->span.first < elements;
}

static int64_t all_owned_before(const tb_plan *plan, int64_t element) {
    int64_t owned = 0;
    for (int core = 0; core < plan->cores; core++)
        owned += tb_owned_before(&plan->shares[core], element);
    return owned;
}

/* The first element from `from` on that breaks the run of owned elements, or of unowned ones. */
static int64_t end_of_run(const tb_plan *plan, int64_t from, int64_t elements, bool owned) {
    int64_t before = all_owned_before(plan, from), low = from, high = elements;
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (all_owned_before(plan, middle) - before == (owned ? middle - from : 0))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

bool tb_find_gap(const tb_plan *plan, int64_t elements, tb_span *gap) {
    if (all_owned_before(plan, elements) == elements)
        return false;
    gap->first = end_of_run(plan, 0, elements, true);
    gap->last = end_of_run(plan, gap->first, elements, false) - 1;
    return true;
}
