/* Sizes past 2^32 elements, at which a 32-bit size or offset wraps. */
#include "bench/base/memory.h"
#include "bench/search/steered.h"

static const outcome *probe(steering *s, steered_case c, probe_kind kind) {
    c.probe = kind;
    return run_batch(s, &c, 1);
}

/* The last core's share starts just beyond 2^32. If that offset wraps, it starts in the first's. */
static steered_case past_the_wrap(steering *s, steered_case small, int letter) {
    const double margin = 0x1p22;
    int cores = probe(s, grown(small, letter, 0x1p31 - margin, false), PROBE_TILING)->cores_used;
    return grown(small, letter, 0x1p32 + (cores > 1 ? 0x1p32 / (cores - 1) : 0) + margin, false);
}

/* This takes little time however short the tiles are. Cores that also overlap below 2^32 may mean
 * to, as they could be writing the same values. */
static bool ends_overlap(steering *s, steered_case small, steered_case huge, int letter) {
    if (probe(s, grown(small, letter, 0x1p28, false), PROBE_ENDS)->verdict != TRIAL_SOUND)
        return false;
    const outcome *o = probe(s, huge, PROBE_ENDS);
    huge.probe = PROBE_ENDS;
    bool overlaps = has_fault(o, "overlap") || has_fault(o, "out-of-bounds");
    if (overlaps)
        note_sightings(s, &huge, o);
    return overlaps;
}

/* It may have no work, or a share just before the end. At twice the size, that share is past 2^32.
 */
static bool last_core_stays_low(steering *s, steered_case small, int letter) {
    const outcome *o = probe(s, grown(small, letter, 0x1p33, false), PROBE_LAST_CORE);
    return has_fault(o, "gap") && o->moved_data;
}

static void doubt_offsets(steering *s, const steered_case *huge) {
    pool storage = {0};
    workload w = with_sizes(&huge->form->workload, &huge->form->letters, &huge->at, &storage);
    autofree char *shape = axis_text(AXIS_SHAPE, &w, NULL);
    tb_fail(&s->result->doubt,
            "its last core behaves as if a 32-bit offset wraps, and following all cores takes "
            "long; --shape %s --time-limit 600 does that",
            shape);
    pool_free(&storage);
}

/* If the last core gets past 2^32, so do the others; if not, only following them all can tell why.
 * Addresses alone say nothing of a kernel whose path follows its data, as a small case shows. */
static void try_wrapping(steering *s, steered_case small, int letter) {
    if (probe(s, small, PROBE_BRIEF)->verdict != TRIAL_SOUND)
        return;
    steered_case huge = past_the_wrap(s, small, letter);
    const outcome *o = probe(s, huge, PROBE_LAST_CORE);
    bool falls_short = o->verdict == TRIAL_WRONG, gave_up = o->gave_up;
    bool leaves_a_gap = has_fault(o, "gap");
    if (has_fault(o, "out-of-bounds") || has_fault(o, "ub-overflow")) { /* whatever the others do */
        huge.probe = PROBE_LAST_CORE;
        note_sightings(s, &huge, o);
        return;
    }
    if ((falls_short || gave_up) && ends_overlap(s, small, huge, letter))
        return;
    if (falls_short) {
        o = probe(s, huge, PROBE_BRIEF);
        huge.probe = PROBE_BRIEF;
        note_sightings(s, &huge, o);
        gave_up = o->gave_up;
    }
    s->result->not_followed += gave_up;
    if (gave_up && leaves_a_gap && last_core_stays_low(s, small, letter))
        doubt_offsets(s, &huge);
}

void try_sizes_that_wrap(steering *s) {
    size_t before = s->sighting_count;
    for (const form *f = s->forms; f < s->forms + s->form_count; f++) {
        steered_case small;
        for (int way = 0, letter;
             (f->is_first || !f->level) && case_to_grow(s, f, way, &small, &letter); way++)
            if (s->sighting_count == before && !*s->result->doubt.message &&
                !s->result->not_followed && may_go_on(s, INT64_MAX))
                try_wrapping(s, small, letter);
    }
}
