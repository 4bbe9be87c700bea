/* Queues, which hand buffers from one pipe to another. */
#include "kernels/machine/core.h"

/* Each buffer takes one of the flags of its queue's pipes. Most toolchains take it only while the
 * buffer is handed over. */
static void check_position(tb_ac_core *c, tb_ac_hop hop) {
    int most = c->target->max_buffers, buffers = 0;
    for (const tb_ac_queue *q = c->queues; q < c->queues + c->queue_count; q++)
        buffers += q->hop.from == hop.from && q->hop.to == hop.to ? q->count : 0;
    if (!most || buffers <= most || hop.from == TB_ALL_PIPES)
        return;
    tb_ac_fault_or_warn(c, c->target->generation->holds_flags, "queue",
                        "use a TBuf for what is never enqueued",
                        "the queues at this position have %d buffers, and %s allows %d", buffers,
                        c->target->name, most);
}

uint32_t tb_ac_init_queue(tb_ac_site site, tb_ac_pool *pool, tb_ac_hop hop, int depth,
                          int64_t buffers, int64_t bytes) {
    tb_ac_core *c = tb_ac_enter(site);
    if (buffers < 1)
        tb_ac_fail(c, "queue", NULL, "a queue needs at least one buffer");
    int index = 0;
    while (index < c->queue_count && c->queues[index].count)
        index++;
    int first = tb_ac_lay_out(c, pool, buffers, bytes, index);
    c->queue_count += index == c->queue_count;
    c->queues[index] = (tb_ac_queue){
        hop, depth ? depth : (int)buffers, first, .count = (int)buffers,
        .is_foreign = c->run->crew.cubes && !(c->own_memories & TB_SET(pool->memory))};
    uint32_t handle = c->generation << TB_AC_HANDLE_BITS | index;
    if (c->checked)
        check_position(c, hop);
    if (c->checked && c->timeline.log)
        c->timeline.log->queues[index] = (tb_logged_queue){
            {site.file, site.line}, pool->memory, hop.from, (int)buffers, c->buffers[first].bytes};
    return handle;
}

static inline tb_ac_queue *queue_of(tb_ac_core *c, uint32_t handle) {
    if (handle >> TB_AC_HANDLE_BITS != c->generation ||
        !c->queues[handle % TB_AC_MOST_BUFFERS].count)
        tb_ac_fail(c, handle ? "scope" : "queue", "call InitBuffer first", "%s",
                   handle ? "the queue's TPipe has ended or been reset"
                          : "the queue has no buffers");
    return &c->queues[handle % (1 << TB_AC_HANDLE_BITS)];
}

int tb_ac_flags_of_queues(const tb_ac_core *c, tb_ac_hop hop) {
    int flags = 0;
    for (const tb_ac_buffer *b = c->buffers + TB_AC_FIRST_BUFFER; b < c->buffers + c->buffer_count;
         b++)
        if (b->queue >= 0 && b->state != TB_AC_IS_HELD && b->since.call != TB_AC_InitBuffer) {
            tb_ac_hop own = c->queues[b->queue].hop;
            flags += b->awaited_by == hop.to &&
                     (b->state == TB_AC_IS_FREE ? own.to : own.from) == hop.from;
        }
    return flags;
}

tb_ac_queue_state tb_ac_queue_state_of(uint32_t queue) {
    const tb_ac_queue *q = queue_of(tb_ac_running, queue);
    return (tb_ac_queue_state){q->count, q->held, (int)(q->enqueued - q->dequeued)};
}

/* Each call is a check, a move and a signal. An unchecked launch, whose kernel has passed a checked
 * one, makes only the move: it takes a dozen for every tile. */

static inline tb_ac_queue *trusted_queue(tb_ac_core *c, uint32_t handle) {
    return &c->queues[handle % TB_AC_MOST_BUFFERS];
}

static inline int next_turn(tb_ac_queue *q) {
    int turn = q->turn;
    q->turn = turn + 1 == q->count ? 0 : turn + 1;
    return q->first + turn;
}

static inline tb_ac_local alloc(tb_ac_core *c, tb_ac_queue *q) {
    int index = next_turn(q);
    for (int tries = q->count;
         __builtin_expect(c->buffers[index].state != TB_AC_IS_FREE, false) && --tries > 0;)
        index = next_turn(q);
    q->held++;
    c->buffers[index].state = TB_AC_IS_HELD;
    return tb_ac_tensor_of(c, index);
}

static inline void enqueue(tb_ac_queue *q, int index) {
    q->waiting[q->enqueued++ % TB_AC_MOST_BUFFERS] = index;
}

static inline tb_ac_local dequeue(const tb_ac_core *c, tb_ac_queue *q) {
    return tb_ac_tensor_of(c, q->waiting[q->dequeued++ % TB_AC_MOST_BUFFERS]);
}

static inline void release(tb_ac_core *c, tb_ac_buffer *b) {
    trusted_queue(c, b->queue)->held--;
    b->state = TB_AC_IS_FREE;
}

static inline void hand_over(tb_ac_core *c, tb_ac_buffer *b, int from, int to) {
    b->since = c->site;
    tb_raise(&c->timeline, from, &b->ready);
    b->awaited_by = to;
    if (c->timeline.log && b->state == TB_AC_IS_FREE)
        tb_log_queue(c->timeline.log, b->queue);
}

static inline tb_ac_local take(tb_ac_core *c, int index) {
    tb_ac_buffer *b = &c->buffers[index];
    b->state = TB_AC_IS_HELD;
    b->since = c->site;
    tb_wait_for(&c->timeline, b->awaited_by, &b->ready);
    if (c->timeline.log && c->site.call == TB_AC_AllocTensor)
        tb_log_queue(c->timeline.log, b->queue);
    return tb_ac_tensor_of(c, index);
}

static TB_AC_RARE void report_stranger(tb_ac_core *c, const tb_ac_queue *q, const tb_ac_buffer *b) {
    /* A queue between the same pipes raises the same kind of flag. */
    bool alike = b->queue >= 0 && !memcmp(&c->queues[b->queue].hop, &q->hop, sizeof q->hop);
    tb_ac_report(c, alike ? TB_AC_WARNING : TB_AC_FATAL, "queue",
                 "give a tensor to the queue that it came from",
                 "the tensor is not one of this queue's");
}

static inline tb_ac_buffer *own_buffer(tb_ac_core *c, const tb_ac_queue *q, tb_ac_local local) {
    tb_ac_check_lease(c, local, "the tensor", TB_AC_FATAL);
    tb_ac_buffer *b = &c->buffers[local.buffer];
    if (b->queue < 0 || &c->queues[b->queue] != q)
        report_stranger(c, q, b);
    return b;
}

static TB_AC_APART tb_ac_local checked_alloc(tb_ac_site site, uint32_t queue) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_queue *q = queue_of(c, queue);
    if (q->held == q->count)
        tb_ac_fail(c, "queue", "call FreeTensor first, or give InitBuffer more buffers",
                   "the queue has %d buffer%s and none is free, so the chip would hang; the oldest "
                   "was left by %s",
                   q->count, q->count > 1 ? "s" : "",
                   tb_ac_show_call(c->buffers[q->first + q->turn].since).text);
    int index = alloc(c, q).buffer;
    c->buffers[index].lease = ++c->leases;
    return take(c, index);
}

static TB_AC_APART void checked_enqueue(tb_ac_site site, uint32_t queue, tb_ac_local local,
                                        tb_ac_hop hop) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_queue *q = queue_of(c, queue);
    tb_ac_buffer *b = own_buffer(c, q, local);
    if (q->enqueued - q->dequeued >= (unsigned)tb_min(q->depth, TB_AC_MOST_BUFFERS))
        tb_ac_fail(c, "queue", "call DeQue first, or declare the TQue deeper",
                   "the queue is full, at its depth of %d", q->depth);
    if (hop.from == TB_ALL_PIPES && !c->site.step)
        tb_ac_warn(c, "queue", "use VECIN or VECOUT, or a TBuf with flags",
                   "what a queue at this position orders is not documented; it is taken to order "
                   "every pipe");
    enqueue(q, local.buffer);
    b->state = TB_AC_IS_QUEUED;
    hand_over(c, b, hop.from, hop.to);
}

static TB_AC_APART tb_ac_local checked_dequeue(tb_ac_site site, uint32_t queue) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_queue *q = queue_of(c, queue);
    if (q->enqueued == q->dequeued)
        tb_ac_fail(c, "queue", "each DeQue needs an EnQue before it",
                   "the queue is empty, so the chip would hang");
    tb_ac_local local = dequeue(c, q);
    tb_ac_check_lease(c, local, "the queue's next tensor", TB_AC_FATAL);
    return take(c, local.buffer);
}

static TB_AC_APART void checked_free(tb_ac_site site, uint32_t queue, tb_ac_local local) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_queue *q = queue_of(c, queue);
    tb_ac_buffer *b = own_buffer(c, q, local);
    release(c, b);
    hand_over(c, b, q->hop.to, q->hop.from);
}

/* Nothing is asked of a queue that belongs to the other kind of core. */
static inline bool checks(const tb_ac_core *c, uint32_t queue) {
    return __builtin_expect(c->checked, false) &&
           !(queue >> TB_AC_HANDLE_BITS == c->generation &&
             c->queues[queue % TB_AC_MOST_BUFFERS].is_foreign);
}

tb_ac_local tb_ac_alloc(tb_ac_site site, uint32_t queue) {
    tb_ac_core *c = tb_ac_running;
    return checks(c, queue) ? checked_alloc(site, queue) : alloc(c, trusted_queue(c, queue));
}

void tb_ac_enqueue(tb_ac_site site, uint32_t queue, tb_ac_local local, tb_ac_hop hop) {
    tb_ac_core *c = tb_ac_running;
    if (checks(c, queue))
        checked_enqueue(site, queue, local, hop);
    else
        enqueue(trusted_queue(c, queue), local.buffer);
}

tb_ac_local tb_ac_dequeue(tb_ac_site site, uint32_t queue) {
    tb_ac_core *c = tb_ac_running;
    return checks(c, queue) ? checked_dequeue(site, queue) : dequeue(c, trusted_queue(c, queue));
}

void tb_ac_free(tb_ac_site site, uint32_t queue, tb_ac_local local) {
    tb_ac_core *c = tb_ac_running;
    if (checks(c, queue))
        checked_free(site, queue, local);
    else
        release(c, &c->buffers[local.buffer]);
}

void tb_ac_settle_queue(tb_ac_site site, uint32_t queue) {
    tb_ac_core *c = tb_ac_enter(site);
    const tb_ac_queue *q = queue_of(c, queue);
    for (tb_ac_buffer *b = c->buffers + q->first; b < c->buffers + q->first + q->count; b++)
        if (c->checked && b->state == TB_AC_IS_FREE)
            tb_wait_for(&c->timeline, b->awaited_by, &b->ready);
}
