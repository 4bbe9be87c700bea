#include "bench/trial/kernel_search.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/hash.h"
#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/sources/plugins/crash.h"
#include "bench/sources/plugins/load.h"
#include "bench/trial/diagnose.h"

enum {
    SMALL_SIZES = 130,       /* every size up to this, which is past one repeat of f16 */
    LAST_BOUNDARY = 1 << 12, /* then around each power of two up to this, and around 3 times it */
    UB_FILLING_BYTES = 1 << 20,
    SCAN_SIZES = 1024,
};

typedef struct {
    const configuration *configurations;
    size_t configuration_count;
    int64_t most_elements;
    uint64_t *seen; /* the runs of the workload in hand */

    int64_t runs, infeasible, too_large;
    tb_error why_not;
    workload failing;
    const configuration *failing_under; /* NULL while all is well */
    tb_diagnostic diagnostic;
} search;

/* A kernel cannot tell targets apart, so runs with the same plan and the same rules are alike. */
static bool is_new_run(search *s, size_t *seen_count, const tb_job *job, const tb_config *config) {
    const tb_target *target = config->tiling.target;
    const tb_plan *plan = tb_job_plan(job);
    const int64_t rules[] = {plan->dynamic,          target->partial_blocks, target->block_bytes,
                             config->tiling.buffers, (intptr_t)config->isa,  tb_job_store(job)};
    uint64_t hash = hash_bytes(hash_bytes(0, rules, sizeof rules), plan->shares,
                               plan->cores * sizeof *plan->shares);
    for (size_t i = 0; i < *seen_count; i++)
        if (s->seen[i] == hash)
            return false;
    s->seen[(*seen_count)++] = hash;
    return true;
}

/* Of the reasons, too many buffers is the one that lies with the operator. */
static void count_infeasible(search *s, const tb_call *call, const tb_tiling *tiling,
                             const tb_error *why_not) {
    tb_footprint footprint;
    tb_call_footprint(call, &footprint);
    if (tb_fits_queues(&footprint, tiling->target, tiling->buffers, &s->why_not) && !s->infeasible)
        s->why_not = *why_not;
    s->infeasible++;
}

static bool fails_on(search *s, const workload *w, verifier *v) {
    size_t seen_count = 0;
    for (size_t i = 0; i < s->configuration_count; i++) {
        const configuration *c = &s->configurations[i];
        crash_blame("checking", w, c);
        tb_error why_not;
        tb_job *job = tb_job_create(v->operands->call, &c->job, &why_not);
        if (!job) {
            count_infeasible(s, v->operands->call, &c->job.tiling, &why_not);
            continue;
        }
        tb_diagnostic found;
        bool is_new = is_new_run(s, &seen_count, job, &c->job);
        bool failed = is_new && !diagnose(v, job, &c->job.tiling, NULL, &found);
        tb_job_destroy(job);
        s->runs += is_new;
        if (failed) {
            s->failing = *w;
            s->failing_under = c;
            s->diagnostic = found;
            return true;
        }
    }
    return false;
}

static void require_room(const tb_call *call) {
    int64_t bytes = operands_bytes(call, CACHE_WARM);
    if (bytes > 16 * UB_FILLING_BYTES && bytes > free_memory())
        die("running %s at this shape needs %s, and only %s is free", call->op->name,
            show_bytes(bytes).text, show_bytes(free_memory()).text);
}

static bool fails(search *s, const workload *w) {
    tb_call call;
    tb_error why_not;
    if (!workload_call(w, &call, &why_not)) {
        if (!s->why_not.message[0])
            s->why_not = why_not;
        return false;
    }
    bool failed = false;
    if (tb_elements(&call.out) > s->most_elements) {
        s->too_large++;
    } else {
        require_room(&call);
        operands o;
        verifier v;
        operands_create(&o, &call, CACHE_WARM, 1);
        verifier_start(&v, &o);
        failed = fails_on(s, w, &v);
        verifier_free(&v);
        operands_free(&o);
    }
    call_free(&call);
    return failed;
}

static bool fails_at(search *s, workload w, int64_t size) {
    w.shape = (extents){1, {size}};
    return fails(s, &w);
}

/* Every small size, then one below, at and one above each boundary; 0 after the last. */
static int64_t next_size(int64_t size) {
    if (size < SMALL_SIZES)
        return size + 1;
    for (int64_t power = 128; power <= LAST_BOUNDARY; power *= 2)
        for (int64_t boundary = 2 * power; boundary <= 3 * power; boundary += power)
            if (size <= boundary)
                return tb_max(size + 1, boundary - 1);
    return 0;
}

/* A failure may have begun anywhere above the last size that passed. */
static void shrink(search *s, int64_t passes) {
    s->configurations = s->failing_under;
    s->configuration_count = 1;
    for (int64_t gap; (gap = s->failing.shape.sizes[0] - passes) > 1;) {
        int64_t size = passes + (gap > SCAN_SIZES ? gap / 2 : 1);
        if (!fails_at(s, s->failing, size))
            passes = size;
    }
}

static void search_all_sizes(search *s, const workload *first, const workload *end) {
    int64_t passes = 0;
    for (int64_t size = 1; size && !s->failing_under; size = next_size(size)) {
        for (const workload *w = first; w < end && !fails_at(s, *w, size);)
            w++;
        passes = s->failing_under ? passes : size;
    }
    for (const workload *w = first; w < end && !s->failing_under; w++)
        fails_at(s, *w, UB_FILLING_BYTES / tb_dtype_size(w->dtype) + 1);
    if (s->failing_under)
        shrink(s, passes);
}

static void show_failure(const search *s, bool is_smallest) {
    const tb_op *op = s->failing.op;
    const tb_fault *fault = &s->diagnostic.fault;
    char *text = diagnostic_text(&s->diagnostic, op, "\n  ");
    char *flags = axes_flags(&s->failing, s->failing_under);
    printf("%s: FAULTY kernel.", op->name);
    if (is_smallest)
        printf(" The smallest failing case has a shape of %" PRId64 ":", s->failing.shape.sizes[0]);
    printf("\n%s\n  see it: tilebench trace %s%s --dump %d:%" PRId64 "\n", text, flags,
           plugin_flags(), (int)tb_max(fault->core, 0), tb_max(fault->tile, 0));
    free(flags);
    free(text);
}

static bool conclude(const search *s, const tb_op *op, bool all_sizes) {
    if (s->failing_under) {
        show_failure(s, all_sizes);
        return false;
    }
    if (s->runs)
        printf("%s: the kernel is sound in %" PRId64 " checked run%s\n", op->name, s->runs,
               plural(s->runs));
    if (s->too_large)
        printf("%s: the kernel was not run above %" PRId64 " elements; --checked runs it\n",
               op->name, s->most_elements);
    if (!s->runs && !s->too_large)
        printf("%s: the kernel could not run in any case: %s\n", op->name, s->why_not.message);
    else if (s->infeasible)
        printf("  and infeasible in %" PRId64 " case%s, such as: %s\n", s->infeasible,
               plural(s->infeasible), s->why_not.message);
    return s->runs || s->too_large;
}

static int check_each_op(const axes *a, bool all_sizes, int64_t most_elements) {
    int status = 0;
    uint64_t *seen = allocate(a->configuration_count, sizeof *seen);
    const workload *last = a->workloads + a->workload_count, *end;
    for (const workload *first = a->workloads; first < last; first = end) {
        for (end = first; end < last && end->op == first->op;)
            end++;
        search s = {a->configurations, a->configuration_count, most_elements, .seen = seen};
        fflush(stdout); /* the kernel may crash */
        if (all_sizes)
            search_all_sizes(&s, first, end);
        for (const workload *w = first; !all_sizes && w < end && !fails(&s, w);)
            w++;
        if (!conclude(&s, first->op, all_sizes))
            status = EXIT_WRONG;
    }
    free(seen);
    return status;
}

int check_kernels_at_all_sizes(const axes *a) {
    return check_each_op(a, true, INT64_MAX);
}

int check_kernels_at_shapes(const axes *a, int64_t most_elements) {
    return check_each_op(a, false, most_elements);
}
