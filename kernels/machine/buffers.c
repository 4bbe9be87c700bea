/* The allocator of a core's memories. */
#include "kernels/machine/core.h"

static void forget_buffers(tb_ac_core *c) {
    c->buffer_count = TB_AC_FIRST_BUFFER;
    c->queue_count = c->guard_count = 0;
    for (int m = 0; m < TB_MEMORY_COUNT; m++)
        c->memories[m].used = 0;
    c->generation = c->generation % (UINT32_MAX >> TB_AC_HANDLE_BITS) + 1;
}

void tb_ac_begin_buffers(tb_ac_core *c) {
    for (tb_memory m = 0; m < TB_MEMORY_COUNT; m++)
        c->buffers[TB_AC_WHOLE + m] = (tb_ac_buffer){c->memories[m].at, c->memories[m].bytes,
                                                     TB_AC_IS_HELD, .queue = -1, .memory = m};
    c->open_pipes = c->pool_count = 0;
    c->overlaid = 0;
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
    if (keeps_tbufs)
        c->overlaid = UINT32_MAX;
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
    c->overlaid |= TB_SET(part.memory);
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

int tb_ac_lay_out(tb_ac_core *c, tb_ac_pool *pool, int64_t count, int64_t bytes, int queue) {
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

tb_ac_local tb_ac_init_buffer(tb_ac_site site, tb_ac_pool *pool, int64_t bytes) {
    tb_ac_core *c = tb_ac_enter(site);
    return tb_ac_tensor_of(c, tb_ac_lay_out(c, pool, 1, bytes, -1));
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
    return tb_ac_tensor_of(tb_ac_running, TB_AC_WHOLE + memory);
}

tb_ac_local tb_ac_local_at(const void *address) {
    return (tb_ac_local){(intptr_t)address - (intptr_t)tb_ac_running->local, 0, TB_AC_WHOLE + TB_UB,
                         0};
}
