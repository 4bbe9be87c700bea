/* The loop of a steered search. */
#include <inttypes.h>
#include <search.h>
#include <unistd.h>

#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/search/steered.h"
#include "bench/sources/ascendc/tiling.h"
#include "bench/sources/ascendc/traced.h"

/* At an effort of 1. The search ends sooner after so many batches that did nothing new. */
enum { BUDGET = 8000000, BUDGET_AT_ONE_SHAPE = 1000000, IDLE_BATCHES = 16, BACKSTOP_S = 600 };
enum { SEEKING_BATCHES = 32, FEW_RUNS = 8 }; /* for an operator that takes few shapes */
enum { MOST_FOR_A_COMPARISON = 1 << 19 };    /* in elements, unless it leads to new code */
enum { BATCH_WORK = 500000, MOST_ON_DATA = 1 << 26, MOST_KEYS_BUILT = 3, FIRST_PROGRESS_S = 5 };

static const double SHARE_FOR_NEW_CODE = 0.3; /* beyond a phase's own */

static bool add_once(uint64_t **items, size_t *count, uint64_t item) {
    for (size_t i = 0; i < *count; i++)
        if ((*items)[i] == item)
            return false;
    *items = grow(*items, *count, sizeof item);
    (*items)[(*count)++] = item;
    return true;
}

static bool has(const uint64_t *items, size_t count, uint64_t item) {
    while (count && items[count - 1] != item)
        count--;
    return count;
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

/* Whether the case did something new. */
static bool learn(steering *s, const steered_case *c, const outcome *o) {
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

void show_progress(steering *s) {
    double now = seconds_now();
    if (s->request->hides_progress ||
        now - s->shown < (isatty(STDERR_FILENO) ? 1 : 4) * FIRST_PROGRESS_S)
        return;
    s->shown = now;
    fprintf(stderr, "%s: %" PRId64 " runs in %.0f s, and %d%% of the budget\n",
            s->request->workloads->op->name, s->result->checked, now - s->started,
            (int)tb_min(100 * s->work / s->budget, 100));
}

bool may_go_on(steering *s, int64_t most_work) {
    s->result->timed_out |= seconds_now() - s->started > BACKSTOP_S * fmax(s->request->effort, 1);
    return !*s->error.message && !s->result->timed_out && s->work < most_work;
}

static bool has_form(const steered_case *cases, size_t count, const form *f) {
    while (count && cases[count - 1].form != f)
        count--;
    return count;
}

/* Takes cases from the queue, from `next` on, up to one whose cost the others will tell. */
static size_t fill_batch(steering *s, size_t *next, steered_case *cases) {
    size_t count = 0;
    for (int64_t work = 0; count < BATCH && *next < s->queued && work < BATCH_WORK; ++*next) {
        steered_case c = s->queue[*next];
        cost_kind cost = fit_to_budget(s, &c);
        if (cost != COST_KNOWN && has_form(cases, count, c.form))
            break;
        cases[count++] = c;
        work += c.probe ? 0 : c.expected_work;
        if (cost == COST_OF_A_STEP) {
            s->queue[*next].steps++;
            break;
        }
    }
    return count;
}

static void add_case(steered_case **cases, size_t *count, steered_case c) {
    *cases = grow(*cases, *count, sizeof c);
    (*cases)[(*count)++] = c;
}

/* Moves the cases that have new code to the front of those that are left. False if there is none.
 */
static bool hurry_new_code(steering *s, size_t next) {
    size_t front = next;
    for (size_t i = next; i < s->queued; i++) {
        if (!s->queue[i].has_new_code)
            continue;
        steered_case c = s->queue[i];
        memmove(s->queue + front + 1, s->queue + front, (i - front) * sizeof c);
        s->queue[front++] = c;
    }
    return front > next;
}

/* Runs the queue, and what that adds to it, until so much of the budget is spent. The first batch
 * always runs. Returns whether any case did something new. */
static bool run_queue(steering *s, double share) {
    for (size_t i = 0; i < s->lead_count; i++)
        add_case(&s->queue, &s->queued, s->leads[i]);
    s->lead_count = 0;
    bool is_new = false;
    size_t next = 0;
    while (next < s->queued) {
        double most =
            (share + (hurry_new_code(s, next) ? SHARE_FOR_NEW_CODE : 0)) * (double)s->budget;
        if (!may_go_on(s, next ? (int64_t)most : INT64_MAX))
            break;
        steered_case cases[BATCH];
        size_t count = fill_batch(s, &next, cases);
        const outcome *outcomes = run_batch(s, cases, count);
        for (size_t i = 0; i < count && !*s->error.message; i++)
            is_new |= learn(s, &cases[i], &outcomes[i]);
        show_progress(s);
    }
    s->result->is_cut_short |= next < s->queued;
    for (; next < s->queued; next++)
        if (s->queue[next].is_lead)
            add_case(&s->leads, &s->lead_count, s->queue[next]);
    s->queued = 0;
    return is_new;
}

/* The search then goes on only for further faults, and with less patience. */
static bool has_plain_fault(const steering *s) {
    for (const sighting *seen = s->sightings; seen < s->sightings + s->sighting_count; seen++)
        if (seen->c.form->kind <= FORM_EQUAL && seen->level < GUESSED_CASE && elements_of(&seen->c))
            return true;
    return false;
}

static void explore(steering *s) {
    if (s->request->keeps_shapes) {
        propose_small_sizes(s);
        run_queue(s, 1e9);
        propose_data_and_cores(s);
        run_queue(s, 1);
        return;
    }
    propose_small_sizes(s);
    run_queue(s, 0.3);
    for (int n = 0;
         n < SEEKING_BATCHES && s->result->checked < FEW_RUNS && may_go_on(s, s->budget / 2); n++) {
        propose_any_sizes(s, BATCH);
        run_queue(s, 0.5);
    }
    propose_mutations(s, BATCH);
    run_queue(s, 0.42);
    propose_data_for_paths(s);
    propose_data_and_cores(s);
    run_queue(s, 0.6);
    propose_large_sizes(s);
    run_queue(s, 0.8);
    int idle = 0, most_idle = (int)ceil(IDLE_BATCHES * s->request->effort);
    while (idle < most_idle && may_go_on(s, has_plain_fault(s) ? s->budget / 2 : s->budget)) {
        propose_data_for_paths(s);
        propose_mutations(s, BATCH);
        idle = run_queue(s, 1) ? 0 : idle + (has_plain_fault(s) ? 4 : 1);
    }
    s->result->is_cut_short |= idle < most_idle;
    try_sizes_that_wrap(s);
}

static int by_place(const void *a, const void *b) {
    const tb_site *p = a, *q = b;
    return strcmp(p->file, q->file) ? strcmp(p->file, q->file) : p->line - q->line;
}

static void add_lines_not_run(steering *s, const user_library *kernel) {
    search_result *r = s->result;
    size_t count;
    autofree call_line *lines = list_call_lines(kernel, &count);
    for (size_t i = 0; i < count; i++) {
        if (!add_once(&s->lines_run, &s->line_count, lines[i].id))
            continue;
        r->lines_not_run = grow(r->lines_not_run, r->line_count, sizeof *r->lines_not_run);
        r->lines_not_run[r->line_count++] = (tb_site){lines[i].file, lines[i].line};
    }
}

/* Each key has a kernel of its own, which takes time to build. */
static void note_key(steering *s, const trial *t, uint64_t key) {
    search_result *r = s->result;
    size_t left_out = 0;
    for (size_t i = 0; i < r->key_count; i++) {
        if (r->keys[i].key == key)
            return;
        left_out += !r->keys[i].has_run;
    }
    bool has_run = has(s->keys_run, s->key_count, key);
    r->keys = grow(r->keys, r->key_count, sizeof *r->keys);
    r->keys[r->key_count++] = (tiling_key){key, has_run};
    if (has_run || r->finding_count || left_out >= MOST_KEYS_BUILT)
        return;
    const tb_tiling *on = &t->configuration.job.tiling;
    tb_host_call call = ((const ascendc_call *)t->call.front_state)->host;
    call.chip = tb_host_chip_of(on->target, on->cores);
    const user_library *kernel = build_kernel(t->tiling->host, &call, key, &(tb_error){""});
    if (kernel)
        add_lines_not_run(s, kernel);
}

static void list_what_was_left_out(steering *s) {
    search_result *r = s->result;
    for (size_t k = 0; k < s->kernel_count; k++) {
        pool storage = {0};
        configuration made;
        steered_case c = s->kernels[k];
        c.probe = PROBE_TILING;
        trial *t = run_case(s, &c, true, &made, &storage);
        const user_library *kernel = t->verdict == TRIAL_SOUND ? t->tiling->kernel : NULL;
        if (!kernel) { /* the tiling function reads data */
            trial_close(t);
            t = run_case(s, &s->kernels[k], true, &made, &storage);
            kernel = t->tiling->kernel;
        }
        for (size_t i = 0; kernel && i < kernel->key_count; i++)
            note_key(s, t, kernel->keys[i]);
        if (kernel)
            add_lines_not_run(s, kernel);
        trial_close(t);
        pool_free(&storage);
    }
    if (r->line_count)
        qsort(r->lines_not_run, r->line_count, sizeof *r->lines_not_run, by_place);
}

static void doubt_what_proves_nothing(steering *s) {
    search_result *r = s->result;
    if (!r->checked || r->finding_count || *r->doubt.message)
        return;
    for (size_t i = 0; s->request->is_full && i < r->key_count; i++)
        if (!r->keys[i].has_run)
            tb_fail(&r->doubt, "the search never reached the tiling key %" PRIu64, r->keys[i].key);
    if (!s->was_judged)
        tb_fail(&r->doubt, "the reference gave no value that an output can hold");
    if (!s->moved_data)
        tb_fail(&r->doubt, "no run moved any data");
}

bool search_steered(const search_request *request, search_result *result, tb_error *error) {
    steering *s = allocate(1, sizeof *s);
    s->request = request;
    s->result = result;
    s->domain = domain_of(request->workloads->op);
    s->random.seed = request->criteria.seed;
    s->budget =
        1 + (int64_t)(request->effort * (request->keeps_shapes ? BUDGET_AT_ONE_SHAPE : BUDGET));
    s->started = s->shown = seconds_now();
    if (list_forms(s))
        explore(s);
    close_lanes(s);
    if (!*s->error.message) {
        conclude_findings(s);
        list_what_was_left_out(s);
        doubt_what_proves_nothing(s);
    }
    result->work = s->work;
    *error = s->error;
    for (size_t i = 0; i < s->sighting_count; i++)
        free(s->sightings[i].code);
    tdestroy(s->tried, keep_pooled);
    void *lists[] = {
        s->forms, s->corpus, s->sightings, s->kernels, s->kernel_digests, s->lines_run, s->keys_run,
        s->costs, s->leads,  s->queue,     s};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    return !*error->message;
}
