#include "bench/search/smallest.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"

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

static bool has_asked_data(const steering *s, const steered_case *c) {
    return c->data == s->request->criteria.data && c->seed == s->request->criteria.seed;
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
    if (!has_asked_data(k->s, &k->c))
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

/* With all of its elements along one of the other form's letters. */
static bool still_fails_in(shrinking *k, form *other) {
    steered_case c = k->c;
    double elements = elements_of(&c);
    c.form = other;
    c.at.rank = other->letters.count;
    for (int i = 0; i < c.at.rank; i++) {
        for (int j = 0; j < c.at.rank; j++)
            c.at.sizes[j] = i == j ? (int64_t)elements : 1;
        if (elements_of(&c) == elements && k->s->work <= k->most_work && still_fails(k, c))
            return true;
    }
    return false;
}

static void lower_rank(shrinking *k) {
    form *own = k->c.form;
    for (int rank = 1; own->kind <= FORM_EQUAL && rank < own->workload.shape.rank; rank++)
        for (form *f = own - own->level; f < own; f++)
            if (f->kind == own->kind && f->workload.shape.rank == rank && f->passed &&
                still_fails_in(k, f))
                return;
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

steered_case shrunk(steering *s, const sighting *seen, int64_t work) {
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
    lower_rank(&k);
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

size_rule rule_for(steering *s, steered_case c) {
    enum { REQUESTS = 200 };
    const letters *l = &c.form->letters;
    bool is_users = c.form->kind == FORM_STATED && l->count && l->count <= MOST_LISTED_LETTERS;
    for (int i = 0; i < l->count; i++)
        is_users &= isupper((unsigned char)l->names[i]) != 0;
    if (!is_users || !c.form->passed || !has_asked_data(s, &c))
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

char *passing_shapes(steering *s, const form *f) {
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
