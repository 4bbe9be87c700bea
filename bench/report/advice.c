/* What should I use? A card for each operator. */
#include <stdlib.h>
#include <string.h>

#include "bench/base/units.h"
#include "bench/report/pages.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"
#include "tiling/policies.h"

enum { MAX_NAMED_TIES = 6 };

/* "4 KiB", "2–4 KiB" or "512 B–4 KiB". */
static const char *sizes_text(int64_t least, int64_t most) {
    quantity low = show_bytes(least), high = show_bytes(most);
    if (!strcmp(low.text, high.text))
        return textf("%s", high.text);
    if (!strcmp(strchr(low.text, ' '), strchr(high.text, ' ')))
        *strchr(low.text, ' ') = '\0';
    return textf("%s–%s", low.text, high.text);
}

/* What the policy made of the tile and the cores that it was offered. */
static void put_tiling(document *d, const candidate *c) {
    int64_t least_tile = INT64_MAX, most_tile = 0, least_cores = INT64_MAX, most_cores = 0;
    int64_t least_copy = INT64_MAX, most_copy = 0;
    for (size_t i = 0; i < c->points.count; i++) {
        const point *p = c->points.points[i];
        int64_t cores = p->counts.cores_used ? p->counts.cores_used : p->cores;
        least_tile = tb_min(least_tile, p->tile_bytes);
        most_tile = tb_max(most_tile, p->tile_bytes);
        least_copy = tb_min(least_copy, p->counts.copy_bytes);
        most_copy = tb_max(most_copy, p->counts.copy_bytes);
        least_cores = tb_min(least_cores, cores);
        most_cores = tb_max(most_cores, cores);
    }
    long long asked = strtoll(c->worst->tile, NULL, 10);
    if (asked > 0)
        least_tile = most_tile = asked;
    put(d, "quantities");
    if (most_tile)
        put(d, "quantity", asked ? "tile" : textf("tile (%s)", c->worst->tile),
            sizes_text(least_tile, most_tile));
    else if (tiles_itself(c->worst) && most_copy)
        put(d, "quantity", "mean copy", sizes_text(least_copy, most_copy));
    if (most_cores)
        put(d, "quantity", "cores",
            join_texts(least_cores < most_cores ? textf("%lld", (long long)least_cores) : "", "–",
                       textf("%lld", (long long)most_cores)));
    if (c->worst->buffers && !tiles_itself(c->worst))
        put(d, "quantity", "buffers", textf("%lld", (long long)c->worst->buffers));
    put(d, "/quantities");
}

static const char *gain_remark(const speedup *gain) {
    if (gain->verdict == VERDICT_FASTER)
        return "";
    if (gain->verdict == VERDICT_SLOWER)
        return ", which is a loss";
    return gain->ratio * (1 + minimum_effect(gain->basis)) < 1 ? ", which may be a loss"
                                                               : ", which is no clear gain";
}

static void put_gain(document *d, const advice *a) {
    const point *advised = a->policies->worst, *failure = a->baseline_failure;
    const char *range = interval_text(&a->gain), *baseline = baseline_name(advised);
    const char *fails = !failure
                            ? ""
                            : textf(" The latter cannot run %zu of %s.", a->baseline_fails,
                                    count_text(a->baseline_runs + a->baseline_fails, "workload"));
    if (advised->as_written)
        put(d, "fact", "The source as it is:", "no other constants or cores in this run beat it.");
    else if (a->baseline_runs)
        put(d, "fact", ratio_text(a->gain.ratio),
            textf("as fast as %s%s%s.%s", baseline, *range ? textf(" (%s)", range) : "",
                  gain_remark(&a->gain), fails));
    else if (failure)
        put(d, "fact", "It runs",
            textf("where %s %s: %s.", baseline,
                  failure->status == STATUS_WRONG ? "is wrong" : "cannot", failure->reason));
    else if (advised->flops) /* the tutorial has no matmul */
        return;
    else if (!tiles_itself(advised))
        put(d, "fact", "Gain unknown:",
            "the run lacks the tutorial's tiling (--policy even, with its own tile).");
    else if (*advised->set || *advised->tiling)
        put(d, "fact", "Gain unknown:", "the run lacks the source as it is, which tune adds.");
}

static void put_certainty(document *d, const survey *s, const advice *a) {
    const candidate *c = a->policies;
    const subject *worst = subject_of(s, c->worst);
    const char *share = textf("in %zu of %zu workloads.", c->near_best, a->workloads);
    if (a->workloads == 1)
        put(d, "linked-fact", "The winner", "of", page_of(worst), worst->name);
    else if (c->low < 0.995)
        put(d, "linked-fact", "Within 5% of the best",
            textf("%s At worst %s the winner's speed:", share, ratio_text(c->low)), page_of(worst),
            worst->name);
    else
        put(d, "fact", "Best", share);
    if (c->points.count < a->workloads)
        put(d, "fact", "Not for all:",
            textf("it has no result in %s.",
                  count_text(a->workloads - c->points.count, "workload")));
}

static void put_ties(document *d, const advice *a) {
    const char *identical = "", *tied = "",
               *between = tiles_itself(a->policies->worst) ? "; " : ", ";
    size_t tie_count = 0;
    for (const candidate *c = a->policies + 1; c < a->policies + a->count; c++) {
        if (have_identical_plans(c, a->policies))
            identical = join_texts(identical, between, candidate_name(c));
        else if (c->tied && tie_count++ < MAX_NAMED_TIES)
            tied = join_texts(tied, between, candidate_name(c));
    }
    if (tie_count > MAX_NAMED_TIES)
        tied = textf("%s and %zu more", tied, tie_count - MAX_NAMED_TIES);
    const char *ties =
        join_texts(*identical ? textf("%s (same plans)", identical) : "", "; ", tied);
    const candidate *next = a->policies + 1;
    if (*ties)
        put(d, "fact", "Ties:", textf("%s.", ties));
    else if (a->count > 1 && next->points.count == a->policies->points.count && !next->wrong)
        put(d, "fact", "Ties:",
            textf("none. Next is %s, at %s its speed.", candidate_name(next),
                  ratio_text(next->mean / a->policies->mean)));
    else if (a->count > 1)
        put(d, "fact", "Ties:", "none.");
}

/* Whether the middle rival's ratio to the winner is known no better than to about a tenth. */
static bool is_blurred(const ranking *r) {
    const speedup *middle = &r->standings[r->count / 2].speed;
    return r->count > 1 && middle->range.high > middle->range.low * 1.25;
}

/* Whether a sweep behind the advice was interrupted: it may not have reached the best choice, or
 * the workload that this one fails. */
static bool is_incomplete(const results *r, const operator_summary *op) {
    for (size_t i = 0; i < r->run_count; i++) {
        bool interrupted = *keep_text(describe_interruption(r, i));
        for (const subject *w = op->subjects; interrupted && w < op->subjects + op->count; w++)
            if (!strcmp(w->findings->ranking.points.points[0]->origin->id, r->runs[i]->id))
                return true;
    }
    return false;
}

static void put_card(document *d, const survey *s, const operator_summary *op) {
    const advice *a = &op->advice;
    const candidate *c = a->policies;
    if (!a->count) {
        put(d, "card", op->name, op->slug, "alarm", "nothing ran", "no tiling");
        put(d, "linked-fact", "No point is ok:", "see", page_of(op->subjects), op->subjects->name);
        put(d, "/card");
        return;
    }
    const finding *f = subject_of(s, c->worst)->findings;
    size_t noisy = 0;
    for (const subject *w = op->subjects; w < op->subjects + op->count; w++)
        noisy += is_blurred(&w->findings->ranking);
    const char *tone = "caution", *certainty = "varies by shape";
    if (c->wrong) {
        tone = "alarm";
        certainty = "wrong elsewhere";
    } else if (c->worst->uncompared) {
        certainty = "not verified";
    } else if (is_incomplete(&s->results, op)) {
        certainty = "run incomplete";
    } else if (c->worst->estimated) {
        tone = "estimate";
        certainty = c->worst->calibrated ? "estimated, calibrated" : "estimated, uncalibrated";
    } else if (f->ranking.count == 1) {
        certainty = "nothing else ran";
    } else if (2 * noisy > a->workloads) {
        certainty = "too noisy";
    } else if (4 * c->near_best >= 3 * a->workloads) {
        bool is_sure = 4 * c->surely_near >= 3 * a->workloads;
        tone = is_sure ? "good" : tone;
        certainty = c->surely_near == a->workloads ? "safe choice"
                    : is_sure                      ? "good for most"
                                                   : "probably good";
    }
    bool has_other_cores =
        tiles_itself(c->worst) && f->baseline && f->baseline->cores != c->worst->cores;
    field_set other_cores = has_other_cores ? FIELD(cores) : 0;
    put(d, "card", op->name, op->slug, tone, certainty,
        choice_text(c->worst, f->choices | contender_fields(c->worst) | other_cores));
    const tb_policy *known = tb_policy_find(c->worst->policy);
    if (tiles_itself(c->worst))
        put(d, "gloss", "the operator's own tiling function");
    else if (known && known->summary)
        put(d, "gloss", known->summary);
    put_tiling(d, c);
    put_gain(d, a);
    put_certainty(d, s, a);
    put_ties(d, a);
    if (op->runner_up)
        put(d, "fact", "Run:",
            textf("%s, whose winners are %s as fast as those of %s%s.", op->best_run->name,
                  ratio_text(op->lead.ratio), op->runner_up->name, gain_remark(&op->lead)));
    else if (s->runs.count > 1)
        put(d, "fact", "Run:", f->run->name);
    put(d, "/card");
}

static void put_longest_workload(document *d, const survey *s, const candidate *c) {
    const point *longest = c->points.points[0];
    for (size_t i = 1; i < c->points.count; i++)
        if (c->points.points[i]->estimate_us > longest->estimate_us)
            longest = c->points.points[i];
    put_time_card(d, subject_of(s, longest), longest);
}

bool leads_with_figures(const survey *s, const operator_summary *op) {
    return op == s->operators || tiles_itself(op->subjects->point);
}

void put_advice(report *r, bool estimated) {
    const survey *s = r->survey;
    put(&r->page, "cards");
    for (const operator_summary *op = s->operators; op < s->operators + s->operator_count; op++) {
        if (op->subjects->point->estimated != estimated)
            continue;
        put_card(&r->page, s, op);
        if (leads_with_figures(s, op))
            put_leading_figures(r, op);
        if (op->advice.count)
            put_longest_workload(&r->page, s, op->advice.policies);
    }
    put(&r->page, "/cards");
}
