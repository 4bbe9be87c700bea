/* Who carries out the Matmul object's jobs, and when. A vector core posts each to its Cube core,
 * which serves them inside REGIST_MATMUL_OBJ. Any other core does its own. */
#include <stdlib.h>

#include "kernels/machine/matmul.h"

/* Fitted to one published product, which was timed mixed, on Cube cores alone, and with a constant
 * tiling. How the first difference divides between opening and each message is assumed. */
static const double INIT_NS = 3300, OPENING_NS = 4600, MESSAGE_NS = 500;

enum { MOST_CLIENTS = 2 };

/* Of one block. Its cores share a thread. */
typedef struct tb_ac_service {
    tb_ac_job *jobs[MOST_CLIENTS];
    int ended; /* vector cores */
    bool is_closed;
} service;

static service *service_of(tb_ac_core *c) {
    if (!c->run->services) {
        service *none = NULL, *all = tb_ac_zeroed(c, c->self.cores, sizeof *all);
        if (!atomic_compare_exchange_strong(&c->run->services, &none, all))
            free(all);
    }
    return c->run->services + tb_ac_group_of(c);
}

void tb_ac_leave_service(tb_ac_core *c) {
    if (!tb_ac_is_mixed(c->run) || c->run->ended)
        return;
    service *s = service_of(c);
    s->ended += tb_ac_is_client(c);
    s->is_closed |= !tb_ac_is_client(c);
}

static void pass_time(tb_ac_core *c, tb_pipe pipe, double ns) {
    tb_ac_issue(c, pipe);
    tb_ac_spend_ns(c, 0, ns);
}

/* On the current pipe. */
static void time_copy(tb_ac_core *c, int64_t bytes, double ns) {
    tb_ac_count_copy(c, c->pipe == TB_PIPE_MTE2, bytes);
    tb_ac_spend_ns(c, bytes, ns);
}

void tb_ac_time_init(tb_ac_core *c, bool is_constant) {
    if (!is_constant && !tb_ac_is_client(c))
        pass_time(c, TB_PIPE_S, INIT_NS);
}

/* Orders the pipe's next call after all calls so far, and takes no time. */
static void order_after_all(tb_ac_core *c, tb_pipe pipe) {
    tb_signal all = tb_signal_after(&c->timeline, TB_ALL_PIPES);
    tb_wait_for(&c->timeline, pipe, &all);
}

void tb_ac_begin_local(tb_ac_core *c, tb_pipe pipe) {
    if (c->checked)
        order_after_all(c, pipe);
    tb_ac_issue(c, pipe);
}

void tb_ac_end_local(tb_ac_core *c, int64_t bytes) {
    if (!c->checked)
        return;
    tb_ac_spend(c, &(tb_region){TB_GM, 0, bytes, .bursts = 1});
    tb_await(&c->timeline, c->pipe);
}

/* The next call of `to` follows those of `from`, and starts no earlier than `ns`. */
static void hand_on(tb_ac_core *c, tb_pipe from, tb_pipe to, double ns) {
    tb_signal signal = tb_signal_after(&c->timeline, from);
    signal.ns = ns;
    signal.event = 0; /* so a replay keeps the delay as it is */
    tb_wait_for(&c->timeline, to, &signal);
}

static double clock_of(const tb_ac_core *c, tb_pipe pipe) {
    return c->timeline.next[pipe].ns;
}

/* Only MDL copies several blocks at once. */
static tb_staging staging_of(const tb_ac_matmul *m) {
    const tb_ac_tiling *t = &m->tiling;
    int64_t most = m->object.form->loads_steps ? INT32_MAX : 2;
    return (tb_staging){tb_min(t->depthA1, most), tb_min(t->depthB1, most), t->dbL0A, t->dbL0B,
                        t->dbL0C};
}

/* What the cost model gives each pipe for this core's part of the product. */
static void estimate(const tb_ac_core *c, tb_ac_matmul *m) {
    tb_mnk one = m->single, base = tb_ac_base_of(m);
    tb_matmul_shape shape = tb_ac_matmul_shape(
        m, (tb_mnk){tb_max(m->whole.m, 1), tb_max(m->whole.n, 1), tb_max(m->whole.ka, 1)});
    tb_box box = {{0, 1, 1, 1},
                  {0, one.m, base.m, base.m},
                  {0, one.n, base.n, base.n},
                  {0, one.k, base.k, base.k}};
    box.steps = (tb_share){0, tb_box_steps(&box), 1, 1};
    tb_staging staging = staging_of(m);
    int cores = (int)(c->self.cores * tb_max(c->run->crew.vectors, 1));
    if (c->target->timing)
        m->times = tb_box_estimate(&shape, c->target, cores, 1, &box, &staging);
}

static double tile_ns(const tb_ac_matmul *m, double box_us) {
    return 1e3 * box_us * (double)(m->tile.rows * m->tile.columns) /
           (double)(m->single.m * m->single.n);
}

/* A stage follows the one before it by one of its `parts`, or by all if one buffer is between. */
static void time_stage(tb_ac_core *c, tb_pipe from, tb_pipe to, double from_ns, double ns,
                       int64_t parts) {
    double ready = clock_of(c, from), share = 1 / (double)parts;
    double earliest = ready - from_ns * (1 - share), last = ready - ns * (1 - share);
    hand_on(c, from, to, earliest > last ? earliest : last);
    pass_time(c, to, ns);
}

static void time_tile(tb_ac_core *c, const tb_ac_matmul *m) {
    tb_staging staging = staging_of(m);
    int64_t steps = tb_ceil_div(m->single.k, m->tiling.baseK);
    int64_t depth = tb_min(staging.l1_a, staging.l1_b);
    double copy = tile_ns(m, m->times.copy_in_us), load = tile_ns(m, m->times.load_us);
    double cube = tile_ns(m, m->times.cube_us);
    int64_t terms = (m->tile.rows + m->tile.columns) * m->single.k;
    time_copy(c, terms * tb_ac_bits(m->types[TB_AC_A].type) / 8, copy);
    double before = clock_of(c, TB_PIPE_M);
    hand_on(c, TB_PIPE_MTE2, TB_PIPE_MTE1, before - cube / (double)steps);
    time_stage(c, TB_PIPE_MTE2, TB_PIPE_MTE1, copy, load,
               depth > 1 ? tb_ceil_div(steps, depth / 2) : 1);
    hand_on(c, TB_PIPE_FIX, TB_PIPE_M, staging.l0c > 1 ? 0 : clock_of(c, TB_PIPE_FIX));
    time_stage(c, TB_PIPE_MTE1, TB_PIPE_M, load, cube,
               tb_min(staging.l0a, staging.l0b) > 1 ? steps : 1);
    /* The next copies wait for room in L1. */
    double held = depth > 1 ? cube * (double)tb_min(depth, 2 * steps) / (double)steps : 0;
    hand_on(c, TB_PIPE_MTE2, TB_PIPE_MTE2, clock_of(c, TB_PIPE_M) - held);
}

static int64_t deliver(tb_ac_core *c, const tb_ac_job *job, int64_t before) {
    static const tb_ac_call atomics[] = {TB_AC_NO_CALL, TB_AC_Add, TB_AC_Max, TB_AC_Min};
    const tb_ac_matmul *m = job->matmul;
    if (c->checked) {
        hand_on(c, TB_PIPE_M, TB_PIPE_FIX, clock_of(c, TB_PIPE_M));
        hand_on(c, TB_PIPE_FIX, TB_PIPE_FIX, 0);
    }
    tb_ac_issue(c, TB_PIPE_FIX);
    tb_ac_call atomic = c->atomic;
    tb_ac_type atomic_type = c->atomic_type;
    if (job->delivery->atomic)
        c->atomic = atomics[job->delivery->atomic], c->atomic_type = job->layout.type;
    int64_t elements = job->delivery->to.is_local ? 0 : tb_ac_write_tile(c, job, before);
    if (c->checked)
        time_copy(c, m->tile.rows * m->tile.columns * tb_ac_size(job->layout.type),
                  tile_ns(m, m->times.copy_out_us));
    c->atomic = atomic, c->atomic_type = atomic_type;
    return elements;
}

static void carry_out(tb_ac_core *c, const tb_ac_job *job) {
    if (c->checked && job->count && !job->first)
        estimate(c, job->matmul);
    if (!job->count && job->delivery)
        deliver(c, job, 0);
    for (int64_t i = 0, written = 0; i < job->count; i++) {
        tb_ac_issue(c, TB_PIPE_MTE2);
        tb_ac_multiply_tile(c, job, job->first + i);
        if (c->checked)
            time_tile(c, job->matmul);
        if (job->delivery)
            written += deliver(c, job, written);
    }
}

/* A Cube core finishes its jobs in the order in which it takes them. */
static void serve(tb_ac_core *c, tb_ac_job **jobs, int count) {
    tb_ac_enter(jobs[0]->site);
    for (int i = 0; i < count; i++)
        tb_ac_receive(c, &jobs[i]->matmul->asked);
    if (c->checked)
        order_after_all(c, TB_PIPE_S);
    carry_out(c, jobs[0]);
    for (int i = 0; i < count; i++) {
        tb_ac_message *answer = &jobs[i]->matmul->answered;
        tb_ac_send(c, jobs[0]->delivery ? TB_PIPE_FIX : TB_PIPE_M, answer);
        if (!jobs[0]->delivery) /* the vector core need not wait for the sums themselves */
            answer->ns = clock_of(c, TB_PIPE_S);
        jobs[i]->is_done = true;
    }
    memset((void *)jobs, 0, count * sizeof *jobs);
    tb_ac_note_progress();
}

static void serve_waiting(tb_ac_core *c, service *s) {
    int clients = c->run->crew.vectors;
    for (int i = 0; i < clients; i++)
        if (s->jobs[i] && !s->jobs[i]->is_joint)
            serve(c, &s->jobs[i], 1);
    if (s->jobs[0] && s->jobs[clients - 1])
        serve(c, s->jobs, clients);
}

bool tb_ac_serve_matmuls(tb_ac_site site) {
    tb_ac_core *c = tb_ac_enter(site);
    if (c->self.kind != TB_CUBE_CORE || !tb_ac_is_mixed(c->run))
        return false;
    tb_ac_check_system_workspace(c);
    pass_time(c, TB_PIPE_S, OPENING_NS);
    for (service *s = service_of(c); s->ended < c->run->crew.vectors; tb_ac_yield_to_group(c))
        serve_waiting(c, s);
    return true;
}

/* The message goes out by MTE3, after the copies that are there already. */
void tb_ac_post(tb_ac_core *c, tb_ac_matmul *m) {
    if (!tb_ac_is_client(c))
        return;
    tb_ac_send(c, TB_PIPE_MTE3, &m->asked);
    m->asked.ns += MESSAGE_NS;
}

void tb_ac_run_job(tb_ac_core *c, tb_ac_job *job) {
    if (!tb_ac_is_client(c)) {
        bool orders = c->checked && c->self.kind == TB_AI_CORE;
        if (orders)
            order_after_all(c, TB_PIPE_S);
        carry_out(c, job);
        if (orders)
            order_after_all(c, TB_PIPE_S);
        return;
    }
    if (!c->run->crew.cubes)
        tb_ac_fail(c, "deadlock", "say KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2)",
                   "waits for a Cube core, and this kernel's type has none");
    service *s = service_of(c);
    s->jobs[c->self.sub_block] = job;
    tb_ac_note_progress();
    while (!job->is_done)
        if (s->is_closed || (job->is_joint && s->ended) || !tb_ac_yield_to_group(c))
            tb_ac_fail(c, "deadlock",
                       job->is_joint
                           ? "where A and B both have ibShare, both vector cores make each call"
                           : "the Cube core must reach REGIST_MATMUL_OBJ too",
                       "its Cube core never answers");
}

void tb_ac_await_job(tb_ac_core *c, const tb_ac_message *answer) {
    double before = c->timeline.synced_ns;
    if (tb_ac_is_client(c))
        tb_ac_receive(c, &(tb_ac_message){answer->ns + MESSAGE_NS, answer->seen});
    c->timeline.served_ns += c->timeline.synced_ns - before;
}
