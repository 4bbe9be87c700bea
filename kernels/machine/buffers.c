/* The allocator of a core's memories, and the queues. */
#include "kernels/machine/core.h"

enum { HANDLE_BITS = 8 };

static void forget_buffers(tb_ac_core *c) {
    c->buffer_count = TB_AC_FIRST_BUFFER;
    c->queue_count = c->guard_count = 0;
    for (int m = 0; m < TB_MEMORY_COUNT; m++)
        c->memories[m].used = 0;
    c->generation = c->generation % (UINT32_MAX >> HANDLE_BITS) + 1;
}

void tb_ac_begin_buffers(tb_ac_core *c) {
    for (tb_memory m = 0; m < TB_MEMORY_COUNT; m++)
        c->buffers[TB_AC_WHOLE + m] = (tb_ac_buffer){c->memories[m].at, c->memories[m].bytes,
                                                     TB_AC_IS_HELD, .queue = -1, .memory = m};
    c->open_pipes = c->pool_count = 0;
    c->has_two_pipes = false;
    memset(c->dirty, 0, sizeof c->dirty);
    forget_buffers(c);
}

void tb_ac_end_buffers(tb_ac_core *c) {
    tb_ac_site site = c->site;
    for (const tb_ac_buffer *b = c->buffers + TB_AC_WHOLE; b < c->buffers + c->buffer_count; b++)
        if (b->queue >= 0 && b->state != TB_AC_IS_FREE && c->own_memories & TB_SET(b->memory)) {
            c->site = b->since;
            tb_ac_warn(c, "queue", "pair each AllocTensor with a FreeTensor",
                       "this buffer is never %s", b->state == TB_AC_IS_HELD ? "freed" : "dequeued");
        }
    c->site = site;
}

static void release_all(tb_ac_core *c) {
    if (c->checked) {
        tb_ac_checked_entry(c);
        tb_ac_end_buffers(c);
        tb_await(&c->timeline, TB_ALL_PIPES);
    }
    forget_buffers(c);
}

/* A TPipe may also be a static object of the host's program. */
void tb_ac_open_pipe(void) {
    if (tb_ac_running)
        tb_ac_running->open_pipes++;
}

void tb_ac_close_pipe(bool keeps_tbufs) {
    tb_ac_core *c = tb_ac_running;
    if (!c || --c->open_pipes)
        return;
    for (tb_ac_buffer *b = c->buffers + TB_AC_FIRST_BUFFER; b < c->buffers + c->buffer_count; b++)
        b->survives = keeps_tbufs && b->queue < 0;
    release_all(c);
}

void tb_ac_reset(tb_ac_site site, tb_ac_pool *pool) {
    tb_ac_core *c = tb_ac_enter(site);
    if (!pool) {
        release_all(c);
        return;
    }
    if (c->checked)
        tb_await(&c->timeline, TB_ALL_PIPES);
    pool->used = c->guard_count = 0;
    for (tb_ac_buffer *b = c->buffers + TB_AC_FIRST_BUFFER; b < c->buffers + c->buffer_count; b++)
        if (b->pool == pool->number) {
            if (b->queue >= 0)
                c->queues[b->queue].count = 0;
            *b = (tb_ac_buffer){.lease = ++c->leases, .pool = -1, .queue = -1};
        }
}

tb_ac_pool *tb_ac_memory(tb_memory memory) {
    return &tb_ac_running->memories[memory];
}

static void note_use(tb_ac_core *c, tb_memory m, int64_t end) {
    if (!(c->own_memories & TB_SET(m)))
        return;
    if (c->checked)
        tb_ac_make_ready(c, m);
    c->dirty[m] = tb_max(c->dirty[m], tb_min(end - c->memories[m].at, c->memories[m].bytes));
    if (!c->checked)
        return;
    c->run->result->counts.ub_bytes = tb_max(c->run->result->counts.ub_bytes, c->dirty[TB_UB]);
    if (c->timeline.log) {
        c->timeline.log->used[m] = c->dirty[m];
        c->timeline.log->capacity[m] = c->memories[m].bytes;
    }
}

/* Returns the first of them, as a pool. */
static tb_ac_pool reserve(tb_ac_core *c, tb_ac_pool *pool, int64_t count, int64_t bytes) {
    const tb_memory_info *memory = &tb_memories[pool->memory];
    tb_ac_pool first = {pool->at + pool->used, (bytes + memory->alignment - 1) & -memory->alignment,
                        .memory = pool->memory};
    pool->used += count * first.bytes;
    if (pool->used > pool->bytes)
        tb_ac_fail(c, memory->overflow, "use shorter tiles, or fewer buffers",
                   "the %s needs %" PRId64 " bytes of %s with these %" PRId64 " x %" PRId64
                   ", and has %" PRId64,
                   pool == &c->memories[pool->memory] ? "kernel" : "pool", pool->used, memory->name,
                   count, first.bytes, pool->bytes);
    note_use(c, pool->memory, pool->at + pool->used);
    return first;
}

tb_ac_pool tb_ac_init_pool(tb_ac_site site, tb_ac_pool *pool, int64_t bytes) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_pool part = reserve(c, pool, 1, bytes);
    part.number = ++c->pool_count;
    return part;
}

/* Places in a row in the table of buffers: new ones, or those of pools that have been reset. */
static int find_places(tb_ac_core *c, int64_t count) {
    int first = TB_AC_FIRST_BUFFER;
    for (int i = first; i < c->buffer_count && i < first + count; i++)
        first = c->buffers[i].pool < 0 ? first : i + 1;
    if (first + count > TB_AC_FIRST_BUFFER + TB_AC_MOST_BUFFERS)
        tb_ac_fail(c, "ub-overflow", "cut several tensors from one TBuf",
                   "a kernel has at most %d buffers", TB_AC_MOST_BUFFERS);
    c->buffer_count = (int)tb_max(c->buffer_count, first + count);
    return first;
}

static int lay_out(tb_ac_core *c, tb_ac_pool *pool, int64_t count, int64_t bytes, int queue) {
    if (c->open_pipes > 1 && !c->has_two_pipes)
        c->has_two_pipes =
            tb_ac_fault(c, "scope", "make one TPipe and pass it on, or Destroy the other first",
                        "%d TPipes are live, and a core may have only one", c->open_pipes);
    tb_ac_pool one = reserve(c, pool, count, bytes);
    int first = find_places(c, count);
    for (int i = 0; i < count; i++)
        c->buffers[first + i] = (tb_ac_buffer){one.at + i * one.bytes,
                                               one.bytes,
                                               queue < 0 ? TB_AC_IS_HELD : TB_AC_IS_FREE,
                                               ++c->leases,
                                               pool->number,
                                               queue,
                                               pool->memory,
                                               .since = c->site};
    return first;
}

static tb_ac_local whole_of(const tb_ac_core *c, int index) {
    const tb_ac_buffer *b = &c->buffers[index];
    return (tb_ac_local){b->at, (uint32_t)b->bytes, index, b->lease};
}

tb_ac_local tb_ac_init_buffer(tb_ac_site site, tb_ac_pool *pool, int64_t bytes) {
    tb_ac_core *c = tb_ac_enter(site);
    return whole_of(c, lay_out(c, pool, 1, bytes, -1));
}

tb_ac_local tb_ac_part(tb_ac_site site, tb_ac_local whole, int64_t offset, int64_t bytes) {
    tb_ac_core *c = tb_ac_enter(site);
    if (whole.buffer && whole.buffer < TB_AC_FIRST_BUFFER)
        note_use(c, whole.buffer - TB_AC_WHOLE, whole.at + offset + bytes);
    else if (whole.buffer && offset + bytes > whole.bytes)
        tb_ac_warn(c, "buffer-too-small", "InitBuffer counts bytes",
                   "asks for %" PRId64 " bytes of a buffer that has %" PRIu32, offset + bytes,
                   whole.bytes);
    return (tb_ac_local){whole.at + offset, (uint32_t)bytes, whole.buffer, whole.lease};
}

tb_ac_local tb_ac_place(tb_ac_site site, tb_memory memory, int64_t address, int64_t bytes) {
    tb_ac_core *c = tb_ac_enter(site);
    int64_t at = c->memories[memory].at + address;
    note_use(c, memory, memory == TB_UB ? at + bytes : INT64_MAX / 2);
    return (tb_ac_local){at, (uint32_t)bytes, TB_AC_WHOLE + memory, 0};
}

tb_ac_local tb_ac_whole(tb_memory memory) {
    note_use(tb_ac_running, memory, INT64_MAX);
    return whole_of(tb_ac_running, TB_AC_WHOLE + memory);
}

tb_ac_local tb_ac_local_at(const void *address) {
    return (tb_ac_local){(intptr_t)address - (intptr_t)tb_ac_running->local, 0, TB_AC_WHOLE + TB_UB,
                         0};
}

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
    int first = lay_out(c, pool, buffers, bytes, index);
    c->queue_count += index == c->queue_count;
    c->queues[index] =
        (tb_ac_queue){hop, depth ? depth : (int)buffers, first, .count = (int)buffers};
    uint32_t handle = c->generation << HANDLE_BITS | index;
    if (c->checked)
        check_position(c, hop);
    if (c->checked && c->timeline.log)
        c->timeline.log->queues[index] = (tb_logged_queue){
            {site.file, site.line}, pool->memory, hop.from, (int)buffers, c->buffers[first].bytes};
    return handle;
}

static inline tb_ac_queue *queue_of(tb_ac_core *c, uint32_t handle) {
    if (handle >> HANDLE_BITS != c->generation || !c->queues[handle % TB_AC_MOST_BUFFERS].count)
        tb_ac_fail(c, handle ? "scope" : "queue", "call InitBuffer first", "%s",
                   handle ? "the queue's TPipe has ended or been reset"
                          : "the queue has no buffers");
    return &c->queues[handle % (1 << HANDLE_BITS)];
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

static inline tb_ac_local alloc(tb_ac_core *c, tb_ac_queue *q) {
    int index, tries = q->count;
    do {
        index = q->first + q->turn;
        q->turn = q->turn + 1 == q->count ? 0 : q->turn + 1;
    } while (c->buffers[index].state != TB_AC_IS_FREE && --tries > 0);
    q->held++;
    c->buffers[index].state = TB_AC_IS_HELD;
    return whole_of(c, index);
}

static inline void enqueue(tb_ac_queue *q, int index) {
    q->waiting[q->enqueued++ % TB_AC_MOST_BUFFERS] = index;
}

static inline tb_ac_local dequeue(const tb_ac_core *c, tb_ac_queue *q) {
    return whole_of(c, q->waiting[q->dequeued++ % TB_AC_MOST_BUFFERS]);
}

static inline void release(tb_ac_core *c, tb_ac_buffer *b) {
    trusted_queue(c, b->queue)->held--;
    b->state = TB_AC_IS_FREE;
}

static void hand_over(tb_ac_core *c, tb_ac_buffer *b, int from, int to) {
    b->since = c->site;
    b->ready = tb_signal_after(&c->timeline, from);
    b->awaited_by = to;
    if (c->timeline.log && b->state == TB_AC_IS_FREE)
        tb_log_queue(c->timeline.log, b->queue);
}

static tb_ac_local take(tb_ac_core *c, int index) {
    tb_ac_buffer *b = &c->buffers[index];
    b->state = TB_AC_IS_HELD;
    b->since = c->site;
    tb_wait_for(&c->timeline, b->awaited_by, &b->ready);
    if (c->timeline.log && c->site.call == TB_AC_AllocTensor)
        tb_log_queue(c->timeline.log, b->queue);
    return whole_of(c, index);
}

static tb_ac_buffer *own_buffer(tb_ac_core *c, const tb_ac_queue *q, tb_ac_local local) {
    tb_ac_check_lease(c, local, "the tensor", TB_AC_FATAL);
    tb_ac_buffer *b = &c->buffers[local.buffer];
    /* A queue between the same pipes raises the same kind of flag. */
    bool alike = b->queue >= 0 && !memcmp(&c->queues[b->queue].hop, &q->hop, sizeof q->hop);
    if (b->queue != q - c->queues)
        tb_ac_report(c, alike ? TB_AC_WARNING : TB_AC_FATAL, "queue",
                     "give a tensor to the queue that it came from",
                     "the tensor is not one of this queue's");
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
static inline bool checks(tb_ac_core *c, uint32_t queue) {
    if (!c->checked || c->self.kind == TB_AI_CORE || !c->run->crew.cubes)
        return c->checked;
    return queue >> HANDLE_BITS != c->generation ||
           c->own_memories & TB_SET(c->buffers[trusted_queue(c, queue)->first].memory);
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
