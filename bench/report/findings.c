/* What a run found, in a few sentences. Each finding is left out unless the points bear it out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/report/sections.h"
#include "bench/results/describe.h"

/* One figure from each of some workloads. Starts as {0}. */
typedef struct {
    double *values;
    int count;
    double low, high;
    const point *lowest, *highest;
} spread;

static void spread_add(spread *all, double value, const point *p) {
    if (!all->count || value < all->low) {
        all->low = value;
        all->lowest = p;
    }
    if (!all->count || value > all->high) {
        all->high = value;
        all->highest = p;
    }
    all->values = grow(all->values, all->count, sizeof *all->values);
    all->values[all->count++] = value;
}

static double median(const spread *all) {
    return median_of(all->values, all->count);
}

/* Gives each contest that has a winner the name `c`. */
#define FOR_EACH_WON(list)                                                                         \
    for (const contest *c = (list).contests; c < (list).contests + (list).count; c++)              \
        if (c->winner.best)

static void find_failures(document *d, survey *s) {
    point_list wrong = points_like(s->points, &(point){.status = STATUS_WRONG}, FIELD(status));
    if (wrong.count)
        put(d, "finding", "alarm",
            say(s, "%s gave a wrong result.", counted(s, wrong.count, "point")),
            say(s, "%s with %s: %s", say_contest(s, wrong.points[0]),
                say_choices(s, wrong.points[0]), wrong.points[0]->reason));
    else if (!count_status(s->points, STATUS_OK))
        put(d, "finding", "caution", "Nothing was feasible, so nothing was timed.",
            say(s, "The first reason: %s", s->points.points[0]->reason));
    free(wrong.points);
}

static void find_share_of_limit(document *d, survey *s) {
    spread shares = {0}, speeds = {0};
    bool all_staged = true;
    FOR_EACH_WON(s->contests) {
        const point *best = c->winner.best;
        all_staged &= !strcmp(best->path, "staged");
        spread_add(&speeds, best->gbps, best);
        if (best->limit_gbps > 0)
            spread_add(&shares, 100 * best->gbps / best->limit_gbps, best);
    }
    if (shares.count > 1)
        put(d, "finding", "",
            say(s, "The typical winner reaches %.0f%% of the memory limit.", median(&shares)),
            say(s, "That is the median of %d winners%s. Most room is left in %s, at %.0f%%.",
                shares.count, all_staged ? ", which all pay for copies through the UB" : "",
                say_contest(s, shares.lowest), shares.low));
    else if (speeds.count)
        put(d, "finding", "",
            say(s, "The %s reaches %s GB/s%s.", speeds.count > 1 ? "fastest winner" : "winner",
                say_gbps(s, speeds.high),
                shares.highest == speeds.highest
                    ? say(s, ", %.0f%% of the memory limit", shares.high)
                    : ""),
            say(s, "That is %s with %s.", say_contest(s, speeds.highest),
                say_choices(s, speeds.highest)));
    free(shares.values);
    free(speeds.values);
}

/* +1 if the candidate is ahead of the baseline on the whole, -1 if behind, or else 0. A few large
 * gaps move the mean, so a good part of the verdicts must agree with it. */
static int standing(const tally *t) {
    double lead = ((double)t->verdicts[VERDICT_FASTER] - (double)t->verdicts[VERDICT_SLOWER]) /
                  (double)t->count;
    double effect = 1 + minimum_effect(BASIS_PAIRED), enough = 1.0 / 3;
    return (t->mean > effect && lead >= enough) - (t->mean < 1 / effect && lead <= -enough);
}

static void find_policy(document *d, survey *s, const comparison *policies) {
    const view *v = fairest_view(policies);
    if (!v->tally_count)
        return;
    const tally *first = v->tallies, *last = v->tallies;
    size_t behind = 0;
    for (size_t i = 0; i < v->tally_count; i++) {
        const tally *t = &v->tallies[i];
        bool ahead = standing(t) > 0, was_ahead = standing(first) > 0;
        first = ahead > was_ahead || (ahead == was_ahead && t->mean > first->mean) ? t : first;
        last = t->mean < last->mean ? t : last;
        behind += standing(t) < 0;
    }
    const char *baseline = policies->baseline->policy, *name = first->candidate->policy;
    const char *headline = say(s, "No policy is consistently faster than %s.", baseline);
    if (standing(first) > 0)
        headline = say(s, "Policy %s is %.2f× as fast as %s overall.", name, first->mean, baseline);
    else if (behind == v->tally_count)
        headline = say(s, "Policy %s is the fastest overall.", baseline);
    char *detail = standing(first) > 0
                       ? NULL
                       : format_text("Its strongest rival is %s, at %.2f×.", name, first->mean);
    append_text(&detail, " ", "Of %s on equal cores, %s wins %zu and loses %zu.",
                counted(s, first->count, "comparison"), name, first->verdicts[VERDICT_FASTER],
                first->verdicts[VERDICT_SLOWER]);
    if (last != first && standing(last) < 0)
        append_text(&detail, " ", "Last is %s, at %.2f×.", last->candidate->policy, last->mean);
    put(d, "finding", "", headline, adopt(s, detail));
}

/* The best of several against the worst: judged as one of all the pairs that they form. */
static speedup best_over_worst(point_list ok, const point *best) {
    const point *worst = best;
    for (size_t i = 0; i < ok.count; i++)
        if (worst == best || (ok.points[i] != best && ok.points[i]->gbps < worst->gbps))
            worst = ok.points[i];
    speedup gain = speedup_of(worst, best);
    judge(&gain, 2 * RISK / (double)(ok.count * (ok.count - 1)));
    return gain;
}

static void find_tile(document *d, survey *s) {
    spread gains = {0};
    size_t clear = 0;
    FOR_EACH_WON(s->contests) {
        const point *best = best_staged(c->points);
        point_list tiles = points_like(
            c->points, best, (fields_with(ROLE_CONFIGURATION) & ~FIELD(tile)) | FIELD(status));
        if (varying_fields(tiles, FIELD(tile_bytes))) {
            speedup gain = best_over_worst(tiles, best);
            spread_add(&gains, gain.ratio, best);
            clear += gain.verdict == VERDICT_FASTER;
        }
        free(tiles.points);
    }
    if (gains.count && !clear)
        put(d, "finding", "", "Tile size makes no clear difference.",
            "With all else equal, no winner's tile is clearly faster than the worst tile.");
    else if (gains.count == 1)
        put(d, "finding", "", say(s, "The best tile is %.2f× as fast as the worst.", gains.high),
            say(s, "That is %s, in %s.", show_bytes(gains.highest->tile_bytes).text,
                say_contest(s, gains.highest)));
    else if (gains.count)
        put(d, "finding", "",
            say(s, "Tile size clearly matters in %zu of %d workloads.", clear, gains.count),
            say(s,
                "The best tile is %.2f× as fast as the worst at the median, and %.2f× in %s, where "
                "it is %s.",
                median(&gains), gains.high, say_contest(s, gains.highest),
                show_bytes(gains.highest->tile_bytes).text));
    free(gains.values);
}

static const point *best_on(point_list list, int64_t threads) {
    point_list on = points_like(list, &(point){.threads = threads}, FIELD(threads));
    const point *best = best_point(on);
    free(on.points);
    return best;
}

static void find_scaling(document *d, survey *s) {
    int64_t few = INT64_MAX, many = 0;
    for (size_t i = 0; i < s->measured.count; i++) {
        const point *p = s->measured.points[i];
        few = is_ok(p) && p->threads > 0 && p->threads < few ? p->threads : few;
        many = is_ok(p) && p->threads > many ? p->threads : many;
    }
    spread gains = {0};
    FOR_EACH_WON(s->contests) {
        const point *before = best_on(c->points, few), *after = best_on(c->points, many);
        if (before && after && before != after)
            spread_add(&gains, after->gbps / before->gbps, after);
    }
    if (gains.count)
        put(d, "finding", "",
            say(s, "%s run %.2f× as fast as %lld.", counted(s, many, "thread"), median(&gains),
                (long long)few),
            gains.count == 1
                ? say(s, "That is in %s, with the best configuration for each.",
                      say_contest(s, gains.lowest))
                : say(s, "That is the median of %d workloads, from %.2f× in %s to %.2f× in %s.",
                      gains.count, gains.low, say_contest(s, gains.lowest), gains.high,
                      say_contest(s, gains.highest)));
    free(gains.values);
}

static void find_run_against_first(document *d, survey *s, const char *run) {
    const char *first = s->runs.groups[0].points[0]->host;
    const point *of_first = NULL, *of_run = NULL;
    spread ratios = {0};
    FOR_EACH_WON(s->contests) {
        const point *best = c->winner.best;
        if (best->host != first && best->host != run)
            continue;
        *(best->host == first ? &of_first : &of_run) = best;
        if (of_first && of_run && !point_order(of_first, of_run, subject_fields()))
            spread_add(&ratios, of_run->gbps / of_first->gbps, best);
    }
    if (ratios.count)
        put(d, "finding", "",
            say(s, "The winners of %s ran %.2f× as fast as those of %s.", run, median(&ratios),
                first),
            say(s,
                "That is the median of %s in both, as timed. Machines drift between runs: "
                "'tilebench compare OLD NEW' corrects for it and gives verdicts.",
                counted(s, ratios.count, "workload")));
    free(ratios.values);
}

static void find_warnings(document *d, survey *s) {
    static const struct {
        unsigned flag;
        const char *meaning;
    } warnings[] = {
        {FLAG_NOISY, "still noisy at the cap on rounds"},
        {FLAG_THROTTLED, "throttled by a CPU quota"},
        {FLAG_OVERSUBSCRIBED, "on oversubscribed CPUs"},
        {FLAG_FREQUENCY_SCALING, "under frequency scaling"},
        {FLAG_ABOVE_LIMIT, "above the limit"},
        {FLAG_UNPINNED, "unpinned"},
    };
    char *detail = NULL;
    size_t flagged = 0;
    for (size_t i = 0; i < s->measured.count; i++)
        flagged += s->measured.points[i]->flags != 0;
    for (size_t w = 0; w < COUNT_OF(warnings); w++) {
        size_t count = 0;
        for (size_t i = 0; i < s->measured.count; i++)
            count += (s->measured.points[i]->flags & warnings[w].flag) != 0;
        if (count)
            append_text(&detail, "; ", "%zu %s", count, warnings[w].meaning);
    }
    if (flagged)
        put(d, "finding", "caution",
            say(s, "%zu of %s %s a warning.", flagged,
                counted(s, count_status(s->measured, STATUS_OK), "timed point"),
                flagged > 1 ? "carry" : "carries"),
            say(s, "%s.", detail));
    free(detail);
}

static void find_estimates(document *d, survey *s) {
    spread sizes = {0};
    FOR_EACH_WON(s->estimates) {
        spread_add(&sizes, (double)c->winner.best->bytes, c->winner.best);
    }
    const point *p = sizes.highest;
    if (p)
        put(d, "finding", "estimate",
            say(s, "Estimated, not measured: %s takes %s on %s.", adopt(s, describe_workload(p)),
                show_seconds(seconds_of(p)).text, p->target),
            say(s, "That is the cost model's best for the largest workload, with %s.%s",
                say_choices(s, p),
                p->calibrated ? "" : " The model is uncalibrated for this target."));
    free(sizes.values);
}

void put_findings(document *d, survey *s, const comparison *policies) {
    enum { MAX_RUN_FINDINGS = 3 };
    put(d, "findings");
    find_failures(d, s);
    for (size_t i = 1; i < s->runs.count && i <= MAX_RUN_FINDINGS; i++)
        find_run_against_first(d, s, s->runs.groups[i].points[0]->host);
    find_share_of_limit(d, s);
    find_policy(d, s, policies);
    find_tile(d, s);
    find_scaling(d, s);
    find_estimates(d, s);
    find_warnings(d, s);
    put(d, "/findings");
    if (count_status(s->measured, STATUS_OK))
        put(d, "note", "These speeds were measured on a host CPU. They do not predict an NPU's.");
}
