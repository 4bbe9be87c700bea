#include "kernels/steps/estimate.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "kernels/steps/front.h"

/* A long share is timed at this many tiles and at twice as many, and the rest is like those. */
enum { SAMPLE_TILES = 16 };

bool tb_is_timed_by_steps(const tb_op *op) {
    for (int i = 0; tb_isa_at(i); i++)
        for (const tb_op *const *own = tb_isa_at(i)->loops->ops; *own; own++)
            if (*own == op)
                return false;
    return tb_kind_of(op) == &tb_elementwise_kind || tb_kind_of(op) == &tb_gathering_kind;
}

/* The call again, with addresses that read as zeros, for a kernel that looks at its tensors. */
typedef struct {
    tb_call call;
    tb_tensor *inputs;
    void *zeros;
    int64_t bytes;
    tb_job *job;
} stand_in;

static int64_t reach_of(const tb_tensor *t) {
    int64_t elements = 1;
    for (int d = 0; d < t->rank; d++)
        elements += tb_max(t->shape[d] - 1, 0) * llabs(t->strides[d]);
    return elements * tb_dtype_size(t->dtype);
}

static bool open_stand_in(stand_in *s, const tb_call *call, const tb_tiling *tiling) {
    *s = (stand_in){*call, calloc(call->input_count, sizeof *s->inputs), MAP_FAILED,
                    .bytes = reach_of(&call->out)};
    for (int i = 0; i < call->input_count; i++)
        s->bytes = tb_max(s->bytes, reach_of(&call->inputs[i]));
    s->zeros = mmap(NULL, 2 * s->bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!s->inputs)
        return false;
    s->call.inputs = s->inputs;
    s->call.out.data = s->zeros == MAP_FAILED ? NULL : (char *)s->zeros + s->bytes;
    for (int i = 0; i < call->input_count; i++) {
        s->inputs[i] = call->inputs[i];
        s->inputs[i].data = s->call.out.data;
    }
    tb_config config = {*tiling, .threads = 1, .isa = tb_isa_best()};
    config.tiling.path = TB_PATH_STAGED;
    tb_error why_not;
    s->job = tb_job_create(&s->call, &config, &why_not);
    return s->job;
}

static void close_stand_in(stand_in *s) {
    if (s->job)
        tb_job_destroy(s->job);
    if (s->zeros != MAP_FAILED)
        munmap(s->zeros, 2 * s->bytes);
    free(s->inputs);
}

static bool launch_shares(tb_front *f, const tb_job *job, tb_share *shares, int count) {
    tb_job part = *job;
    part.plan = (tb_plan){.cores = count, .shares = shares};
    return tb_plan_tile(&part.plan) <= tb_plan_tile(&job->plan) && tb_front_launch(f, &part);
}

/* Of a longer share, takes the last `tiles` whole tiles and the short one. */
static bool lay_out(tb_front *f, const tb_job *job, tb_share share, int64_t tiles) {
    int64_t skipped = tb_max(share.length / share.tile - tiles, 0);
    share.start += skipped * share.step;
    share.length -= skipped * share.tile;
    return launch_shares(f, job, &share, 1);
}

static const tb_share *slowest_share(const tb_footprint *footprint, const tb_tiling *tiling,
                                     const tb_plan *plan) {
    const tb_share *slowest = plan->shares;
    double most = 0;
    for (const tb_share *share = plan->shares; share < plan->shares + plan->cores; share++) {
        double us = tb_share_estimate(footprint, tiling->target, tiling->buffers, 1, share).core_us;
        slowest = us > most ? share : slowest;
        most = us > most ? us : most;
    }
    return slowest;
}

static bool time_share(const tb_job *job, const tb_target *target, const tb_share *share,
                       tb_timeline *sum) {
    tb_front f = {.target = target, .sought = -1};
    if (!lay_out(&f, job, *share, 2 * SAMPLE_TILES))
        return false;
    int64_t more_tiles = tb_max(share->length / share->tile - 2 * SAMPLE_TILES, 0);
    double more = (double)more_tiles / SAMPLE_TILES;
    tb_timeline_append(sum, &f.timeline, 1 + more);
    if (more_tiles && lay_out(&f, job, *share, SAMPLE_TILES))
        tb_timeline_append(sum, &f.timeline, -more);
    return true;
}

tb_estimate tb_call_estimate(const tb_call *call, const tb_footprint *footprint,
                             const tb_tiling *tiling, const tb_plan *plan) {
    if (!tb_is_timed_by_steps(call->op) || !plan->cores)
        return tb_plan_estimate(footprint, tiling, plan);
    stand_in s;
    tb_timeline slowest = {0};
    bool timed =
        open_stand_in(&s, call, tiling) &&
        time_share(s.job, tiling->target, slowest_share(footprint, tiling, plan), &slowest);
    close_stand_in(&s);
    return timed ? tb_timeline_estimate(&slowest, plan->cores, footprint)
                 : tb_plan_estimate(footprint, tiling, plan);
}

void tb_call_spans(const tb_call *call, const tb_tiling *tiling, const tb_plan *plan,
                   int64_t most_tiles, tb_span_sink *sink) {
    stand_in s;
    tb_share *shares = calloc(plan->cores, sizeof *shares);
    if (open_stand_in(&s, call, tiling) && shares) {
        for (int core = 0; core < plan->cores; core++) {
            tb_share *share = memcpy(&shares[core], &plan->shares[core], sizeof *share);
            if (share->length / share->tile >= most_tiles)
                share->length = most_tiles * share->tile;
        }
        tb_front f = {.target = tiling->target, .sought = -1, .launch.spans = sink};
        launch_shares(&f, s.job, shares, plan->cores);
    }
    free(shares);
    close_stand_in(&s);
}
