/* Turns what a steered search saw into findings: which faults count, and their smallest cases. */
#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/search/steered.h"
#include "bench/sources/ascendc/operator.h"

enum { SHRINKING_WORK = 1500000, LEAST_SHRINKING_WORK = 200000, ROOMY_ROW = 16 };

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

typedef struct {
    steering *s;
    steered_case c;
    fault_id fault;
    int64_t most_work;
} shrinking;

static const outcome *attempt_one(steering *s, const steered_case *c) {
    static outcome o;
    observe(s, c, &o);
    s->work += o.work;
    show_progress(s);
    return &o;
}

/* The line of a gap, or of a full UB, changes with the size. */
static bool is_same_fault(const fault_id *a, const fault_id *b) {
    bool moves = !strcmp(a->name, "gap") || !strcmp(a->name, "ub-overflow");
    return a->id == b->id || (moves && !strcmp(a->name, b->name));
}

/* If so, that is the smallest case from now on. */
static bool still_fails(shrinking *k, steered_case c) {
    const outcome *o = attempt_one(k->s, &c);
    for (int i = 0; i < o->fault_count; i++)
        if (is_same_fault(&o->faults[i], &k->fault) && (o->kernel || !c.cores))
            return k->c = c, true;
    return false;
}

static case_verdict try_smaller(void *state, const extents *at) {
    shrinking *k = state;
    steered_case c = k->c;
    c.at = *at;
    c.expected_work =
        (int64_t)((double)c.expected_work * product_of(at) / fmax(product_of(&k->c.at), 1));
    return k->s->work > k->most_work ? CASE_HANGS : still_fails(k, c) ? CASE_FAULTY : CASE_SOUND;
}

static void simplify_settings(shrinking *k) {
    const criteria *asked = &k->s->request->criteria;
    steered_case c = k->c;
    c.cores = 0;
    if (k->c.cores)
        still_fails(k, c);
    c = k->c;
    c.data = asked->data;
    c.seed = asked->seed;
    if (c.data != k->c.data || c.seed != k->c.seed)
        still_fails(k, c);
}

/* The same elements may also fail in the plainest form, where one letter takes the others' place.
 */
static void simplify_form(shrinking *k) {
    steered_case c = k->c;
    c.form -= c.form->level;
    if (c.form == k->c.form || k->c.form->kind > FORM_EQUAL || !c.form->works ||
        !c.form->letters.count)
        return;
    c.at = sizes_in(c.form, &k->c, 1);
    c.at.sizes[0] = 1;
    c.at.sizes[0] = (int64_t)(elements_of(&k->c) / fmax(elements_of(&c), 1));
    still_fails(k, c);
}

/* A fault that the last core has by itself may need no wrap, and so a far smaller size. */
static void halve_longest_size(shrinking *k) {
    for (steered_case c = k->c; elements_of(&c) > 1; c = k->c) {
        int64_t *longest = c.at.sizes;
        for (int64_t *size = c.at.sizes; size < c.at.sizes + c.at.rank; size++)
            longest = *size > *longest ? size : longest;
        *longest /= 2;
        if (!*longest || !still_fails(k, c))
            return;
    }
}

static steered_case shrunk(steering *s, const sighting *seen, int64_t work) {
    shrinking k = {s, seen->c, seen->fault};
    if (k.c.probe == PROBE_LAST_CORE)
        halve_longest_size(&k);
    if (k.c.probe)
        return k.c;
    simplify_form(&k);
    simplify_settings(&k);
    k.most_work = s->work + work; /* one large case that hangs could have used it all */
    for (int round = 0; round < 1 + (k.c.at.rank > 1); round++) {
        extents at = k.c.at;
        for (int i = 0; i < at.rank; i++)
            shrink_size(&at, i, 0,
                        (size_trier){try_smaller, &k, .first_scan = 34, .last_scan = 16});
    }
    simplify_settings(&k);
    return k.c;
}

static case_verdict try_sizes(void *state, const extents *at) {
    shrinking *k = state;
    if (k->most_work && k->s->work > k->most_work)
        return CASE_HANGS;
    steered_case c = k->c;
    c.at = *at;
    trial_verdict verdict = attempt_one(k->s, &c)->verdict;
    return verdict == TRIAL_SOUND   ? CASE_SOUND
           : verdict == TRIAL_WRONG ? CASE_FAULTY
                                    : CASE_INFEASIBLE;
}

/* Only in the user's own letters, and not for a fault that needs other data. */
static size_rule rule_for(steering *s, steered_case c) {
    enum { REQUESTS = 200 };
    const letters *l = &c.form->letters;
    bool is_users = c.form->kind == FORM_STATED && l->count && l->count <= MOST_LISTED_LETTERS;
    for (int i = 0; i < l->count; i++)
        is_users &= isupper((unsigned char)l->names[i]) != 0;
    const criteria *asked = &s->request->criteria;
    if (!is_users || !c.form->passed || c.data != asked->data || c.seed != asked->seed)
        return (size_rule){""};
    shrinking k = {s, c, .most_work = s->work + 2 * (int64_t)SHRINKING_WORK};
    size_t count;
    autofree size_cell *cells = list_cells(l, true, REQUESTS, &count);
    for (size_t i = 0, most_work = s->work + SHRINKING_WORK; i < count; i++)
        if ((cells[i].chosen &= s->work < (int64_t)most_work))
            cells[i].verdict = try_sizes(&k, &cells[i].at);
    /* The smallest failing case and its neighbours give a bound its place. */
    for (int i = -1; i < c.at.rank; i++) {
        size_cell near = {c.at, true};
        if (i >= 0 && --near.at.sizes[i] < 1)
            continue;
        near.verdict = i < 0 ? CASE_FAULTY : try_sizes(&k, &near.at);
        cells = or_die(reallocarray(cells, count + 1, sizeof *cells));
        cells[count++] = near;
    }
    return find_size_rule(l, cells, count, CASE_FAULTY, (size_trier){try_sizes, &k}, 1 << 17);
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

/* The form, with the smallest size that passes in place of each letter that is not free. */
static char *passing_shapes(steering *s, const form *f) {
    enum { MOST_TO_VARY = 8192 }; /* elements, since each size then grows in turn */
    static const int sizes[] = {1, 2, 3, 4, 8, 16, 17, 32, 64, 128, 256};
    const specimen *p = s->corpus;
    while (p->c.form != f || !p->passed || !is_telling(&p->c))
        p++;
    shrinking k = {s, p->c};
    extents at = k.c.at, shown = at;
    for (int i = 0; i < at.rank - 1; i++) { /* or the last block's padding could hide a fault */
        extents larger = at;
        larger.sizes[i] = tb_max(at.sizes[i], 64);
        if (product_of(&larger) <= MOST_TO_VARY && try_sizes(&k, &larger) == CASE_SOUND)
            at = larger;
    }
    for (int i = at.rank; i--;) {
        int64_t least = at.sizes[i], before = least;
        bool is_free = true;
        for (size_t n = 0; n < COUNT_OF(sizes); n++) {
            at.sizes[i] = sizes[n];
            case_verdict verdict = try_sizes(&k, &at);
            is_free &= verdict != CASE_FAULTY;
            least = verdict == CASE_SOUND ? tb_min(least, sizes[n]) : least;
        }
        at.sizes[i] = is_free ? before : least;
        shown.sizes[i] = is_free ? -f->letters.names[i] : least;
    }
    workload w = with_sizes(&f->workload, &f->letters, &shown, &s->result->storage);
    return pattern_text(&w);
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
