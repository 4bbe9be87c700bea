/* What a steered search learns from the outcome of each case. */
#include "bench/base/memory.h"
#include "bench/search/steered.h"

enum { MOST_FOR_A_COMPARISON = 1 << 19 }; /* in elements, unless it leads to new code */
enum { MOST_ON_DATA = 1 << 26 };

bool add_once(uint64_t **items, size_t *count, uint64_t item) {
    for (size_t i = 0; i < *count; i++)
        if ((*items)[i] == item)
            return false;
    *items = grow(*items, *count, sizeof item);
    (*items)[(*count)++] = item;
    return true;
}

int list_code(const outcome *o, uint16_t *code) {
    int count = 0;
    for (int i = 0; i < o->trace.feature_count; i++)
        if (o->trace.features[i] < FEATURE_OF_COMPARISON)
            code[count++] = o->trace.features[i];
    for (int i = 0; i < o->trace.line_count; i++)
        code[count++] = FEATURE_OF_KERNEL | random_at(0, o->trace.lines[i]) % FEATURE_OF_KERNEL;
    if (o->kernel)
        code[count++] = FEATURE_OF_COMPARISON | random_at(0, o->key) % FEATURE_OF_COMPARISON;
    return count;
}

int level_of(const steering *s, const steered_case *c) {
    bool is_stated = s->domain->is_given || c->form->kind == FORM_STATED;
    bool has_its_data =
        c->data == s->request->criteria.data || s->domain->data_kinds >> c->data & 1;
    bool is_guess = !has_its_data || (!is_stated && !product_of(&c->at));
    return (c->form->kind == FORM_STATED ? 0 : c->form->level) + is_guess * GUESSED_CASE;
}

/* Whether it reached code that no case had. */
static bool note_code(steering *s, const steered_case *c, const outcome *o) {
    uint16_t code[MOST_FEATURES + MOST_LINES + 1];
    int level = 1 + level_of(s, c);
    bool is_new = false, has_passed = o->verdict == TRIAL_SOUND && !c->probe && is_telling(c);
    for (int i = list_code(o, code); i--;) {
        uint16_t *plainest = &s->plainest[code[i]];
        is_new |= !*plainest;
        *plainest = *plainest && *plainest < level ? *plainest : level;
        s->has_passed_there[code[i]] |= has_passed;
    }
    return is_new;
}

static uint64_t kernel_of(const steered_case *c, const outcome *o) {
    return random_at(c->form->workload.dtype, o->key) +
           c->configuration->job.tiling.target->generation->id;
}

/* Whether it has passed, with elements enough to show a kind of data, through a new call. */
static bool note_path(steering *s, const steered_case *c, const outcome *o) {
    enum { PASSED_THROUGH = 1 << 7, FEWEST = 16 };
    if (o->verdict != TRIAL_SOUND || c->probe || c->form->kind > FORM_OMITS ||
        elements_of(c) < FEWEST || !product_of(&c->at))
        return false;
    bool is_new = false;
    for (int i = 0; i < o->trace.line_count; i++) {
        uint8_t *seen =
            &s->features[random_at(kernel_of(c, o), o->trace.lines[i]) % sizeof s->features];
        is_new |= !(*seen & PASSED_THROUGH);
        *seen |= PASSED_THROUGH;
    }
    return is_new;
}

/* Whether it has a feature that no case had about so many times. Each kernel has its own. */
static bool note_features(steering *s, const steered_case *c, const outcome *o) {
    uint64_t kernel = kernel_of(c, o);
    bool is_new = false;
    for (int i = 0; i < o->trace.feature_count; i++) {
        uint16_t feature = o->trace.features[i];
        bool is_kernels = feature & FEATURE_OF_KERNEL;
        if (is_kernels && o->verdict != TRIAL_SOUND)
            continue;
        uint8_t *seen = &s->features[random_at(kernel, feature) % sizeof s->features];
        int hits = is_kernels ? o->hits[i] : 1;
        uint8_t range = 1 << ((hits > 1) + (hits > 2) + (hits > 7) + (hits == UINT8_MAX));
        is_new |= !(*seen & range);
        *seen |= range;
    }
    return is_new;
}

static void keep(steering *s, const steered_case *c, const outcome *o, bool opens_path) {
    s->corpus = grow(s->corpus, s->corpus_count, sizeof *s->corpus);
    specimen *p = &s->corpus[s->corpus_count++];
    *p = (specimen){{c->form, c->configuration, c->at, c->cores, c->data, c->seed, c->probe},
                    .passed = o->verdict == TRIAL_SOUND && !c->probe,
                    .opens_path = opens_path,
                    .cores_used = o->cores_used};
    memcpy(p->comparison_counts, o->trace.comparison_counts, sizeof p->comparison_counts);
    memcpy(p->comparisons, o->trace.comparisons, sizeof p->comparisons);
    memcpy(p->tiling_words, o->tiling_words, sizeof p->tiling_words);
}

/* One row, less than a block, or zeros pass under many a wrong reading of the shapes. */
bool is_telling(const steered_case *c) {
    bool is = elements_of(c) >= 16 && c->data != DATA_ZERO && c->data != DATA_TINY;
    for (int i = 0; i < c->at.rank; i++)
        is &= c->at.sizes[i] > 1;
    return is;
}

static void count_run(steering *s, const steered_case *c, const outcome *o) {
    search_result *r = s->result;
    r->checked++;
    r->uncompared |= o->uncompared;
    s->moved_data |= o->moved_data;
    s->was_judged |= o->was_judged || o->uncompared;
    for (int i = 0; i < o->trace.line_count; i++)
        add_once(&s->lines_run, &s->line_count, o->trace.lines[i]);
    if (o->kernel)
        add_once(&s->keys_run, &s->key_count, o->key);
    c->form->accepted += product_of(&c->at) > 0;
    c->form->passed += o->verdict == TRIAL_SOUND;
    size_t known = s->kernel_count;
    if (o->kernel && add_once(&s->kernel_digests, &s->kernel_count, o->kernel)) {
        s->kernels = grow(s->kernels, known, sizeof *c);
        s->kernels[known] = *c;
    }
}

static void keep_refusal(steering *s, const steered_case *c) {
    search_result *r = s->result;
    finding f = {with_sizes(&c->form->workload, &c->form->letters, &c->at, &r->storage),
                 *c->configuration, s->request->criteria};
    r->refusals = grow(r->refusals, r->refusal_count, sizeof f);
    r->refusals[r->refusal_count++] = f;
    if (s->domain->states_shapes && c->form->kind == FORM_STATED && c->at.rank &&
        (!r->refused_shapes || elements_of(c) < s->refused_elements)) {
        r->refused_shapes = pool_take(&r->storage, shapes_of(c));
        s->refused_elements = elements_of(c);
    }
}

static void count_refusal(steering *s, const steered_case *c, const outcome *o) {
    search_result *r = s->result;
    if (o->was_refused && !c->probe && !c->cores && product_of(&c->at) > 0)
        keep_refusal(s, c);
    r->outside += o->is_outside;
    r->infeasible += !o->is_outside;
    if (*r->why_not.message && (o->is_outside || r->infeasible > 1))
        return;
    autofree char *shapes = shapes_of(c);
    if (c->at.rank)
        tb_fail(&r->why_not, "%s (at the shape %s)", o->why_not.message, shapes);
    else
        r->why_not = o->why_not;
}

/* A tiling function that does something new at a large size gets the kernel to follow. */
static void follow_tiling(steering *s, steered_case c, const outcome *o) {
    c.probe = elements_of(&c) <= MOST_ON_DATA ? PROBE_NONE : PROBE_BRIEF;
    c.is_lead = c.has_new_code = true;
    if (o->verdict == TRIAL_WRONG)
        note_sightings(s, &c, o);
    else if (o->kernel && !c.probe)
        propose(s, c);
}

static void note_that_it_works(form *f, const extents *at) {
    f->passed_at = f->works ? f->passed_at : *at;
    f->works = true;
    for (int i = 0; i < at->rank; i++)
        f->free_letters |= (unsigned)(at->sizes[i] != f->passed_at.sizes[i]) << i;
}

bool learn(steering *s, const steered_case *c, const outcome *o) {
    s->work += o->work;
    bool is_meant = c->form->kind <= FORM_EQUAL && level_of(s, c) < GUESSED_CASE;
    if (o->verdict == TRIAL_UNABLE && ((is_meant && !c->probe) || o->has_broken_spec) &&
        !*s->error.message)
        s->error = o->why_not;
    if (o->verdict == TRIAL_UNABLE)
        return false;
    bool has_new_code = note_code(s, c, o), is_new = note_features(s, c, o);
    if (c->probe == PROBE_TILING) {
        if (has_new_code || o->verdict == TRIAL_WRONG ||
            (is_new && c->is_lead && elements_of(c) <= MOST_FOR_A_COMPARISON))
            follow_tiling(s, *c, o);
    } else if (o->verdict == TRIAL_INFEASIBLE) {
        count_refusal(s, c, o);
    } else {
        count_run(s, c, o);
        note_cost(s, c, o->work_without_faults);
        note_sightings(s, c, o);
    }
    if (o->verdict == TRIAL_SOUND && !c->probe) {
        is_new |= !c->form->letters.count || (!c->form->works && is_telling(c));
        if (is_telling(c))
            note_that_it_works(c->form, &c->at);
    }
    s->result->has_doubt |= o->has_doubt && is_meant && o->verdict == TRIAL_SOUND;
    if (is_meant && o->verdict == TRIAL_SOUND && product_of(&c->at) > 0 &&
        !*s->result->misinferred.message)
        s->result->misinferred = o->misinferred;
    if (o->warnings & ~s->warnings && is_meant && o->verdict == TRIAL_SOUND) {
        s->warnings |= o->warnings;
        pool storage = {0};
        trial_close(run_case(s, c, true, &(configuration){0}, &storage));
        pool_free(&storage);
    }
    propose_for_constants(s, c, o);
    bool opens_path = note_path(s, c, o);
    if (is_new || opens_path || !s->corpus_count)
        keep(s, c, o, opens_path);
    return is_new;
}
