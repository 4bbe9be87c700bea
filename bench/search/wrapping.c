/* Sizes past 2^32 elements, at which a 32-bit size or offset wraps. */
#include "bench/base/memory.h"
#include "bench/search/steered.h"

static const outcome *probe(steering *s, steered_case c, probe_kind kind) {
    c.probe = kind;
    show_progress(s);
    const outcome *o = run_batch(s, &c, 1);
    if (o->verdict == TRIAL_UNABLE) /* for lack of addresses */
        s->result->not_followed = 1;
    return o;
}

/* A case that has passed, and the letter by which it grows. */
typedef struct {
    steered_case small;
    int letter;
    double excess; /* how many times the output is as large as the largest input; at least 1 */
} growth;

static steered_case at_size(const growth *g, double elements) {
    return grown(g->small, g->letter, elements / g->excess, false);
}

/* The last core's share starts just beyond 2^32. If that offset wraps, it starts in the first's. */
static steered_case past_the_wrap(steering *s, const growth *g) {
    const double margin = 0x1p22;
    int cores = probe(s, at_size(g, 0x1p31 - margin), PROBE_TILING)->cores_used;
    return at_size(g, 0x1p32 + (cores > 1 ? 0x1p32 / (cores - 1) : 0) + margin);
}

/* This takes little time however short the tiles are. Cores that also overlap below 2^32 may mean
 * to, as they could be writing the same values. */
static bool ends_overlap(steering *s, const growth *g, steered_case huge) {
    if (probe(s, at_size(g, 0x1p28), PROBE_ENDS)->verdict != TRIAL_SOUND)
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
static bool last_core_stays_low(steering *s, const growth *g) {
    const outcome *o = probe(s, at_size(g, 0x1p33), PROBE_LAST_CORE);
    return has_fault(o, "gap") && o->moved_data;
}

/* A kernel need not read all of an input. It is at fault if it gets far into one that is smaller.
 */
static void blame_reads(steering *s, const growth *g, steered_case huge) {
    const outcome *o = probe(s, at_size(g, 0x1p30), PROBE_LAST_CORE);
    if (o->verdict != TRIAL_SOUND || !o->moved_data)
        return;
    huge.probe = PROBE_LAST_CORE;
    note_sightings(s, &huge, probe(s, huge, PROBE_LAST_CORE));
}

static void doubt_offsets(steering *s, const steered_case *huge) {
    autofree char *shape = shapes_of(huge);
    tb_fail(&s->result->doubt,
            "its last core behaves as if a 32-bit offset wraps, and following all cores takes "
            "long; --shape %s --time-limit 600 does that",
            shape);
}

/* If the last core gets past 2^32, so do the others; if not, only following them all can tell why.
 * Addresses alone say nothing of a kernel whose path follows its data, as a small case shows. */
static void try_wrapping(steering *s, steered_case small, int letter) {
    if (probe(s, small, PROBE_BRIEF)->verdict != TRIAL_SOUND)
        return;
    steered_case large = grown(small, letter, 0x1p24, false);
    double excess = (double)probe(s, large, PROBE_TILING)->elements_out / elements_of(&large);
    const growth *g = &(growth){small, letter, fmax(excess, 1)};
    steered_case huge = past_the_wrap(s, g);
    const outcome *o = probe(s, huge, PROBE_LAST_CORE);
    if (has_fault(o, "unread")) {
        blame_reads(s, g, huge);
        return;
    }
    bool falls_short = o->verdict == TRIAL_WRONG, gave_up = o->gave_up;
    bool leaves_a_gap = has_fault(o, "gap");
    if (has_fault(o, "out-of-bounds") || has_fault(o, "ub-overflow")) { /* whatever the others do */
        huge.probe = PROBE_LAST_CORE;
        note_sightings(s, &huge, o);
        return;
    }
    if ((falls_short || gave_up) && ends_overlap(s, g, huge))
        return;
    if (falls_short) {
        o = probe(s, huge, PROBE_BRIEF);
        huge.probe = PROBE_BRIEF;
        note_sightings(s, &huge, o);
        gave_up = o->gave_up;
    }
    s->result->not_followed += gave_up;
    if (gave_up && leaves_a_gap && last_core_stays_low(s, g))
        doubt_offsets(s, &huge);
}

/* A fault that small cases have too says nothing of a wrap. */
static bool has_new_fault(const steering *s, size_t before) {
    for (const sighting *seen = s->sightings + before; seen < s->sightings + s->sighting_count;
         seen++) {
        const sighting *same = s->sightings;
        while (same->fault.id != seen->fault.id)
            same++;
        if (same >= s->sightings + before)
            return true;
    }
    return false;
}

void try_sizes_that_wrap(steering *s) {
    size_t before = s->sighting_count;
    for (const form *f = s->forms; f < s->forms + s->form_count; f++) {
        steered_case small;
        for (int way = 0, letter;
             (f->is_first || !f->level) && case_to_grow(s, f, way, &small, &letter); way++)
            if (!has_new_fault(s, before) && !*s->result->doubt.message &&
                !s->result->not_followed && may_go_on(s, INT64_MAX))
                try_wrapping(s, small, letter);
    }
}
