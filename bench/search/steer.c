/* The loop of a steered search. */
#include <inttypes.h>
#include <search.h>
#include <unistd.h>

#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/search/steered.h"

/* At an effort of 1. The search ends sooner after so many batches that did nothing new. */
enum { BUDGET = 8000000, BUDGET_AT_ONE_SHAPE = 1000000, IDLE_BATCHES = 16, BACKSTOP_S = 600 };
enum { SEEKING_BATCHES = 32, FEW_RUNS = 8 }; /* for an operator that takes few shapes */
enum { BATCH_WORK = 500000, FIRST_PROGRESS_S = 5 };

static const double SHARE_FOR_NEW_CODE = 0.3; /* beyond a phase's own */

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
