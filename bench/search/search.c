#include <stdlib.h>

#include "bench/axes/front.h"
#include "bench/base/memory.h"
#include "bench/search/state.h"
#include "bench/search/steered.h"
#include "bench/sources/plugins/load.h"

static bool would_be_smallest(const search *s, const extents *at) {
    return !has_failed(s) || compare_sizes(at, &s->failure.where.at) < 0;
}

case_verdict try_case(search *s, search_case c) {
    if (!would_be_smallest(s, &c.at))
        return CASE_INFEASIBLE;
    case_verdict verdict = attempt(s, &c);
    if (verdict >= CASE_FAULTY) {
        free(s->failure.reason);
        s->failure = s->latest;
        s->latest.reason = NULL;
        s->hung = verdict == CASE_HANGS;
    }
    return verdict;
}

static case_verdict try_smaller(void *state, const extents *at) {
    search *s = state;
    search_case c = s->failure.where;
    c.at = *at;
    return (case_verdict)tb_min(try_case(s, c), CASE_FAULTY);
}

static case_verdict attempt_all(void *state, const extents *at) {
    search *s = state;
    search_result counted = s->result;
    case_verdict verdict = attempt(s, &(search_case){*at});
    s->result = counted;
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
        if (!has_failed(s))
            cell->verdict = try_case(s, c);
        else if (s->letters.count)
            cell->verdict = attempt(s, &c);
        if (cell->verdict == CASE_HANGS)
            return;
    }
    bool failed = has_failed(s);
    if (s->letters.count && (failed || explains_refusals))
        s->result.sound_when = find_size_rule(
            &s->letters, cells, count, failed ? CASE_FAULTY : CASE_INFEASIBLE,
            (size_trier){attempt_all, s}, s->request.runs_kernels ? 1 << 14 : 1 << 24);
}

/* Looks through the smaller cells that were passed over, and then below each size in turn. */
static void shrink(search *s, const size_cell *cells, size_t count) {
    const search_case *smallest = &s->failure.where;
    for (size_t i = 0; i < count; i++)
        if (!cells[i].chosen)
            try_smaller(s, &cells[i].at);
    size_trier t = {try_smaller, s};
    if (s->letters.count || s->request.runs_kernels)
        t.last_scan = s->letters.count ? 64 : smallest->passes_to <= 1 << 13 ? 1024 : 0;
    else
        t.first_scan = 1 << 18;
    extents at = smallest->at;
    for (int i = 0; i < (s->letters.count ? s->letters.count : at.rank == 1); i++)
        shrink_size(&at, i, smallest->passes_to, t);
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
    size_cell *cells = list_cells(&s->letters, all->runs_kernels, requests, &count);
    try_cells(s, cells, count, !all->runs_kernels && requests == 1);
    if (!s->letters.count && !has_failed(s))
        try_further_cases(s);
    if (has_failed(s))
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
    if (found.count > MOST_LISTED_LETTERS) {
        tb_fail(&s->error, "--shape has more than %d letters", MOST_LISTED_LETTERS);
        return;
    }
    if (!all->runs_kernels) {
        workload any = workload_of(all->workloads->op, all->workloads->dtype, (extents){1, {1}});
        s->prover = trial_open(&any, USUAL_CRITERIA);
        s->known = allocate(KNOWN_FOOTPRINTS, sizeof *s->known);
    }
    search_workloads_in_hand(s);
    if (found.count && !has_failed(s)) {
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
    search_failure *failure = &s->failure;
    failure->reason = (char *)worker_text(main_worker(), failure->reason);
    worker_keep_texts(main_worker(), &failure->diagnostic);
    s->latest.reason = NULL;
}

/* There a plan or a run is only a call. If one ends the worker, the search starts over from here,
 * where each is a task of its own and can be blamed. */
static void search_in_worker(search *s) {
    search_failure *failure = &s->failure;
    if (trial_in_worker(search_and_keep_texts, s, sizeof *s)) {
        failure->reason = failure->reason ? format_text("%s", failure->reason) : NULL;
        return;
    }
    search_all_sizes(s);
    if (!has_failed(s) && !*s->error.message)
        tb_fail(&s->error, "a plug-in crashed or hung once, and not when the search was repeated");
}

static void add_finding(search *s) {
    search_result *r = &s->result;
    const search_case *c = &s->failure.where;
    r->findings = allocate(r->finding_count = 1, sizeof *r->findings);
    *r->findings = (finding){with_sizes(c->workload, &s->letters, &c->at, &r->storage),
                             *c->configuration, s->request.criteria, s->failure.diagnostic,
                             pool_take(&r->storage, s->failure.reason)};
}

bool search_run(const search_request *request, search_result *result, tb_error *error) {
    *result = (search_result){0};
    if (has_tiling_function(request->workloads->op))
        return search_steered(request, result, error);
    search s = {.request = *request};
    if (request->keeps_shapes)
        try_case(&s, (search_case){0});
    else if (involves_plugins(request))
        search_in_worker(&s);
    else
        search_all_sizes(&s);
    free(s.latest.reason);
    if (has_failed(&s))
        add_finding(&s);
    *result = s.result;
    *error = s.error;
    return !*s.error.message;
}

void search_result_free(search_result *r) {
    free(r->findings);
    free(r->refusals);
    free(r->lines_not_run);
    free(r->keys);
    pool_free(&r->storage);
}
