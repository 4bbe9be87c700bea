/* The rules of a core's own memories: whose a buffer is, where it ends, which pipes have it in use,
 * and which of its bits can be trusted.
 *
 * `unknown` has a bit for each of their bits, and `marks` an origin for each byte. An unknown byte
 * without an origin has been neither written nor read. */
#include "kernels/machine/core.h"

void tb_ac_check_lease(tb_ac_core *c, tb_ac_local local, const char *role,
                       tb_ac_severity severity) {
    if (!local.buffer)
        tb_ac_fail(c, "scope", "take it from AllocTensor, DeQue or Get, after InitBuffer",
                   "%s has no buffer", role);
    tb_ac_buffer *b = &c->buffers[local.buffer];
    if ((local.buffer >= c->buffer_count && !b->survives) ||
        (b->lease != local.lease && b->queue < 0))
        tb_ac_fail(c, "scope", "keep the TPipe alive, and take the tensor anew after Reset",
                   "%s comes from another core, or from a TPipe that has ended or been reset",
                   role);
    if ((b->state == TB_AC_IS_FREE || b->lease != local.lease) &&
        !(b->outlived && severity == TB_AC_FAULT))
        b->outlived = tb_ac_report(
            c, severity, "scope", "call FreeTensor after the tensor's last use", "%s %s %s", role,
            b->state == TB_AC_IS_FREE ? "was freed by" : "was freed, and is now held by",
            tb_ac_show_call(b->since).text);
}

void tb_ac_check_view(tb_ac_core *c, tb_ac_local local, const char *role, int alignment) {
    tb_ac_check_lease(c, local, role, TB_AC_FAULT);
    if (local.at & (alignment - 1))
        tb_ac_fault(c, "unaligned", "slice a local tensor only at whole blocks",
                    "%s starts at byte %" PRId64 " of its buffer, which is no multiple of %d", role,
                    local.at - c->buffers[local.buffer].at, alignment);
}

void tb_ac_issue(tb_ac_core *c, tb_pipe pipe) {
    if (!c->checked)
        return;
    c->pipe = pipe;
    if (pipe != TB_PIPE_S)
        c->recent[pipe][tb_issue(&c->timeline, pipe) % TB_AC_RECENT_CALLS] = c->site;
}

static bool any_after(const int32_t *stamps, int64_t count, int32_t done) {
    int32_t sign = 0;
#pragma omp simd reduction(| : sign)
    for (int64_t i = 0; i < count; i++)
        sign |= done - stamps[i];
    return sign < 0;
}

static const char *hint_for_race(const tb_ac_core *c, tb_pipe other) {
    if (other == c->pipe)
        return other != TB_PIPE_V
                   ? "put a PipeBarrier of that pipe between them"
                   : "under --cce-auto-sync=off, put PipeBarrier<PIPE_V>() between them";
    return other == TB_PIPE_S || c->pipe == TB_PIPE_S
               ? "under --cce-auto-sync=off, put SetFlag and WaitFlag of that event between them"
               : "pass the tensor through a queue of those pipes, or put SetFlag and WaitFlag of "
                 "that event between them";
}

/* The last of a pipe's calls on these blocks, before the current one. */
static int64_t latest_block(const tb_ac_core *c, tb_pipe pipe, const int32_t *stamps, int64_t first,
                            int64_t count) {
    bool is_in_order = pipe == c->pipe && !tb_pipes[pipe].overtakes;
    int64_t latest = -1;
    for (int64_t block = first; block < first + count; block++)
        if (!(is_in_order && stamps[block] == c->timeline.issued[pipe]) &&
            (latest < 0 || stamps[block] > stamps[latest]))
            latest = block;
    return latest;
}

static void report_race(tb_ac_core *c, const tb_ac_view *view, bool writes, tb_pipe other,
                        bool wrote, int64_t first, int64_t count) {
    int64_t block = latest_block(c, other, c->stamps[other][wrote], first, count);
    int32_t call = block < 0 ? 0 : c->stamps[other][wrote][block];
    int32_t *done = &c->timeline.next[c->pipe].done[other];
    if (call <= *done)
        return;
    const char *unless = NULL;
    if (call <= c->maybe_done[other])
        unless = ", unless the compiler adds a wait for the scalar code between";
    else if (other == c->pipe && !tb_pipes[other].overtakes && !wrote)
        unless = ", unless the pipe always reads before its next call writes";
    bool recent = c->timeline.issued[other] - call < TB_AC_RECENT_CALLS;
    tb_ac_site site = recent ? c->recent[other][call % TB_AC_RECENT_CALLS] : (tb_ac_site){0};
    const char *earlier = tb_pipes[other].name, *later = tb_pipes[c->pipe].name;
    if (tb_ac_fault_or_warn(c, !unless, "race", hint_for_race(c, other),
                            "%s byte %" PRId64 " of %s on %s, while %s may still be %s it on %s; "
                            "no %s_%s orders them%s",
                            writes ? "writes" : "reads", tb_max(block * TB_AC_BLOCK - view->at, 0),
                            view->role, later, tb_ac_show_call(site).text,
                            wrote ? "writing" : "reading", earlier, earlier, later,
                            unless ? unless : ""))
        *done = call; /* go on as if it were mended */
}

/* For a replay that leaves out barriers: the calls that this access must come after. */
static TB_AC_APART void log_needs(tb_ac_core *c, int64_t first, int64_t count, bool writes) {
    tb_log *log = c->timeline.log;
    for (const tb_pipe *other = c->pipes; *other != TB_PIPE_S && log->count == log->total;
         other++) {
        bool own = *other == c->pipe;
        if (own && !tb_pipes[*other].overtakes && !c->site.manual_sync)
            continue;
        int32_t current = own ? c->timeline.issued[*other] : -1, latest = 0;
        for (int wrote = 1; wrote >= !writes; wrote--) {
            const int32_t *stamps = c->stamps[*other][wrote] + first;
#pragma omp simd reduction(max : latest)
            for (int64_t i = 0; i < count; i++)
                latest = stamps[i] > latest && stamps[i] != current ? stamps[i] : latest;
        }
        tb_log_need(log, *other, latest);
    }
}

/* Unless it is told not to, the chip's compiler orders vector calls with each other, and the scalar
 * unit with every pipe. It may not tell the parts of a buffer apart, and then waits more often than
 * it must. */
static void order(tb_ac_core *c, const tb_ac_view *view, int64_t at, int64_t end, bool writes) {
    tb_timeline *t = &c->timeline;
    tb_ac_buffer *b = &c->buffers[view->buffer];
    bool manual = c->site.manual_sync, scalar = c->pipe == TB_PIPE_S, waits = scalar && !manual;
    int64_t first = at / TB_AC_BLOCK, count = (end - 1) / TB_AC_BLOCK + 1 - first;
    if (t->log)
        log_needs(c, first, count, writes);
    for (const tb_pipe *each = c->pipes; *each != TB_PIPE_S; each++) {
        tb_pipe other = *each;
        bool own = other == c->pipe;
        if (t->next[c->pipe].done[other] >= t->issued[other] - own ||
            (own && !(tb_pipes[other].overtakes ? c->has_data : manual)))
            continue;
        for (int wrote = 1; wrote >= !writes; wrote--) {
            int32_t done = t->next[c->pipe].done[other];
            if (waits && b->stamps[other][wrote] > tb_max(done, c->maybe_done[other]))
                c->maybe_done[other] = b->stamps[other][wrote];
            if (done >= c->latest[other][wrote] ||
                !any_after(c->stamps[other][wrote] + first, count, done))
                continue;
            if (waits)
                tb_await(t, other);
            else
                report_race(c, view, writes, other, wrote, first, count);
        }
    }
    if (manual && !scalar && c->latest[TB_PIPE_S][true] > t->next[c->pipe].done[TB_PIPE_S])
        report_race(c, view, writes, TB_PIPE_S, true, first, count);
    if (scalar && !(manual && writes)) /* a scalar read holds up the calls after it */
        return;
    if (scalar)
        c->recent[TB_PIPE_S][tb_issue(t, TB_PIPE_S) % TB_AC_RECENT_CALLS] = c->site;
    int32_t *stamps = c->stamps[c->pipe][writes] + first, call = t->issued[c->pipe];
    c->latest[c->pipe][writes] = b->stamps[c->pipe][writes] = call;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        stamps[i] = call;
}

/* Within the memory, the access goes ahead as it would on the chip. */
static void report_overrun(tb_ac_core *c, const tb_ac_view *view, int64_t at, int64_t end) {
    tb_ac_buffer *b = &c->buffers[view->buffer];
    const tb_ac_pool *memory = &c->memories[view->memory];
    int64_t last = memory->at + memory->bytes;
    bool inside = at >= memory->at && at < end && end <= last;
    bool too_small = view->at == b->at && at >= b->at && at < end && end <= last + memory->bytes;
    if (inside)
        c->dirty[view->memory] = tb_max(c->dirty[view->memory], end - memory->at);
    if (b->overrun && !inside)
        tb_ac_stop(c);
    if (view->memory >= TB_L1 && at >= memory->at && at < end && end > last)
        tb_ac_fail(c, tb_memories[view->memory].overflow,
                   "use smaller blocks, and count their padding to whole fractals",
                   "%s covers bytes %" PRId64 " to %" PRId64 " of %s, which has %" PRId64,
                   view->role, at - memory->at, end - memory->at, tb_memories[view->memory].name,
                   memory->bytes);
    if (!b->overrun)
        b->overrun = tb_ac_report(
            c, inside ? TB_AC_FAULT : TB_AC_FATAL, too_small ? "buffer-too-small" : "out-of-bounds",
            at < b->at || end < at || end > last + memory->bytes
                ? "an offset or a length has gone below 0, or wrapped"
            : view->memory >= TB_L1
                ? "InitBuffer counts bytes, and a matrix takes whole fractals"
                : "InitBuffer counts bytes, and a call with repeats covers all of each",
            "%s covers bytes %" PRId64 " to %" PRId64 " of a buffer that has %" PRId64, view->role,
            at - b->at, end - b->at, b->bytes);
}

/* A source may run on past its buffer, as long as nothing comes of what lies there. */
enum { EFFORT_OF_USE = 30, BYTES_PER_EFFORT = 4, EFFORT_OF_DOUBT = 25 };

void tb_ac_use(tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes, bool writes) {
    if (!c->checked || !bytes)
        return;
    c->run->result->counts.effort += EFFORT_OF_USE + (c->has_data ? bytes / BYTES_PER_EFFORT : 0);
    const tb_ac_pool *memory = &c->memories[view->memory];
    int64_t at = view->at + offset, end = at + bytes;
    if (at < c->buffers[view->buffer].at || bytes < 0 ||
        end > (writes ? view->end : memory->at + memory->bytes))
        report_overrun(c, view, at, end);
    if (writes && c->guard_count)
        tb_ac_lower_guards(c, at, end);
    if (at < view->end)
        order(c, view, at, tb_min(end, view->end), writes);
}

void tb_ac_access(tb_ac_core *c, const tb_ac_view *view, const tb_region *access, bool writes) {
    for (int64_t i = 0; c->checked && i < access->bursts; i++)
        tb_ac_use(c, view, access->at - view->at + i * access->stride, access->bytes, writes);
}

int64_t tb_ac_trusted(const tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes) {
    enum { STRIDE = 256, LONG_STRIDE = 4096 };
    const uint8_t *unknown = c->unknown + view->at + offset;
    int64_t within = tb_min(bytes, view->end - view->at - offset), good = 0;
    static const uint8_t clean[LONG_STRIDE];
    if (within > 0 && *unknown)
        return 0;
    while (good < within && !memcmp(unknown + good, clean, tb_min(LONG_STRIDE, within - good)))
        good = tb_min(good + LONG_STRIDE, within);
    while (good + STRIDE <= within && !memcmp(unknown + good, clean, STRIDE))
        good += STRIDE;
    for (uint64_t word; good + 8 <= within; good += 8)
        if (memcpy(&word, unknown + good, 8), word)
            break;
    while (good < within && !unknown[good])
        good++;
    return good;
}

static uint8_t origin_of_byte(tb_ac_core *c, const tb_ac_view *view, int64_t at) {
    if (at < view->end)
        return c->marks[at]
                   ? c->marks[at]
                   : tb_ac_origin_here(
                         c, view->memory < TB_L1 ? TB_AC_UNWRITTEN : TB_AC_UNWRITTEN_OPERAND,
                         "reads %s that nothing wrote, in %s", tb_memories[view->memory].name,
                         view->role);
    const tb_ac_buffer *b = &c->buffers[view->buffer];
    if (b->overrun)
        return tb_ac_origin_here(c, TB_AC_REPORTED, " ");
    return tb_ac_origin_here(
        c, tb_pipes[c->pipe].work == TB_VECTOR_WORK ? TB_AC_SHORT_SOURCE : TB_AC_PAST_THE_END,
        "%s runs past the end of its buffer, which has %" PRId64 " bytes", view->role, b->bytes);
}

uint8_t tb_ac_doubt(tb_ac_core *c, const tb_ac_view *view, int64_t offset, int64_t bytes) {
    uint8_t worst = 0;
    for (int64_t i = 0; c->shadowed && i < bytes; i++) {
        c->run->result->counts.effort += EFFORT_OF_DOUBT;
        i += tb_ac_trusted(c, view, offset + i, bytes - i);
        if (i < bytes)
            worst = tb_ac_worse(c, worst, origin_of_byte(c, view, view->at + offset + i));
        if (worst && c->run->origins[worst].kind > TB_AC_FILLER)
            break;
    }
    return worst;
}

uint8_t tb_ac_doubt_bit(tb_ac_core *c, const tb_ac_view *view, int64_t bit) {
    int64_t at = view->at + bit / 8;
    return c->shadowed && (at >= view->end || c->unknown[at] >> bit % 8 & 1)
               ? origin_of_byte(c, view, at)
               : 0;
}

static uint8_t producer(tb_ac_core *c) {
    return c->run->launch->sought.global ? tb_ac_origin_here(c, TB_AC_PRODUCED, " ") : 0;
}

void tb_ac_mark(tb_ac_core *c, int64_t at, int64_t bytes, uint8_t origin) {
    if (!c->shadowed || bytes <= 0)
        return;
    memset(c->unknown + at, origin ? 0xff : 0, bytes);
    if (origin || c->run->launch->sought.global)
        memset(c->marks + at, origin ? origin : producer(c), bytes);
}

void tb_ac_spoil(tb_ac_core *c, const tb_ac_view *scratch, int64_t bytes) {
    if (c->shadowed && scratch->at >= 0)
        tb_ac_mark(c, scratch->at, tb_min(bytes, scratch->end - scratch->at),
                   tb_ac_origin_here(c, TB_AC_SCRATCH, "overwrites %s", scratch->role));
}

void tb_ac_mark_bit(tb_ac_core *c, int64_t at, int64_t bit, uint8_t origin) {
    at += bit / 8;
    c->unknown[at] = (c->unknown[at] & ~(1 << bit % 8)) | (origin != 0) << bit % 8;
    if (origin)
        c->marks[at] = origin;
}

void tb_ac_move(tb_ac_core *c, int64_t to, const tb_ac_view *from, int64_t offset, int64_t bytes) {
    int64_t at = from->at + offset;
    if (c->has_data)
        memmove(c->local + to, c->local + at, bytes);
    if (!c->shadowed)
        return;
    int64_t within = tb_max(tb_min(bytes, from->end - at), 0);
    memmove(c->unknown + to, c->unknown + at, within);
    memmove(c->marks + to, c->marks + at, within);
    if (within < bytes)
        tb_ac_mark(c, to + within, bytes - within, origin_of_byte(c, from, from->end));
}
