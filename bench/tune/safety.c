#include "bench/tune/safety.h"

#include <inttypes.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/versions.h"
#include "tiling/generation.h"

static bool limits_cores(const configuration *c) {
    return c->job.tiling.cores < c->job.tiling.target->cores;
}

/* The source's constants serve every chip of its prototype, and not only the tuned one. */
static configuration *on_each_chip(const ascendc_op *op, const configuration *c, size_t *count) {
    const tb_host_prototype *p = op->prototype;
    configuration *all = allocate(1 + p->chip_count, sizeof *all);
    *count = 0;
    all[(*count)++] = *c;
    for (int i = 0; i < p->chip_count; i++) {
        const tb_target *chip = tb_chip_for_config(p->chips[i]);
        for (size_t k = 0; chip && k < *count; k++)
            chip = all[k].job.tiling.target->generation == chip->generation ? NULL : chip;
        if (!chip)
            continue;
        configuration *added = &all[(*count)++];
        *added = *c;
        added->ub = 0;
        added->job.tiling.target = chip;
        added->job.tiling.cores =
            limits_cores(c) ? (int)tb_min(c->job.tiling.cores, chip->cores) : chip->cores;
    }
    return all;
}

static configuration without_changes(configuration c) {
    c.version = NULL;
    c.set = c.fields = NULL;
    c.job.tiling.cores = c.job.tiling.target->cores;
    return c;
}

/* The result lasts as long as `s`, but moves with the next search. NULL if it could not be made. */
static const search_result *search_sizes(safety *s, const ascendc_op *op, configuration c,
                                         const edited_files *edits, tb_error *error) {
    const tb_op *traced = &copy_op(op, edits, TRACE_BLOCKS)->op;
    ascendc_options options = *op->options;
    options.ops = (op_list){1, &traced};
    axes a = {.takes_letters = true, .given[AXIS_TARGET] = format_text(TB_USUAL_CHIP)};
    c.version = NULL;
    search_request request = {.runs_kernels = true,
                              .criteria = s->criteria,
                              .most_elements = INT64_MAX,
                              .effort = s->effort,
                              .cores_chosen = limits_cores(&c)};
    request.criteria.checked = true;
    autofree configuration *configurations = on_each_chip(op, &c, &request.configuration_count);
    s->results = grow(s->results, s->result_count, sizeof *s->results);
    search_result *r = &s->results[s->result_count++];
    *r = (search_result){0};
    bool done = ascendc_adjust_axes(&options, &a, error) && axes_expand(&a, error);
    request.workloads = a.workloads;
    request.workload_count = a.workload_count;
    request.configurations = configurations;
    done = done && search_run(&request, r, error);
    for (size_t i = 0; done && i < r->finding_count; i++)
        r->findings[i].workload = workload_copy(r->findings[i].workload, &r->storage);
    for (size_t i = 0; done && i < r->refusal_count; i++)
        r->refusals[i].workload = workload_copy(r->refusals[i].workload, &r->storage);
    axes_free(&a);
    return done ? r : NULL;
}

/* The finding's call, under another choice. */
static trial_verdict try_call(const finding *f, const ascendc_op *op, const configuration *choice) {
    workload w = f->workload;
    w.op = &op->op;
    configuration c = f->configuration;
    c.set = choice ? choice->set : NULL;
    c.fields = choice ? choice->fields : NULL;
    c.job.tiling.cores = c.job.tiling.target->cores;
    if (choice && limits_cores(choice))
        c.job.tiling.cores = (int)tb_min(c.job.tiling.cores, choice->job.tiling.cores);
    trial *t = trial_open(&w, f->criteria);
    t->hides_warnings = true;
    trial_verdict verdict = trial_plan(t, &c);
    trial_close(t);
    return verdict;
}

/* Following so large a call takes long; the search knows quicker ways. */
static bool is_huge(const finding *f) {
    return f->is_rare && product_of(&f->workload.shape);
}

static bool source_fails_too(safety *s, const ascendc_op *op, const configuration *c, finding f) {
    if (!is_huge(&f))
        return try_call(&f, op, NULL) == TRIAL_WRONG;
    const search_result *r = search_sizes(s, op, without_changes(*c), NULL, &(tb_error){""});
    return r && r->finding_count;
}

static char *describe_finding(const finding *f) {
    autofree char *shape = axis_text(AXIS_SHAPE, &f->workload, NULL),
                  *dtype = axis_text(AXIS_DTYPE, &f->workload, NULL);
    const char *fault = f->diagnostic.fault.name;
    return format_text("%s at %s %s on %s", fault ? fault : "a refusal", dtype, shape,
                       f->configuration.job.tiling.target->name);
}

static safety_verdict keep_break(safety *s, const finding *f, char **words) {
    if (!is_huge(f)) {
        s->breaks = grow(s->breaks, s->break_count, sizeof *s->breaks);
        s->breaks[s->break_count++] = *f;
    }
    *words = describe_finding(f);
    return UNSAFE;
}

static safety_verdict read_findings(safety *s, const ascendc_op *op, const configuration *c,
                                    search_result r, char **words) {
    for (const finding *f = r.findings; f < r.findings + r.finding_count; f++)
        if (!source_fails_too(s, op, c, *f))
            return keep_break(s, f, words);
    autofree char *first = describe_finding(r.findings);
    *words = format_text("only on the tuned workloads, since the source as it is fails on others "
                         "(%s); see 'tilebench check'",
                         first);
    return UNCHECKED;
}

safety_verdict check_safety(safety *s, const ascendc_op *op, const configuration *c,
                            const edited_files *edits, char **words) {
    tb_error error = {"--effort is 0"};
    const search_result *r =
        s->effort > 0 ? search_sizes(s, op, edits ? without_changes(*c) : *c, edits, &error) : NULL;
    for (size_t i = 0; r && i < r->refusal_count; i++)
        if (try_call(&r->refusals[i], op, NULL) == TRIAL_SOUND)
            return keep_break(s, &r->refusals[i], words);
    if (r && r->finding_count)
        return read_findings(s, op, c, *r, words);
    if (!r || *r->doubt.message || !r->checked) {
        *words = format_text("only on the tuned workloads: %s", !r ? error.message
                                                                : *r->doubt.message
                                                                    ? r->doubt.message
                                                                    : r->why_not.message);
        return UNCHECKED;
    }
    *words = format_text("%s in %" PRId64 " runs over %s%s",
                         left_nothing_out(r) ? "sound" : "no fault found", r->checked,
                         op->spec.path ? "the spec's sizes" : "all sizes",
                         r->uncompared ? ", but some outputs have no reference" : "");
    return SAFE;
}

char *break_shared_with_others(const safety *s, const ascendc_op *op, const configuration *c) {
    for (const finding *f = s->breaks; f != s->breaks + s->break_count; f++)
        if (try_call(f, op, c) == (f->diagnostic.fault.name ? TRIAL_WRONG : TRIAL_INFEASIBLE) &&
            try_call(f, op, NULL) != TRIAL_WRONG)
            return describe_finding(f);
    return NULL;
}

void safety_free(safety *s) {
    for (size_t i = 0; i < s->result_count; i++)
        search_result_free(&s->results[i]);
    free(s->results);
    free(s->breaks);
}
