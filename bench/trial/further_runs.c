/* Launches an Ascend C kernel again under conditions that must not change its outputs. */
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/trial/front_ascendc.h"
#include "tiling/matmul/cube_tiling.h"

void forget_first(trial *t) {
    project_state *s = state_of(t);
    for (int i = 0; i < TB_MAX_OUTPUTS; i++) {
        free(s->first[i]);
        s->first[i] = NULL;
    }
    free(s->first_flags);
    s->first_flags = NULL;
    memset(t->accepted, 0, sizeof t->accepted);
}

/* Returns whether these outputs are the first. */
static bool keep_if_first(trial *t) {
    project_state *s = state_of(t);
    if (s->first_flags || is_fully_compared(t))
        return false;
    for (int i = 0; i < tb_output_count(&t->call); i++) {
        const tb_tensor *out = tb_output(&t->call, i);
        s->first[i] = memcpy(allocate(view_span(out), 1), out->data, view_span(out));
    }
    const configuration *c = &t->configuration;
    autofree char *changes = describe_changes(c);
    s->first_flags = format_text("%d cores", c->job.tiling.cores);
    if (*changes || s->tried_as_written)
        append_text(&s->first_flags, " and ", "%s", *changes ? changes : "no --set or --tiling");
    return true;
}

/* The user did not ask for this chip, so a fault on it counts only if it leaves output unwritten or
 * changes it. */
static bool is_same_on(trial *t, tb_host_chip chip, const char *change) {
    ascendc_tiling usual = *t->tiling;
    t->mismatches.count = 0;
    bool same =
        tile_for(t, chip) != TRIAL_SOUND
            ? t->verdict != TRIAL_UNABLE
            : tiling_hash(t->tiling) == tiling_hash(&usual) ||
                  trial_execute(t, &(run){RUN_CHECKED, t->criteria.data, NAN_POISON, change});
    *t->tiling = usual;
    if (same || t->mismatches.count || t->diagnostic.could_not_run || usual.history)
        return same;
    return strcmp(t->diagnostic.fault.name, "gap") != 0 ||
           fail_within(&t->diagnostic.fault.detail, "%s", change);
}

static bool ignores(trial *t, int stale) {
    t->mismatches.count = 0;
    const run r = {RUN_CHECKED, t->criteria.data, FINITE_POISON,
                   "with other bytes in unwritten UB and after the inputs", stale};
    return trial_execute(t, &r) || !t->mismatches.count;
}

/* Where the shadow has lost track of garbage, only a change of the outputs can show it. */
static bool ignores_garbage(trial *t) {
    if (state_of(t)->outcome.counts.loses_garbage)
        return ignores(t, HIGH_BYTE) && ignores(t, LOW_BYTE);
    int usual = guard_byte(t, &(run){.data = t->criteria.data}, 0);
    return is_fully_compared(t) || ignores(t, usual == HIGH_BYTE ? LOW_BYTE : HIGH_BYTE);
}

/* Without a reference, all that can be asked is that nothing but the inputs decides the outputs. */
static bool is_steady(trial *t) {
    tb_host_chip chip = chip_of(t), other = chip;
    const int counts[] = {1, chip.cores < 6 ? chip.cores + 1 : chip.cores * 5 / 6};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        char change[32];
        snprintf(change, sizeof change, "with --cores %d", other.cores = counts[i]);
        if (!is_same_on(t, other, change))
            return false;
    }
    chip.ub_bytes = chip.ub_bytes / 64 * 32;
    bool steady = is_same_on(t, chip, "with half the UB");
    for (int i = 0; steady && i < tb_output_count(&t->call); i++) /* for a caller that saves them */
        memcpy(tb_output(&t->call, i)->data, state_of(t)->first[i],
               view_span(tb_output(&t->call, i)));
    return steady;
}

static bool is_same_after(trial *t, call_history history) {
    static const char *const hints[] = {
        [AFTER_LARGER_CALLS] = "the tiling function has served larger shapes before, and a static "
                               "or global variable remembers them",
        [AFTER_SMALLER_CALLS] =
            "the tiling function has served smaller shapes, other dtypes and other "
            "attributes before, and a static or global variable remembers them"};
    coverage *seen = worker_coverage(t->worker);
    seen->is_paused = true;
    t->tiling->history = history;
    bool same = is_same_on(t, chip_of(t), "after other calls");
    t->tiling->history = NO_HISTORY;
    seen->is_paused = false;
    if (!same) {
        t->diagnostic.hint = hints[history];
        t->further_count = 0;
    }
    return same;
}

static bool is_right_under(trial *t, const tb_named_variant *other) {
    ascendc_tiling usual = *t->tiling;
    t->configuration.cube_tiling = other;
    tb_host_chip chip = chip_of(t);
    t->configuration.cube_tiling = NULL;
    t->mismatches.count = 0;
    bool right =
        tile_for(t, chip) != TRIAL_SOUND
            ? t->verdict == TRIAL_INFEASIBLE
            : tiling_hash(t->tiling) == tiling_hash(&usual) ||
                  trial_execute(t, &(run){RUN_CHECKED, t->criteria.data, NAN_POISON, "now"});
    const tb_ac_tiling *made = &t->tiling->result.matmul;
    if (!right)
        fail_within(&t->diagnostic.fault.detail,
                    "with --cube-tiling %s (single core %dx%d, base %dx%dx%d, iterateOrder %d)",
                    other->name, made->singleCoreM, made->singleCoreN, made->baseM, made->baseN,
                    made->baseK, made->iterateOrder);
    *t->tiling = usual;
    return right;
}

/* The vendor's GetTiling may give any legal tiling that keeps what the host has fixed. */
static bool is_right_under_other_tilings(trial *t) {
    bool is_free = t->tiling->result.matmul.usedCoreNum && !t->configuration.cube_tiling;
    for (int i = TB_USUAL_TILING + 1; is_free && i < TB_CUBE_VARIANTS; i++)
        if (!is_right_under(t, &tb_cube_variants[i])) {
            t->further_count = 0;
            return false;
        }
    return true;
}

/* The points of a sweep are held to the first, so only that one need be tried on other chips. */
bool passes_further_runs(trial *t) {
    mismatches plain = t->mismatches;
    bool is_first = keep_if_first(t);
    bool is_repeat = t->pins && !is_first && !is_fully_compared(t);
    bool right = is_repeat || (ignores_garbage(t) && (is_fully_compared(t) || is_steady(t)));
    if (right && !t->pins && t->criteria.data == DATA_FINITE)
        right = is_right_under_other_tilings(t) && is_same_after(t, AFTER_LARGER_CALLS) &&
                is_same_after(t, AFTER_SMALLER_CALLS);
    if (!right && is_first)
        forget_first(t);
    t->mismatches = right ? plain : (mismatches){0};
    return right;
}
