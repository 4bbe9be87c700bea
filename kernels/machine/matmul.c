/* The Matmul object's calls, on the core that owns it. */
#include "kernels/machine/matmul.h"

#include <stdlib.h>

/* Forms are static objects, so their padding is zero. */
static bool is_same_form(const void *a, const void *b) {
    return a == b || !memcmp(a, b, sizeof(tb_ac_matmul_form));
}

static tb_ac_matmul *find(tb_ac_core *c, tb_ac_object object) {
    tb_ac_matmul *m = c->matmuls;
    while (m && (m->object.address != object.address || !is_same_form(m->object.form, object.form)))
        m = m->next;
    if (!m) {
        m = tb_ac_zeroed(c, 1, sizeof *m);
        *m = (tb_ac_matmul){c->matmuls, object, object.form->operands};
        c->matmuls = m;
    }
    return m;
}

/* NULL where the object is for the other kind of core. */
static tb_ac_matmul *enter(tb_ac_site site, tb_ac_object object) {
    if (object.form->is_direct && tb_ac_skips(site, TB_L0C))
        return NULL;
    return find(tb_ac_enter(site), object);
}

typedef struct tb_ac_promise {
    tb_ac_message answer;
    struct tb_ac_promise *next;
} promise;

/* Takes the answer over. */
static void make_promise(tb_ac_core *c, tb_ac_matmul *m, tb_ac_message *answer) {
    promise *p = tb_ac_zeroed(c, 1, sizeof *p);
    p->answer = *answer;
    answer->seen = NULL;
    m->newest = *(m->oldest ? &m->newest->next : &m->oldest) = p;
}

static void drop_promise(tb_ac_matmul *m) {
    promise *p = m->oldest;
    m->oldest = p->next;
    free(p->answer.seen);
    free(p);
}

void tb_ac_end_matmuls(tb_ac_core *c) {
    for (tb_ac_matmul *m; (m = c->matmuls); free(m)) {
        c->matmuls = m->next;
        while (m->oldest)
            drop_promise(m);
        void *owned[] = {m->asked.seen,      m->answered.seen,      m->sums.data,
                         m->row_doubts.data, m->column_doubts.data, m->row.data};
        for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
            free(owned[i]);
        for (tb_ac_source *s = m->sources; s < m->sources + TB_AC_SOURCES; s++)
            free(s->copy.data), free(s->marks.data), free(s->packed.data);
    }
    tb_ac_leave_service(c);
}

static int32_t or_else(int32_t value, int32_t otherwise) {
    return value ? value : otherwise;
}

/* A tiling that is constant, or was filled in by hand, may leave these out. */
static void complete(tb_ac_tiling *t) {
    t->M = or_else(t->M, t->singleCoreM);
    t->N = or_else(t->N, t->singleCoreN);
    t->Ka = or_else(t->Ka, t->singleCoreK);
    t->Kb = or_else(t->Kb, t->Ka);
    t->dbL0A = or_else(t->dbL0A, 1);
    t->dbL0B = or_else(t->dbL0B, 1);
    t->dbL0C = or_else(t->dbL0C, 1);
}

void tb_ac_init_matmul(tb_ac_site site, tb_ac_object object, const void *tiling) {
    tb_ac_matmul *m = enter(site, object);
    const tb_ac_tiling *constant = &object.form->constant;
    bool is_constant = constant->singleCoreM > 0 && constant->depthA1 > 0;
    if (!m || (!tiling && !is_constant))
        return;
    tb_ac_tiling *t = &m->tiling;
    *t = (tb_ac_tiling){0};
    if (tiling)
        memcpy(t, tiling, sizeof *t);
#define REPLACE(field) t->field = constant->field == -1 ? t->field : constant->field;
    TB_CUBE_TILING_FIELDS(REPLACE)
    complete(t);
    m->whole = (typeof(m->whole)){t->M, t->N, t->Ka, t->Kb};
    m->single = (tb_mnk){t->singleCoreM, t->singleCoreN, t->singleCoreK};
    for (tb_ac_source *s = m->sources; s < m->sources + TB_AC_SOURCES; s++)
        s->is_set = false;
    m->next_tile = m->tile.rows = m->batches[0] = m->batches[1] = 0;
    m->has_scale = m->is_ahead = m->is_checked = false;
    if (!m->is_ready)
        tb_ac_time_init(tb_ac_running, is_constant);
    m->is_ready = true;
    m->since = site;
}

static void require_tiling(tb_ac_core *c, tb_ac_matmul *m) {
    if (!m->is_ready)
        tb_ac_fail(c, "scope", "give it one in REGIST_MATMUL_OBJ, or call Init",
                   "the Matmul object has no tiling");
    if (m->is_checked)
        return;
    /* An object that is never used may have any tiling. */
    tb_ac_site site = c->site;
    c->site = m->since;
    tb_ac_check_tiling(c, m);
    c->site = site;
    m->is_checked = true;
}

static void await_promise(tb_ac_core *c, tb_ac_matmul *m) {
    if (!tb_ac_is_client(c))
        return;
    if (!m->oldest)
        tb_ac_fail(c, "deadlock", "the asynchronous call must set its waitIterateAll argument",
                   "waits for an answer that nothing has asked for");
    if (m->oldest->answer.seen)
        tb_ac_await_job(c, &m->oldest->answer);
    drop_promise(m);
}

static void set_single(tb_ac_matmul *m, const int64_t sizes[3]) {
    int64_t *sides[] = {&m->single.m, &m->single.n, &m->single.k};
    for (int i = 0; i < 3; i++)
        *sides[i] = sizes[i] == -1 ? *sides[i] : sizes[i];
    m->next_tile = 0;
}

void tb_ac_set_matmul(tb_ac_site site, tb_ac_object object, const int64_t values[5]) {
    tb_ac_matmul *m = enter(site, object);
    switch (m ? site.call : TB_AC_NO_CALL) {
    case TB_AC_SetOrgShape:
        m->whole = (typeof(m->whole)){values[0], values[1], values[2], values[3], values[4]};
        break;
    case TB_AC_SetSingleShape:
    case TB_AC_SetTail: set_single(m, values); break;
    case TB_AC_SetBatchNum: memcpy(m->batches, values, sizeof m->batches); break;
    case TB_AC_DisableBias: m->sources[TB_AC_BIAS].is_set = false; break;
    case TB_AC_SetQuantScalar:
        m->has_scale = true;
        m->scale = values[0];
        break;
    case TB_AC_IterateAll: /* a fake message, which only keeps the two vector cores in step */
        if (values[0])
            make_promise(tb_ac_running, m, &(tb_ac_message){0});
        break;
    case TB_AC_WaitIterateAll:
    case TB_AC_WaitIterateBatch: await_promise(tb_ac_running, m); break;
    case TB_AC_End:
        m->next_tile = 0;
        m->is_ahead = false;
        break;
    default: break;
    }
}

static bool is_in_ub(const tb_ac_source *s) {
    return s->place.is_local && tb_ac_memory_of(s->place.local) == TB_UB;
}

void tb_ac_give_matrix(tb_ac_site site, tb_ac_object object, const tb_ac_tensor_place *place,
                       bool transposed) {
    tb_ac_matmul *m = enter(site, object);
    tb_ac_core *c = tb_ac_running;
    if (!m)
        return;
    require_tiling(c, m);
    int source = site.call == TB_AC_SetTensorA       ? TB_AC_A
                 : site.call == TB_AC_SetTensorB     ? TB_AC_B
                 : site.call == TB_AC_SetBias        ? TB_AC_BIAS
                 : site.call == TB_AC_SetQuantVector ? TB_AC_SCALES
                                                     : TB_AC_WORKSPACE;
    tb_ac_source *s = &m->sources[source];
    s->is_set = true;
    s->transposed = transposed;
    s->place = *place;
    m->has_scale &= source != TB_AC_SCALES;
    if (source <= TB_AC_B)
        m->next_tile = 0, m->is_ahead = false;
    tb_ac_check_source(c, m, source);
    if (place->is_local && place->local.buffer &&
        !(c->own_memories & TB_SET(tb_ac_memory_of(place->local))))
        tb_ac_lack(site,
                   "a Matmul object's operand in the other kind of core's memory, as TSCM is");
    if (is_in_ub(s)) { /* it goes to the Cube core through global memory, at once */
        tb_ac_begin_local(c, TB_PIPE_MTE3);
        tb_ac_copy_source(c, s);
        tb_ac_end_local(c, place->local.bytes);
    }
}

static tb_ac_layout layout_of(const tb_ac_matrix_type *type, int64_t rows, int64_t columns) {
    int64_t in_block = 8 * TB_AC_BLOCK / tb_ac_bits(type->type);
    if (type->format == TB_AC_NZ)
        return (tb_ac_layout){type->type, 0, tb_round_up(rows, TB_FRACTAL_ROWS), in_block};
    return (tb_ac_layout){
        type->type, 0, type->format == TB_AC_ND_ALIGN ? tb_round_up(columns, in_block) : columns};
}

/* A local tensor holds only this core's part. */
static tb_ac_layout operand_layout(const tb_ac_matmul *m, int operand) {
    const tb_ac_source *s = &m->sources[operand];
    bool is_a = operand == TB_AC_A, is_part = s->place.is_local;
    int64_t rows = is_part ? (is_a ? m->single.m : m->single.k) : is_a ? m->whole.m : m->whole.kb;
    int64_t columns = is_part ? (is_a ? m->single.k : m->single.n)
                      : is_a  ? m->whole.ka
                              : m->whole.n;
    return s->transposed ? layout_of(&m->types[operand], columns, rows)
                         : layout_of(&m->types[operand], rows, columns);
}

static tb_ac_layout result_layout(const tb_ac_matmul *m, bool is_local) {
    int64_t columns = m->whole.kc ? m->whole.kc : is_local ? m->single.n : m->whole.n;
    tb_ac_layout l = layout_of(&m->types[TB_AC_C], is_local ? m->single.m : m->whole.m, columns);
    l.band = l.band ? tb_max(l.band, TB_FRACTAL_ROWS) : 0;
    return l;
}

/* The manual forbids an M or N of 0. Public kernels that ran on a chip pass it, and get a tile. */
static void widen_empty_sides(tb_ac_core *c, tb_ac_matmul *m) {
    if (m->single.m && m->single.n)
        return;
    tb_ac_warn(c, "bad-tiling",
               "pass the real sizes, and do not multiply on a core without a share",
               "M and N of this core are %" PRId64 " and %" PRId64
               "; a chip seems to take 0 as one whole block",
               m->single.m, m->single.n);
    m->single.m = m->single.m ? m->single.m : m->tiling.baseM;
    m->single.n = m->single.n ? m->single.n : m->tiling.baseN;
}

static void begin_product(tb_ac_core *c, tb_ac_matmul *m, bool is_partial) {
    require_tiling(c, m);
    widen_empty_sides(c, m);
    m->layouts[TB_AC_A] = operand_layout(m, TB_AC_A);
    m->layouts[TB_AC_B] = operand_layout(m, TB_AC_B);
    m->layouts[TB_AC_BIAS] = (tb_ac_layout){m->types[TB_AC_BIAS].type};
    tb_ac_check_product(c, m);
    if (is_partial &&
        (tb_ac_tile_count(m) > 1 || m->tile.rows != m->single.m || m->tile.columns != m->single.n))
        tb_ac_fail(c, tb_ac_tile_count(m) > 1 ? "bad-tiling" : "uninitialised",
                   "keep M and N within baseM and baseN, and begin with Iterate(false)",
                   "a partial sum adds to the one tile in L0C, of %" PRId64 "x%" PRId64
                   ", and this product is %" PRId64 "x%" PRId64,
                   m->tile.rows, m->tile.rows ? m->tile.columns : 0, m->single.m, m->single.n);
    for (tb_ac_source *s = m->sources; s < m->sources + TB_AC_SOURCES; s++)
        if (s->is_set && s->place.is_local && !is_in_ub(s)) {
            tb_ac_issue(c, TB_PIPE_MTE1);
            tb_ac_copy_source(c, s);
        }
    m->parked = 0;
}

static tb_ac_job job_for(const tb_ac_core *c, tb_ac_matmul *m, const tb_ac_delivery *d) {
    bool is_joint = m->types[TB_AC_A].is_shared && m->types[TB_AC_B].is_shared;
    return (tb_ac_job){m, c->site, .delivery = d, .layout = result_layout(m, d && d->to.is_local),
                       .is_joint = is_joint && c->self.sub_blocks > 1};
}

bool tb_ac_iterate(tb_ac_site site, tb_ac_object object, bool waits, bool is_partial) {
    tb_ac_matmul *m = enter(site, object);
    tb_ac_core *c = tb_ac_running;
    if (!m)
        return false;
    if (!m->next_tile)
        begin_product(c, m, is_partial);
    if (m->next_tile == tb_ac_tile_count(m)) {
        m->next_tile = 0;
        return m->is_ahead = false;
    }
    if (!m->is_ahead)
        tb_ac_post(c, m);
    /* Each tile is multiplied when it is fetched, with the clocks of this call. */
    if ((m->is_ahead = !waits && tb_ac_is_client(c)))
        return true;
    tb_ac_job job = job_for(c, m, NULL);
    job.first = m->next_tile++;
    job.count = 1;
    job.is_partial = is_partial;
    tb_ac_run_job(c, &job);
    tb_ac_await_job(c, &m->answered);
    return true;
}

static void check_delivery(tb_ac_core *c, const tb_ac_delivery *d) {
    if (d->atomic < 0 || d->atomic > 3 || (d->atomic && d->to.is_local))
        tb_ac_fail(c, "out-of-bounds", "1 adds, 2 takes the maximum and 3 the minimum",
                   "enAtomic is %d, and must be %s", d->atomic,
                   d->to.is_local ? "0 for a local tensor" : "from 0 to 3");
    if (d->to.is_local && d->to.local.buffer &&
        (tb_ac_memory_of(d->to.local) != TB_UB || c->self.kind == TB_CUBE_CORE))
        tb_ac_lack(c->site, "a Matmul object's output to a Cube core's own memories");
}

/* After the job that made it, which the core must wait for. */
static int64_t bring_in_tile(tb_ac_core *c, const tb_ac_job *job, int64_t before) {
    if (job->is_joint)
        tb_ac_lack(c->site, "output to the UB where both A and B have ibShare");
    tb_ac_await_job(c, &job->matmul->answered);
    tb_ac_begin_local(c, TB_PIPE_MTE2);
    int64_t elements = tb_ac_write_tile(c, job, before);
    tb_ac_end_local(c, elements * tb_ac_size(job->layout.type));
    return elements;
}

/* Iterate<false> leaves its tiles in the workspace, one after another. */
static tb_ac_delivery parking_place(tb_ac_core *c, const tb_ac_matmul *m) {
    tb_ac_tensor_place place = m->sources[TB_AC_WORKSPACE].place;
    if (!m->sources[TB_AC_WORKSPACE].is_set)
        tb_ac_fail(c, "scope", "give SetWorkspace singleCoreM x singleCoreN elements first",
                   "Iterate<false> has no workspace to leave its tiles in");
    place.global.data += m->parked * tb_ac_size(m->types[TB_AC_C].type);
    return (tb_ac_delivery){place, .is_sequential = true};
}

tb_ac_global tb_ac_get_tile(tb_ac_site site, tb_ac_object object, const tb_ac_delivery *d) {
    tb_ac_matmul *m = enter(site, object);
    tb_ac_core *c = tb_ac_running;
    if (!m)
        return (tb_ac_global){0};
    check_delivery(c, d);
    if (m->is_ahead ? m->next_tile == tb_ac_tile_count(m) : !m->tile.rows)
        tb_ac_fail(c, m->is_ahead ? "deadlock" : "uninitialised",
                   "fetch one tile after each Iterate, or each tile once after Iterate<false>",
                   "there is no tile to fetch");
    tb_ac_job job = job_for(c, m, d), asked = job;
    tb_ac_delivery parking = {0};
    bool parks = d->stays_in_workspace || (m->is_ahead && d->to.is_local);
    if (parks) {
        parking = parking_place(c, m);
        job.delivery = &parking;
    }
    if (m->is_ahead)
        job.first = m->next_tile++, job.count = 1;
    else
        tb_ac_post(c, m);
    tb_ac_run_job(c, &job);
    m->parked += parks * m->tile.rows * m->tile.columns;
    if (d->to.is_local)
        bring_in_tile(c, &asked, 0);
    else if (d->waits || m->is_ahead)
        tb_ac_await_job(c, &m->answered);
    return parking.to.global;
}

static void multiply_all(tb_ac_core *c, tb_ac_job job) {
    int64_t tiles = tb_ac_tile_count(job.matmul), written = 0;
    job.count = job.delivery->to.is_local ? 1 : tiles;
    job.is_partial = job.delivery->is_partial;
    for (; job.first < tiles; job.first += job.count) {
        job.is_done = false;
        tb_ac_run_job(c, &job);
        if (job.delivery->to.is_local)
            written += bring_in_tile(c, &job, written);
    }
}

/* The matrices of a batch follow one another, or else their rows are interleaved. `extents` are the
 * tiling's B, S, N, G and D for this operand. Returns the step from one to the next. */
static int64_t lay_out_batch(tb_ac_layout *l, int mode, const int32_t extents[5], int64_t rows,
                             int64_t columns) {
    int64_t heads = (int64_t)extents[2] * extents[3] * extents[4];
    if (l->band) {
        l->pitch = tb_round_up(rows, TB_FRACTAL_ROWS);
        return l->pitch * tb_round_up(columns, l->band);
    }
    l->pitch = mode == TB_AC_BSNGD ? heads : mode == TB_AC_SBNGD ? extents[0] * heads : columns;
    return mode == TB_AC_BSNGD || mode == TB_AC_SBNGD ? extents[4] : rows * columns;
}

static int64_t batches_of(const tb_ac_matmul *m, const tb_ac_delivery *d, int operand) {
    int64_t whole = operand == TB_AC_A ? m->tiling.ALayoutInfoB : m->tiling.BLayoutInfoB;
    bool is_plain = m->types[operand].layout == TB_AC_NORMAL;
    return d->batches[operand]   ? d->batches[operand]
           : m->batches[operand] ? m->batches[operand]
           : is_plain            ? whole
                                 : m->tiling.BatchNum;
}

static void multiply_batch(tb_ac_core *c, tb_ac_job job) {
    tb_ac_matmul *m = job.matmul;
    const tb_ac_delivery *d = job.delivery;
    int64_t a = batches_of(m, d, TB_AC_A), b = batches_of(m, d, TB_AC_B), count = tb_max(a, b);
    if (m->object.form->loads_steps)
        tb_ac_fault(c, "bad-tiling", "use CFG_NORM", "batches do not work under MDL");
    if (tb_min(a, b) < 1 || count % tb_min(a, b))
        tb_ac_fail(c, "bad-tiling", NULL,
                   "A has %" PRId64 " matrices and B %" PRId64 "; one must divide the other", a, b);
    tb_ac_layout *layouts[] = {&m->layouts[TB_AC_A], &m->layouts[TB_AC_B], &job.layout};
    const tb_mnk size = m->single;
    const int64_t sides[][2] = {{size.m, size.k}, {size.k, size.n}, {size.m, size.n}};
    int32_t extents[3][5];
    int64_t steps[3];
    memcpy(extents, (const char *)&m->tiling + offsetof(tb_ac_tiling, ALayoutInfoB),
           sizeof extents);
    for (int i = 0; i < 3; i++) {
        bool turned = i != TB_AC_C && m->sources[i].transposed;
        int mode = i == TB_AC_C && d->is_sequential ? TB_AC_NORMAL : m->types[i].layout;
        steps[i] = lay_out_batch(layouts[i], mode, extents[i], sides[i][turned], sides[i][!turned]);
        steps[i] = d->strides[i] ? d->strides[i] : steps[i];
    }
    tb_ac_delivery in_place = *d;
    in_place.is_sequential = false;
    job.delivery = &in_place;
    for (int64_t i = 0; i < count; i++) {
        layouts[TB_AC_A]->first = i / (count / a) * steps[TB_AC_A];
        layouts[TB_AC_B]->first = i / (count / b) * steps[TB_AC_B];
        layouts[TB_AC_C]->first = i * steps[TB_AC_C];
        m->layouts[TB_AC_BIAS].first = m->object.form->has_one_bias ? 0 : i * size.n;
        multiply_all(c, job);
    }
}

void tb_ac_iterate_all(tb_ac_site site, tb_ac_object object, const tb_ac_delivery *d) {
    tb_ac_matmul *m = enter(site, object);
    tb_ac_core *c = tb_ac_running;
    if (!m)
        return;
    check_delivery(c, d);
    if (d->is_partial && site.call == TB_AC_IterateBatch)
        tb_ac_lack(site, "partial sums in a batch");
    begin_product(c, m, false);
    tb_ac_post(c, m);
    (site.call == TB_AC_IterateBatch ? multiply_batch : multiply_all)(c, job_for(c, m, d));
    m->next_tile = 0;
    if (d->waits)
        tb_ac_await_job(c, &m->answered);
    else if (d->may_be_awaited)
        make_promise(c, m, &m->answered);
}
