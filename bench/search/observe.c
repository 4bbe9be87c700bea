/* Runs one case of a steered search, and writes down what happened. */
#include "bench/base/hash.h"
#include "bench/search/steered.h"
#include "bench/sources/ascendc/tiling.h"
#include "bench/spec/spec.h"

/* Limits on a task's basic blocks. A kernel that does all by scalars has some 20 for an element. */
enum {
    BLOCKS = 2000000,
    BLOCKS_PER_BYTE = 50,
    MOST_BYTES_COUNTED = 1 << 20,
    BLOCKS_PER_EXPECTED_WORK = 64,
    BLOCKS_OF_A_SHORT_PROBE = 8000000,
    BLOCKS_OF_A_LONG_PROBE = 40000000
};

/* Work is counted, in units of about a microsecond. */
enum { WORK_OF_TILING = 500, WORK_OF_LAUNCH = 800, WORK_OF_FAULT = 4000, SLOW_PYTHON = 100000 };
enum { BYTES_PER_WORK = 100, EFFORT_PER_WORK = 1000, BLOCKS_PER_WORK = 8, WORK_OF_CRASH = 60000 };
/* An output without a reference is made again in other ways, and a wrong one is weighed. */
enum { RUNS_IF_UNCOMPARED = 3, MORE_RUNS_IF_WRONG = 3 };

/* Outputs may be far larger than inputs. */
enum { MOST_BYTES = 16 << 20, MOST_BYTES_PER_ELEMENT = 32 };

static trial *open_case(const steering *s, const steered_case *c, configuration *made,
                        pool *storage) {
    workload w = with_sizes(&c->form->workload, &c->form->letters, &c->at, storage);
    w.is_invented = c->form->letters.count;
    criteria judged = s->request->criteria;
    judged.data = c->data;
    judged.seed = c->seed;
    *made = *c->configuration;
    if (c->cores)
        made->job.tiling.cores = c->cores;
    trial *t = trial_open(&w, judged);
    t->probe = c->probe;
    t->waivers = s->request->waivers;
    t->threads = 1;
    return t;
}

static int64_t bytes_of(const trial *t) {
    return t->footprint.bytes_read + t->footprint.bytes_written;
}

static int64_t most_blocks(const trial *t, const steered_case *c) {
    if (c->probe)
        return c->probe == PROBE_LAST_CORE || c->has_new_code ? BLOCKS_OF_A_SHORT_PROBE
                                                              : BLOCKS_OF_A_LONG_PROBE;
    return BLOCKS + BLOCKS_PER_BYTE * tb_min(bytes_of(t), MOST_BYTES_COUNTED) +
           BLOCKS_PER_EXPECTED_WORK * c->expected_work;
}

trial *run_case(const steering *s, const steered_case *c, bool is_patient, configuration *made,
                pool *storage) {
    coverage *seen = worker_coverage(main_worker());
    coverage_reset(seen, is_patient ? 0 : BLOCKS);
    trial *t = open_case(s, c, made, storage);
    t->hides_warnings = !is_patient;
    bool is_asked_for = !c->form->letters.count;
    seen->most_blocks = c->probe || !(is_patient || is_asked_for) ? most_blocks(t, c) : 0;
    if (c->probe == PROBE_TILING) {
        trial_tile(t, made);
    } else if (!c->probe && !is_asked_for && t->exists &&
               (double)bytes_of(t) > MOST_BYTES + MOST_BYTES_PER_ELEMENT * elements_of(c)) {
        t->verdict = TRIAL_INFEASIBLE;
        tb_fail(&t->why_not, "its outputs are too large to try");
    } else {
        trial_run(t, made);
    }
    seen->most_blocks = 0;
    return t;
}

/* An endless loop is stopped at any of its lines. */
fault_id id_of(const tb_diagnostic *d) {
    fault_id f = {0};
    snprintf(f.name, sizeof f.name, "%s", d->fault.name);
    f.id = hash_bytes(0, f.name, sizeof f.name);
    if (d->site.file && strcmp(f.name, "endless-loop") != 0)
        f.id = hash_bytes(f.id + d->site.line, d->site.file, strlen(d->site.file));
    return f;
}

static void note_tiling(const trial *t, outcome *o) {
    const tb_host_tiling *made = &t->tiling->result;
    const char *library = t->tiling->kernel->path;
    o->kernel = hash_bytes(0, library, strlen(library)) | 1;
    o->key = made->key;
    o->elements_out = t->footprint.elements;
    o->cores_used = (int)made->cores;
    memcpy(o->tiling_words, made->data, tb_min(sizeof o->tiling_words, (int64_t)made->size));
}

bool has_fault(const outcome *o, const char *name) {
    return o->fault_count && !strcmp(o->faults->name, name);
}

/* A launch that fails may be repeated in a new worker, so its blocks are not counted. Only Python
 * that loops over its elements is slow enough to matter, and that can only be timed. */
static void count_work(const trial *t, const steered_case *c, double python_s, outcome *o) {
    bool is_stopped = has_fault(o, "endless-loop");
    int64_t bytes = c->probe ? 0 : tb_min(bytes_of(t), INT32_MAX);
    int64_t launch = o->kernel && c->probe != PROBE_TILING
                         ? WORK_OF_LAUNCH + bytes / BYTES_PER_WORK + t->effort / EFFORT_PER_WORK
                         : 0;
    int64_t work = WORK_OF_TILING + launch * (o->uncompared ? RUNS_IF_UNCOMPARED : 1);
    work += !o->fault_count || is_stopped ? o->trace.blocks[1] / BLOCKS_PER_WORK : 0;
    int64_t in_python = (int64_t)(1e6 * python_s);
    o->work = o->work_without_faults = in_python > tb_max(SLOW_PYTHON, 4 * work) ? in_python : work;
    o->work += is_stopped || has_fault(o, "crash") ? WORK_OF_CRASH
               : o->fault_count                    ? WORK_OF_FAULT
                                                   : 0;
    o->work += has_fault(o, "wrong-result") ? launch * MORE_RUNS_IF_WRONG : 0;
}

void observe(const steering *s, const steered_case *c, outcome *o) {
    pool storage = {0};
    configuration made;
    double python_s = spec_seconds();
    trial *t = run_case(s, c, false, &made, &storage);
    const coverage *seen = worker_coverage(main_worker());
    *o = (outcome){t->verdict, t->why_not, .trace = seen->seen};
    for (int i = 0; i < o->trace.feature_count; i++)
        o->hits[i] = seen->hits[o->trace.features[i]];
    o->is_outside = t->verdict == TRIAL_INFEASIBLE && is_outside_domain(&t->why_not);
    o->gave_up = t->gave_up;
    o->was_refused = t->verdict == TRIAL_INFEASIBLE && t->was_refused;
    if (t->exists)
        o->misinferred = ((const ascendc_call *)t->call.front_state)->misinferred;
    if (t->verdict == TRIAL_WRONG && t->tiling->misses_a_dimension &&
        c->form->kind != FORM_STATED) {
        o->verdict = t->verdict = TRIAL_INFEASIBLE;
        tb_fail(&o->why_not, "the tiling function reads a dimension that the shape lacks");
    }
    if (t->exists && t->tiling->kernel)
        note_tiling(t, o);
    for (int i = 0; t->verdict == TRIAL_WRONG && i <= t->further_count; i++) {
        const tb_diagnostic *d = i ? &t->further[i - 1] : &t->diagnostic;
        if (!t->waivers || !tb_waives(t->waivers, d))
            o->faults[o->fault_count++] = id_of(d);
    }
    for (int i = 0; o->kernel && i < tb_output_count(&t->call); i++)
        o->uncompared |= !is_compared(t, i) << i;
    o->warnings = t->warnings;
    o->has_doubt = t->has_doubt;
    o->has_broken_spec = spec_is_broken();
    o->moved_data = t->moved_data;
    o->was_judged = t->was_judged;
    count_work(t, c, spec_seconds() - python_s, o);
    trial_close(t);
    pool_free(&storage);
}
