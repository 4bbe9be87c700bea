#include <stdlib.h>

#include "bench/axes/front.h"
#include "bench/base/clock.h"
#include "bench/base/memory.h"
#include "bench/search/state.h"
#include "bench/sources/plugins/load.h"

enum { LARGE_SHRINKING_SECONDS = 2 };

static bool would_be_smallest(const search *s, const extents *at) {
    return !has_failed(&s->result) || compare_sizes(at, &s->result.failure.where.at) < 0;
}

case_verdict try_case(search *s, search_case c) {
    if (!would_be_smallest(s, &c.at))
        return CASE_INFEASIBLE;
    case_verdict verdict = attempt(s, &c);
    if (verdict >= CASE_FAULTY) {
        free(s->result.failure.reason);
        s->result.failure = s->latest;
        s->latest.reason = NULL;
        s->hung = verdict == CASE_HANGS;
    }
    return verdict;
}

/* With letters, it goes on after a failure, so that a rule can say which sizes pass. */
static void try_cells(search *s, size_cell *cells, size_t count, bool explains_refusals) {
    int64_t previous = 0;
    for (size_cell *cell = cells; cell < cells + count; cell++) {
        if (!cell->chosen)
            continue;
        search_case c = {cell->at, .passes_to = s->letters.count ? 0 : previous};
        previous = cell->at.sizes[0];
        if (!has_failed(&s->result))
            cell->verdict = try_case(s, c);
        else if (s->letters.count)
            cell->verdict = attempt(s, &c);
        if (cell->verdict == CASE_HANGS)
            return;
    }
    bool failed = has_failed(&s->result);
    if (s->letters.count && (failed || explains_refusals))
        s->result.sound_when =
            find_size_rule(&s->letters, cells, count, failed ? CASE_FAULTY : CASE_INFEASIBLE);
}

/* Whether there is time to try each size in a gap, or else only to halve it. */
static bool can_scan(const search *s, int64_t passes, int64_t gap) {
    return s->letters.count          ? gap <= 64
           : s->request.runs_kernels ? gap <= 1024 && passes <= 1 << 14
                                     : passes < 1 << 18;
}

/* Looks through the smaller cells that were passed over, and then below each size in turn. It ends
 * at a size that fails next to one that does not. */
static void shrink(search *s, const size_cell *cells, size_t count) {
    const search_case *smallest = &s->result.failure.where;
    search_case c = *smallest;
    c.probe = c.probe ? PROBE_BRIEF : PROBE_NONE;
    for (size_t i = 0; i < count; i++) {
        c.at = cells[i].at;
        if (!cells[i].chosen)
            try_case(s, c);
    }
    bool is_slow = s->request.runs_kernels && smallest->at.sizes[0] >= CHIP_FILLING_SIZE;
    double deadline = seconds_now() + LARGE_SHRINKING_SECONDS;
    int sizes = s->letters.count ? s->letters.count : smallest->at.rank == 1;
    for (int i = 0; i < sizes; i++) {
        for (int64_t passes = c.passes_to, gap; (gap = smallest->at.sizes[i] - passes) > 1;) {
            if (is_slow && seconds_now() > deadline)
                return;
            int64_t step = passes ? tb_min(gap / 2, passes) : gap / 2; /* small sizes cost less */
            c.at = smallest->at;
            c.at.sizes[i] = passes + (can_scan(s, passes, gap) ? 1 : step);
            if (try_case(s, c) < CASE_FAULTY)
                passes = c.at.sizes[i];
        }
    }
}

static void search_workloads_in_hand(search *s) {
    const search_request *all = &s->request;
    int64_t workloads = 0, requests = 0;
    for (const workload *w = all->workloads; w < all->workloads + all->workload_count; w++) {
        workloads += is_in_hand(s, w);
        if (is_in_hand(s, w) && w->op->dtypes & TB_SET(w->dtype))
            requests += (int64_t)all->configuration_count;
    }
    if (!workloads)
        return;
    size_t count;
    size_cell *cells = list_cells(s, requests, &count);
    try_cells(s, cells, count, !all->runs_kernels && requests == 1);
    if (!s->letters.count && !has_failed(&s->result))
        try_further_cases(s);
    if (has_failed(&s->result))
        shrink(s, cells, count);
    free(cells);
}

static void search_all_sizes(void *state) {
    search *s = state;
    const search_request *all = &s->request;
    letters found = {0};
    for (size_t i = 0; i < all->workload_count; i++)
        if (!add_letters(&found, &all->workloads[i], &s->error))
            return;
    if (!all->runs_kernels) {
        workload any = workload_of(all->workloads->op, all->workloads->dtype, (extents){1, {1}});
        s->prover = trial_open(&any, USUAL_CRITERIA);
        s->known = allocate(KNOWN_FOOTPRINTS, sizeof *s->known);
    }
    search_workloads_in_hand(s);
    if (found.count && !has_failed(&s->result)) {
        s->letters = found;
        search_workloads_in_hand(s);
    }
    if (s->prover)
        trial_close(s->prover);
    free(s->known);
}

static bool involves_plugins(const search_request *all) {
    bool involves = false;
    for (size_t i = 0; i < all->workload_count; i++)
        involves |= is_from_plugin(all->workloads[i].op);
    for (size_t i = 0; i < all->configuration_count; i++)
        involves |= is_from_plugin(all->configurations[i].job.tiling.policy);
    return involves;
}

static void search_and_keep_texts(void *state) {
    search *s = state;
    search_all_sizes(s);
    search_failure *failure = &s->result.failure;
    failure->reason = (char *)worker_text(main_worker(), failure->reason);
    worker_keep_texts(main_worker(), &failure->diagnostic);
    s->latest.reason = NULL;
}

/* There a plan or a run is only a call. If one ends the worker, the search starts over from here,
 * where each is a task of its own and can be blamed. */
static void search_in_worker(search *s) {
    search_failure *failure = &s->result.failure;
    if (trial_in_worker(search_and_keep_texts, s, sizeof *s)) {
        failure->reason = failure->reason ? format_text("%s", failure->reason) : NULL;
        return;
    }
    search_all_sizes(s);
    if (!has_failed(&s->result) && !*s->error.message)
        tb_fail(&s->error, "a plug-in crashed or hung once, and not when the search was repeated");
}

bool search_run(const search_request *request, search_result *result, tb_error *error) {
    search s = {.request = *request};
    if (request->keeps_shapes)
        try_case(&s, (search_case){0});
    else if (involves_plugins(request) && !has_tiling_function(request->workloads->op))
        search_in_worker(&s);
    else
        search_all_sizes(&s);
    free(s.latest.reason);
    *result = s.result;
    const search_case *c = &result->failure.where;
    if (has_failed(result))
        result->workload = with_sizes(c->workload, &s.letters, &c->at, &result->storage);
    *error = s.error;
    return !*s.error.message;
}

void search_result_free(search_result *r) {
    free(r->failure.reason);
    free(r->keys);
    pool_free(&r->storage);
}
