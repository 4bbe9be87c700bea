/* Loops are not recorded. To run them less often, each place keeps only its first events; to run
 * them more often, the log is played again. Calls then grow or shrink to do the work that is left.
 */
#include "kernels/machine/replay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/machine/core.h"

enum { RING = 2 * TB_LOGGED_QUEUES, MOST_PASSES = 64, MOST_STEPS = 2 * TB_MOST_EVENTS };

/* An event that took time. `after` is the step that it waited for longest, from 1. */
typedef struct {
    int32_t place, after;
    double end_ns;
    float ns, assumed_ns;
} step;

typedef struct {
    int64_t allocated, freed;
    tb_signal signals[RING];
} queue_state;

typedef struct {
    int64_t left; /* events to play */
    float growth; /* of each call's size */
    float copies; /* of it that each call stands for */
    unsigned removes;
} place_state;

typedef struct tb_replay_memory {
    tb_timeline timeline;
    tb_signal *raised; /* by each event */
    step *steps;
    int32_t step_count, step_room;
    double idle_since[TB_PIPE_COUNT];
    place_state places[TB_MOST_PLACES];
    queue_state queues[TB_LOGGED_QUEUES];
    const tb_change *change;
    tb_replayed result;
} memory;

static bool is_alike(const tb_pipe_event *a, const tb_pipe_event *b) {
    return a->site.line == b->site.line && a->site.file == b->site.file &&
           a->site.call == b->site.call && a->kind == b->kind && a->pipe == b->pipe &&
           a->queue == b->queue;
}

/* `slots` is a hash table of places, from 1. Those that find no room count as the last. */
static int find_place(tb_script *s, uint16_t *slots, const tb_pipe_event *e) {
    unsigned slot = (unsigned)e->site.line * 37 + e->kind * 5 + e->pipe;
    for (;; slot++) {
        uint16_t *known = &slots[slot % (2 * TB_MOST_PLACES)];
        if (!*known && s->place_count == TB_MOST_PLACES)
            return TB_MOST_PLACES - 1;
        if (!*known)
            s->places[(*known = ++s->place_count) - 1].first = e;
        if (is_alike(s->places[*known - 1].first, e))
            return *known - 1;
    }
}

static unsigned removable(const tb_log *log, const tb_pipe_event *e) {
    if (e->kind == TB_BARRIER_EVENT)
        return e->pipe == TB_ALL_PIPES && e->site.call == TB_AC_PipeBarrier ? TB_BARRIERS : 0;
    if (e->kind == TB_WAIT_EVENT)
        return e->pipe == TB_PIPE_S && e->number && log->events[e->number - 1].pipe == TB_PIPE_V
                   ? TB_SCALAR_WAITS
                   : 0;
    return (e->cost.conflict_cycles > 0 ? TB_BANK_CONFLICTS : 0) |
           (e->cost.contended ? TB_CONTENDED_COPIES : 0) |
           (e->cost.unaligned ? TB_UNALIGNED_COPIES : 0) |
           (e->cost.wasted_bytes > 0 ? TB_SHORT_BURSTS : 0);
}

static bool reduces_a_row(const tb_pipe_event *e) {
    const tb_ac_call_info *call = &tb_ac_calls[e->site.call];
    return e->kind == TB_CALL_EVENT && call->run == tb_ac_reduce && call->scope != TB_AC_OVER_PAIR;
}

/* A kernel is taken to work by rows if scalar code waits for a result in each tile, or if each tile
 * is reduced and also copied out. */
static bool works_by_rows(const tb_script *s) {
    bool waits = false, reduces = false, copies_out = false;
    for (const tb_place *p = s->places; p < s->places + s->place_count; p++) {
        if (p->count < s->tiles)
            continue;
        waits |= (p->has & TB_SCALAR_WAITS) != 0;
        reduces |= reduces_a_row(p->first);
        copies_out |= p->bytes > 0 && p->first->pipe == TB_PIPE_MTE3;
    }
    return waits || (reduces && copies_out);
}

static void find_loops(tb_script *s) {
    enum { ELEMENTS_OF_A_LOOP = 8 };
    const tb_place *most = NULL;
    tb_place *end = s->places + s->place_count;
    for (const tb_place *p = s->places; p < end; p++)
        most = p->bytes > (most ? most->bytes : 0) ? p : most;
    s->tiles = most ? most->count : 1;
    for (tb_place *p = s->places; p < end; p++) {
        if (p->count > 1 && !p->moves_on)
            p->has |= TB_REPEATED_COPIES;
        if (p->first->pipe == TB_PIPE_S && p->count >= ELEMENTS_OF_A_LOOP * s->tiles &&
            (p->first->site.call == TB_AC_GetValue || p->first->site.call == TB_AC_SetValue) &&
            (p->first->kind == TB_CALL_EVENT || p->first->kind == TB_CODE_EVENT))
            p->has |= TB_ELEMENT_LOOPS;
    }
    /* An input of which each tile takes a like part, and which runs out first, is one row long. */
    s->to_a_row = INT64_MAX;
    bool reduces = false; /* then the inputs' shapes tell it too */
    for (const tb_place *p = s->places; p < end; p++)
        reduces |= reduces_a_row(p->first) && 4 * p->count >= s->tiles;
    for (const tb_place *p = s->places; p < end; p++) {
        const tb_cost *cost = &p->first->cost;
        int parts = reduces && cost->row_parts ? cost->row_parts : cost->parts;
        if (parts && parts < tb_min(s->tiles, UINT8_MAX) && 2 * p->bytes >= most->bytes)
            s->to_a_row = tb_min(s->to_a_row, parts);
    }
    s->by_rows = s->to_a_row == 1 || (works_by_rows(s) && !(reduces && s->to_a_row < INT64_MAX));
}

tb_script *tb_script_open(const tb_log *log, const tb_target *target) {
    tb_script *s = calloc(1, sizeof *s);
    memory *m = s ? s->memory = malloc(sizeof *m) : NULL;
    if (m) {
        m->step_room = (int32_t)tb_min((int64_t)MOST_PASSES * log->count, MOST_STEPS);
        m->steps = malloc((m->step_room + 1) * sizeof *m->steps);
        m->raised = malloc((log->count + 1) * sizeof *m->raised);
        s->place_of = malloc((log->count + 1) * sizeof *s->place_of);
    }
    if (!m || !m->steps || !m->raised || !s->place_of) {
        tb_script_close(s);
        return NULL;
    }
    s->log = log;
    s->target = target;
    uint16_t slots[2 * TB_MOST_PLACES] = {0};
    for (int32_t i = 0; i < log->count; i++) {
        const tb_pipe_event *e = &log->events[i];
        tb_place *p = &s->places[s->place_of[i] = find_place(s, slots, e)];
        p->count++;
        p->bytes += e->cost.bytes;
        p->moves_on |= !e->cost.source || e->cost.source != p->first->cost.source ||
                       e->cost.bytes != p->first->cost.bytes;
        p->has |= removable(log, e);
    }
    find_loops(s);
    return s;
}

void tb_script_close(tb_script *s) {
    if (!s)
        return;
    if (s->memory) {
        free(s->memory->raised);
        free(s->memory->steps);
    }
    free(s->memory);
    free(s->place_of);
    free(s);
}

static bool computes(tb_pipe pipe) {
    return pipe == TB_PIPE_V || pipe == TB_PIPE_S;
}

/* A wait for a copy comes once for a whole tile. */
static bool belongs_to_a_row(const tb_log *log, const tb_pipe_event *e) {
    if (e->kind == TB_WAIT_EVENT && !(e->number && computes(log->events[e->number - 1].pipe)))
        return false;
    return e->kind != TB_CODE_EVENT && computes(e->pipe);
}

/* What runs once for a whole loop stays as it is. What runs for each row or element of a tile keeps
 * its size, and so is needed more often in a longer tile. */
static place_state resize(const tb_script *s, const tb_place *p, double work, double tile) {
    if (p->count == 1 && s->tiles > 1)
        return (place_state){1, 1, 1};
    double total = work * (double)p->count, runs = ceil(total / tile - 1e-6);
    float factor = (float)(total / runs);
    const tb_pipe_event *e = p->first;
    bool is_inner = 2 * p->count > 3 * s->tiles;
    bool by_row = s->by_rows && factor > 1 && belongs_to_a_row(s->log, e);
    if (is_inner || by_row)
        return (place_state){(int64_t)runs, 1, factor};
    bool keeps_size = e->pipe == TB_PIPE_S || (s->by_rows && p->has & TB_REPEATED_COPIES);
    return (place_state){(int64_t)runs, keeps_size ? 1 : factor, 1};
}

static void begin(tb_script *s, const tb_change *change, double work, double tile) {
    memory *m = s->memory;
    m->change = change;
    m->result = (tb_replayed){0};
    m->step_count = 0;
    m->timeline = (tb_timeline){0};
    memcpy(m->timeline.issued, s->log->issued, sizeof s->log->issued);
    tb_timeline_begin(&m->timeline, s->target, s->log->core, NULL);
    memset(m->idle_since, 0, sizeof m->idle_since);
    memset(m->raised, 0, (s->log->count + 1) * sizeof *m->raised);
    for (int q = 0; q < TB_LOGGED_QUEUES; q++)
        m->queues[q].allocated = m->queues[q].freed = 0;
    for (int i = 0; i < s->place_count; i++) {
        tb_place *p = &s->places[i];
        const tb_ac_site *at = &p->first->site;
        m->places[i] = resize(s, p, work, tile);
        if (!change->site.file || (at->file == change->site.file && at->line == change->site.line))
            m->places[i].removes = change->removes & p->has;
        if (m->places[i].removes & TB_REPEATED_COPIES)
            m->places[i].left = 1;
        p->busy_ns = p->wait_ns = p->critical_ns = p->assumed_ns = 0;
    }
}

static const tb_signal *last_pipe(const tb_timeline *t) {
    const tb_signal *last = t->next;
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        last = t->next[pipe].ns > last->ns ? &t->next[pipe] : last;
    return last;
}

/* Returns its number. */
static int32_t add_step(memory *m, step done) {
    m->steps[m->step_count] = done;
    return ++m->step_count;
}

/* The compiler makes the scalar unit wait by itself. A second buffer has other operands than those
 * that were recorded, so it is tried only without barriers that nothing needs. */
static void order_without_barriers(memory *m, const tb_pipe_event *e) {
    tb_timeline *t = &m->timeline;
    for (int other = 0; !m->change->doubles && other < TB_PIPE_COUNT; other++) {
        if (e->needs[other] <= tb_max(t->next[e->pipe].done[other], t->next[TB_PIPE_S].done[other]))
            continue;
        tb_signal finished = tb_signal_after(t, other);
        tb_wait_for(t, e->pipe, &finished);
        if (e->pipe != TB_PIPE_S || e->site.manual_sync)
            m->result.needs_flags = m->result.flags[other][e->pipe] = true;
    }
}

static tb_cost changed_cost(tb_cost cost, const place_state *p) {
    enum { LANES = 64 };
    cost.cycles *= p->removes & TB_ELEMENT_LOOPS ? 1.0F / (LANES * TB_ELEMENT_CYCLES) : p->growth;
    cost.bytes *= p->growth;
    cost.conflict_cycles *= p->removes & TB_BANK_CONFLICTS ? 0 : p->growth;
    cost.wasted_bytes *= p->removes & TB_SHORT_BURSTS ? 0 : p->growth;
    cost.unaligned &= !(p->removes & TB_UNALIGNED_COPIES);
    cost.contended &= !(p->removes & TB_CONTENDED_COPIES);
    return cost;
}

static void play_call(tb_script *s, const tb_pipe_event *e, int place) {
    memory *m = s->memory;
    tb_timeline *t = &m->timeline;
    if (m->change->removes & TB_BARRIERS)
        order_without_barriers(m, e);
    if (e->pipe != TB_PIPE_S) {
        t->issued[e->pipe] = e->number - 1;
        tb_issue(t, e->pipe);
    }
    const place_state *state = &m->places[place];
    tb_cost cost = changed_cost(e->cost, state);
    tb_duration d = tb_duration_of(s->target, e->pipe, &cost);
    double ns = state->copies * d.ns;
    tb_signal *clock = &t->next[e->pipe];
    s->places[place].busy_ns += ns;
    if (e->pipe != TB_PIPE_S)
        s->places[place].wait_ns += clock->ns - m->idle_since[e->pipe];
    m->idle_since[e->pipe] = clock->ns += ns;
    clock->event = add_step(m, (step){place, clock->event, clock->ns, (float)ns,
                                      (float)(state->copies * d.assumed_ns)});
}

static void play_raise(memory *m, const tb_pipe_event *e, int32_t number) {
    m->raised[number] = tb_signal_after(&m->timeline, e->pipe);
    if (e->queue >= 0) {
        queue_state *q = &m->queues[e->queue];
        q->signals[q->freed++ % RING] = m->raised[number];
    }
}

/* A queue hands out its buffers in the order in which they were freed. */
static void play_alloc(tb_script *s, int queue) {
    memory *m = s->memory;
    queue_state *q = &m->queues[queue];
    const tb_logged_queue *logged = &s->log->queues[queue];
    int64_t buffers = logged->buffers << (m->change->doubles >> queue & 1);
    int64_t freed = tb_min(q->allocated++ - buffers, q->freed - 1);
    if (freed >= 0)
        tb_wait_for(&m->timeline, logged->filler, &q->signals[freed % RING]);
}

static void play_wait(memory *m, const tb_pipe_event *e, const place_state *state) {
    tb_signal signal = m->raised[e->number];
    if (signal.ns > 0)
        signal.ns += (state->copies - 1) * TB_SIGNAL_CYCLES * m->timeline.cycle_ns;
    tb_wait_for(&m->timeline, e->pipe, &signal);
}

static void play_barrier(memory *m, const tb_pipe_event *e, int place) {
    tb_timeline *t = &m->timeline;
    int32_t after = last_pipe(t)->event;
    tb_pipe_barrier(t, e->pipe);
    if (e->pipe != TB_ALL_PIPES)
        return;
    int32_t number = add_step(m, (step){place, after, t->next[TB_PIPE_S].ns});
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        t->next[pipe].event = number;
}

/* The other core is taken to be changed alike, and so to come as much later as before. */
static void play_other_core(memory *m, const tb_pipe_event *e, int place) {
    const tb_signal *last = last_pipe(&m->timeline);
    tb_signal arrival = {.ns = last->ns + e->delay_ns};
    arrival.event = add_step(m, (step){place, last->event, arrival.ns, e->delay_ns});
    tb_wait_for(&m->timeline, e->pipe, &arrival);
}

static void play(tb_script *s, int32_t index) {
    memory *m = s->memory;
    const tb_pipe_event *e = &s->log->events[index];
    int place = s->place_of[index];
    place_state *state = &m->places[place];
    if (state->left-- <= 0 || state->removes & (TB_BARRIERS | TB_SCALAR_WAITS))
        return;
    double before = m->timeline.next[TB_PIPE_S].ns;
    switch ((tb_pipe_event_kind)e->kind) {
    case TB_CALL_EVENT:
    case TB_CODE_EVENT: play_call(s, e, place); return;
    case TB_RAISE_EVENT: play_raise(m, e, index + 1); return;
    case TB_WAIT_EVENT: e->queue >= 0 ? play_alloc(s, e->queue) : play_wait(m, e, state); break;
    case TB_BARRIER_EVENT: play_barrier(m, e, place); break;
    case TB_OTHER_CORE_EVENT: play_other_core(m, e, place); break;
    }
    s->places[place].wait_ns += m->timeline.next[TB_PIPE_S].ns - before;
}

/* A step also answers for the signals that lead to it, whose cost is assumed. */
static void follow_critical_path(tb_script *s) {
    memory *m = s->memory;
    for (int32_t at = last_pipe(&m->timeline)->event; at;) {
        const step *done = &m->steps[at - 1];
        at = done->after;
        double ns = done->end_ns - (at ? m->steps[at - 1].end_ns : 0);
        double assumed = done->assumed_ns + ns - done->ns;
        s->places[done->place].critical_ns += ns;
        s->places[done->place].assumed_ns += assumed;
        m->result.assumed_ns += assumed;
    }
}

tb_replayed tb_replay(tb_script *s, const tb_change *change) {
    double work = change->work > 0 ? change->work : 1, tile = change->tile > 0 ? change->tile : 1;
    memory *m = s->memory;
    int passes = (int)fmin(ceil(work / tile - 1e-6), MOST_PASSES + 1);
    if ((int64_t)passes * s->log->count > m->step_room)
        return (tb_replayed){.ns = INFINITY};
    begin(s, change, work, tile);
    for (int pass = 0; pass < passes; pass++)
        for (int32_t i = 0; i < s->log->count; i++)
            play(s, i);
    m->result.ns = tb_timeline_end(&m->timeline);
    follow_critical_path(s);
    return m->result;
}
