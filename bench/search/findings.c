/* Turns what a steered search saw into findings: which faults count, and in what order. */
#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/search/smallest.h"
#include "bench/sources/ascendc/operator.h"

enum { LEAST_SHRINKING_WORK = 200000, ROOMY_ROW = 16 };

static const char WRAP_HINT[] =
    "a 32-bit offset wraps here; use 64 bits in the tiling data and in the kernel";

static bool is_smaller(const steered_case *a, const steered_case *b) {
    double p = elements_of(a), q = elements_of(b);
    return p != q ? p && (!q || p < q) : !a->cores && b->cores; /* an empty one is the last */
}

void note_sightings(steering *s, const steered_case *c, const outcome *o) {
    /* No chip has so few cores, so a tiling function may count on more. */
    for (int i = 0; i < o->fault_count && (o->kernel || !c->cores); i++) {
        int level = level_of(s, c);
        sighting *seen = s->sightings, *end = seen + s->sighting_count;
        while (seen < end && (seen->fault.id != o->faults[i].id || seen->c.form != c->form ||
                              seen->level != level))
            seen++;
        if (seen == end) {
            s->sightings = grow(s->sightings, s->sighting_count, sizeof *seen);
            seen = &s->sightings[s->sighting_count++];
            *seen = (sighting){o->faults[i], *c, level};
        }
        seen->has_had_room |=
            c->at.rank < 2 || (is_telling(c) && c->at.sizes[c->at.rank - 1] >= ROOMY_ROW);
        if (seen->times++ && !is_smaller(c, &seen->c))
            continue;
        seen->c = *c;
        free(seen->code);
        seen->code = allocate(o->trace.feature_count + o->trace.line_count + 1, sizeof *seen->code);
        seen->code_count = list_code(o, seen->code);
    }
}

/* Each asks about a level, whatever the dtype. */
static bool level_works(const steering *s, int level) {
    for (const form *f = s->forms; f < s->forms + s->form_count; f++)
        if (f->level == level && f->works)
            return true;
    return false;
}

/* A dimension that works at one size only is meant to have that size. */
static bool level_takes_any_size(const steering *s, int level) {
    for (const form *f = s->forms; f < s->forms + s->form_count; f++)
        if (f->level == level && f->works && f->free_letters == (1U << f->letters.count) - 1)
            return true;
    return false;
}

/* Other shapes could cure such a fault. */
static bool is_about_extent(const fault_id *fault) {
    return !strcmp(fault->name, "out-of-bounds") || !strcmp(fault->name, "gap") ||
           !strcmp(fault->name, "crash");
}

static int plainest_accepted(const steering *s) {
    int level = INT32_MAX;
    for (const form *f = s->forms; f < s->forms + s->form_count; f++)
        level = f->accepted ? (int)tb_min(level, f->level) : level;
    return level;
}

static const form *plainest_working(const steering *s, form_kind from, form_kind to) {
    const form *best = NULL;
    for (const form *f = s->forms; f < s->forms + s->form_count; f++)
        if (f->works && f->kind >= from && f->kind <= to && (!best || f->level < best->level))
            best = f;
    return best;
}

/* The author evidently meant a guess that reaches code which no plainer call does, unless that code
 * passes in another form and never in this. */
static bool reaches_its_own_code(const steering *s, const sighting *seen) {
    for (int i = 0; i < seen->code_count && seen->c.form->level > plainest_accepted(s); i++)
        if (s->plainest[seen->code[i]] == 1 + seen->level &&
            (!s->has_passed_there[seen->code[i]] || level_works(s, seen->c.form->level)) &&
            plainest_working(s, FORM_STATED, FORM_RELATED))
            return true;
    return false;
}

/* Other shapes could not cure it. */
static bool is_in_every_run(const steering *s, const fault_id *fault) {
    int64_t times = 0, runs = 0;
    for (const sighting *seen = s->sightings; seen < s->sightings + s->sighting_count; seen++)
        times += seen->fault.id == fault->id ? seen->times : 0;
    for (const form *f = s->forms; f < s->forms + s->form_count; f++)
        runs += f->accepted;
    return 4 * times >= 3 * runs && !plainest_working(s, FORM_STATED, FORM_ATTRIBUTE) &&
           !is_about_extent(fault);
}

static bool counts(const steering *s, const sighting *seen) {
    const form *f = seen->c.form;
    int plainest = plainest_accepted(s);
    if (seen->level >= GUESSED_CASE || s->guesses_attributes)
        return false;
    if (f->kind == FORM_STATED || reaches_its_own_code(s, seen))
        return true;
    if (f->kind == FORM_OMITS)
        return level_works(s, plainest);
    if (f->kind != FORM_EQUAL)
        return false;
    if (!s->domain->is_given)
        return (f->level <= plainest && level_takes_any_size(s, f->level) &&
                (seen->has_had_room || !is_about_extent(&seen->fault))) ||
               is_in_every_run(s, &seen->fault);
    /* One that takes a flat tensor takes any rank, unless its rows are for broadcasting. */
    return f->level <= plainest ||
           (!plainest &&
            (level_works(s, f->level) || !plainest_working(s, FORM_RELATED, FORM_RELATED)));
}

static const char *kept(steering *s, const char *text) {
    return text ? pool_text(&s->result->storage, text) : NULL;
}

static bool is_reported(const search_result *r, const tb_diagnostic *d) {
    for (const finding *f = r->findings; f < r->findings + r->finding_count; f++)
        if (id_of(&f->diagnostic).id == id_of(d).id)
            return true;
    return false;
}

/* Adds nothing if the case passes when it has more time. One that cannot run again ends the search.
 */
static void add_finding(steering *s, steered_case c, uint64_t fault, const char *hint) {
    search_result *r = s->result;
    finding f = {0};
    trial *t = run_case(s, &c, true, &f.configuration, &r->storage);
    f.is_rare = fmax(elements_of(&c), (double)t->footprint.elements) >= 0x1p32 || !elements_of(&c);
    if (t->verdict == TRIAL_UNABLE)
        s->error = t->why_not;
    for (int i = 0; t->verdict == TRIAL_WRONG && i < t->further_count; i++)
        if (id_of(&t->further[i]).id == fault) {
            t->diagnostic = t->further[i];
            f.is_further = true;
        }
    if (t->verdict == TRIAL_WRONG && !is_reported(r, &t->diagnostic)) {
        t->diagnostic.hint = hint ? hint : t->diagnostic.hint;
        f.workload = t->workload;
        f.criteria = t->criteria;
        f.diagnostic = t->diagnostic;
        f.diagnostic.fault.name = kept(s, f.diagnostic.fault.name);
        f.diagnostic.site.file = kept(s, f.diagnostic.site.file);
        f.reason = pool_take(&r->storage, trial_reason(t, "\n  "));
        r->findings = grow(r->findings, r->finding_count, sizeof f);
        r->findings[r->finding_count++] = f;
    }
    trial_close(t);
}

/* The order in which a reader wants them: what counts, the usual, the plain, the small. */
static bool comes_before(const sighting *a, const sighting *b) {
    bool rare[] = {a->c.probe || !elements_of(&a->c), b->c.probe || !elements_of(&b->c)};
    if (a->counts != b->counts)
        return a->counts;
    if (rare[0] != rare[1])
        return rare[1];
    return a->level != b->level ? a->level < b->level : is_smaller(&a->c, &b->c);
}

/* The first that is left, which takes all of its fault's with it; or NULL. */
static const sighting *take_next(steering *s) {
    sighting *first = NULL, *end = s->sightings + s->sighting_count;
    for (sighting *seen = s->sightings; seen < end; seen++)
        if (!seen->is_taken && (!first || comes_before(seen, first)))
            first = seen;
    for (sighting *seen = s->sightings; first && seen < end; seen++)
        seen->is_taken |= seen->fault.id == first->fault.id;
    return first;
}

static void explain_guesses(steering *s, const sighting *first) {
    search_result *r = s->result;
    const form *works = plainest_working(s, FORM_STATED, FORM_OUTPUTS);
    if (works)
        r->passing_shapes = pool_take(&r->storage, passing_shapes(s, works));
    autofree char *hint =
        works && works->kind == FORM_OUTPUTS
            ? format_text(
                  "InferShape copies the input's shape to the output; --shape %s replaces it",
                  r->passing_shapes)
            : NULL;
    add_finding(s, shrunk(s, first, SHRINKING_WORK), first->fault.id, kept(s, hint));
    r->fails_on_guesses = r->finding_count;
}

/* The spec's reference has not refused that value, though `attrs` does not list it. */
static const char *failed_attributes(steering *s) {
    const op_spec *spec = &((const ascendc_op *)s->request->workloads->op)->spec;
    for (const sighting *seen = s->sightings; seen < s->sightings + s->sighting_count; seen++) {
        const form *f = seen->c.form;
        int a = f->attribute;
        if (f->kind == FORM_ATTRIBUTE && seen->level < GUESSED_CASE && spec->takes_attribute[a] &&
            prototype_of(f->workload.op)->attr_defaults[a].type == TB_HOST_INT)
            return f->workload.text_attrs;
    }
    return NULL;
}

void conclude_findings(steering *s) {
    search_result *r = s->result;
    for (sighting *seen = s->sightings; seen < s->sightings + s->sighting_count; seen++)
        seen->counts = counts(s, seen);
    int64_t work = SHRINKING_WORK;
    const sighting *next;
    while ((next = take_next(s)) && next->counts) {
        steered_case c = shrunk(s, next, work);
        size_t before = r->finding_count;
        add_finding(s, c, next->fault.id, c.probe == PROBE_ENDS ? WRAP_HINT : NULL);
        if (!before && r->finding_count && !c.probe)
            r->sound_when = rule_for(s, c);
        work = tb_max(work / 2, LEAST_SHRINKING_WORK);
    }
    r->failed_attrs = failed_attributes(s);
    /* An operator that works on plain calls need not take the others. */
    bool is_established = s->domain->is_given || s->forms->kind == FORM_STATED ||
                          level_takes_any_size(s, plainest_accepted(s));
    while (next && is_established &&
           (next->c.form->kind != FORM_EQUAL || next->level >= GUESSED_CASE))
        next = take_next(s);
    if (next && !r->finding_count && !s->domain->is_given) {
        explain_guesses(s, next);
    } else if (next && !r->finding_count) {
        r->failed_guess = pool_take(&r->storage, shapes_of(&next->c));
    }
}
