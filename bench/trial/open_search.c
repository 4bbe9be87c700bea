#include "bench/trial/open_search.h"

#include "bench/base/memory.h"

/* About so many plans for each policy and runs for each kernel, shared among the shapes. */
enum { MOST_PLANS = 250000, FEWEST_SHAPES = 300, KERNEL_CASES = 20000, FEWEST_KERNEL_SHAPES = 60 };

typedef struct {
    size_search search;
    const workload *first, *end;
    pool *storage;
    const workload *failing; /* with its letters */
} open_search;

typedef struct {
    open_search open;
    const axes *axes;
    const tb_policy *policy;
    trial *trial;
    search_result *result;
} policy_search;

static size_verdict worse(size_verdict a, size_verdict b) {
    return a > b ? a : b;
}

static size_verdict judge_plan(policy_search *p, const tb_footprint *footprint,
                               const configuration *c) {
    search_result *r = p->result;
    trial_verdict verdict = trial_plan_for(p->trial, footprint, &c->job.tiling);
    if (verdict == TRIAL_INFEASIBLE) {
        if (!r->infeasible++)
            r->why_not = p->trial->why_not;
        return SIZES_INFEASIBLE;
    }
    r->plans++;
    const char *fault = verdict == TRIAL_FAULTY ? p->trial->faults->name : NULL;
    return !fault ? SIZES_SOUND : strcmp(fault, "hang") ? SIZES_FAULTY : SIZES_FATAL;
}

static size_verdict judge_plans(size_search *search, const sizes *s, bool smallest, bool again) {
    policy_search *p = (policy_search *)search;
    search_result *r = p->result;
    const configuration *first = again ? r->configuration : p->axes->configurations;
    const configuration *end = first + (again ? 1 : p->axes->configuration_count);
    size_verdict verdict = SIZES_INFEASIBLE;
    for (const workload *w = p->open.first; w < p->open.end; w++) {
        if (!is_open(w) || (again && w != p->open.failing))
            continue;
        workload sized = with_sizes(w, &search->letters, s, p->open.storage);
        tb_footprint footprint;
        tb_error why_not;
        if (!workload_footprint(&sized, &footprint, &why_not)) {
            r->why_not = r->why_not.message[0] ? r->why_not : why_not;
            continue;
        }
        for (const configuration *c = first; c < end; c++) {
            if (c->job.tiling.policy != p->policy)
                continue;
            verdict = worse(verdict, judge_plan(p, &footprint, c));
            if (verdict < SIZES_FAULTY)
                continue;
            if (smallest) {
                p->open.failing = w;
                r->failing_size = footprint.elements;
                r->workload = sized;
                r->configuration = c;
                r->fault = p->trial->faults[0];
            }
            return verdict;
        }
    }
    return verdict;
}

void search_open_policy(const axes *a, const tb_policy *policy, pool *storage, search_result *r,
                        size_rule *sound_when) {
    const workload *first = a->workloads, *end = first + a->workload_count;
    int64_t each = 0;
    for (const workload *w = first; w < end; w++)
        each += is_open(w) && w->op->dtypes & TB_SET(w->dtype);
    each *= (int64_t)a->configuration_count / a->lists[AXIS_POLICY].count;
    policy_search p = {{{judge_plans, letters_of(first, end),
                         .most_shapes = FEWEST_SHAPES + MOST_PLANS / tb_max(each, 1)},
                        first,
                        end,
                        .storage = storage},
                       a,
                       policy,
                       .result = r};
    if (!p.open.search.letters.count || r->failing_size)
        return;
    p.open.search.explains_refusals = each == 1;
    workload any = with_sizes(first, &p.open.search.letters, &(sizes){{1, 1, 1, 1}}, storage);
    p.trial = trial_open(&any, USUAL_CRITERIA);
    search_sizes(&p.open.search);
    trial_close(p.trial);
    *sound_when = p.open.search.sound_when;
}

typedef struct {
    open_search open;
    kernel_search *all;
} operator_search;

static size_verdict judge_runs(size_search *search, const sizes *s, bool smallest, bool again) {
    operator_search *o = (operator_search *)search;
    kernel_search *all = o->all, own = *all;
    own.failing = NULL;
    if (again) {
        own.configurations = &all->failing->configuration;
        own.configuration_count = 1;
    }
    for (const workload *w = o->open.first; w < o->open.end && !own.failing; w++) {
        if (again && w != o->open.failing)
            continue;
        workload sized = with_sizes(w, &search->letters, s, o->open.storage);
        search_shapes(&own, &sized, &sized + 1);
        o->open.failing = own.failing && smallest ? w : o->open.failing;
    }
    size_verdict verdict = own.failing            ? SIZES_FAULTY
                           : own.runs > all->runs ? SIZES_SOUND
                                                  : SIZES_INFEASIBLE;
    all->runs = own.runs;
    all->infeasible = own.infeasible;
    all->why_not = own.why_not;
    trial *dropped = own.failing && smallest ? all->failing : own.failing;
    if (own.failing && smallest)
        all->failing = own.failing;
    if (dropped)
        trial_close(dropped);
    return verdict;
}

void search_open_kernel(kernel_search *s, const workload *first, const workload *end, pool *storage,
                        size_rule *sound_when) {
    int64_t each = 0;
    for (const workload *w = first; w < end; w++)
        each += w->op->dtypes & TB_SET(w->dtype) ? (int64_t)s->configuration_count : 0;
    int64_t shapes = tb_min(FEWEST_KERNEL_SHAPES + KERNEL_CASES / tb_max(each, 1), 1000);
    operator_search o = {{{judge_runs, letters_of(first, end), shapes, .runs_kernels = true},
                          first,
                          end,
                          .storage = storage},
                         s};
    search_sizes(&o.open.search);
    *sound_when = o.open.search.sound_when;
}
