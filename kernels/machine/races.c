/* Races between a core's pipes, in its own memories. Each block has a stamp of its last read and
 * write by each pipe. An access races if a stamp is later than what its pipe has waited for. */
#include "kernels/machine/core.h"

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
    int64_t block = latest_block(c, other, c->stamps[wrote][other], first, count);
    int32_t call = block < 0 ? 0 : c->stamps[wrote][other][block];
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
static void log_needs(tb_ac_core *c, int64_t first, int64_t count, bool writes) {
    tb_log *log = c->timeline.log;
    for (const tb_pipe *other = c->pipes; *other != TB_PIPE_S && log->count == log->total;
         other++) {
        bool own = *other == c->pipe;
        if (own && !tb_pipes[*other].overtakes && !c->site.manual_sync)
            continue;
        int32_t current = own ? c->timeline.issued[*other] : -1, latest = 0;
        for (int wrote = 1; wrote >= !writes; wrote--) {
            const int32_t *stamps = c->stamps[wrote][*other] + first;
#pragma omp simd reduction(max : latest)
            for (int64_t i = 0; i < count; i++)
                latest = stamps[i] > latest && stamps[i] != current ? stamps[i] : latest;
        }
        tb_log_need(log, *other, latest);
    }
}

/* Unless it is told not to, the chip's compiler orders vector calls with each other. */
static bool races_with_itself(const tb_ac_core *c) {
    return tb_pipes[c->pipe].overtakes ? c->has_data : c->site.manual_sync;
}

/* It likewise makes the scalar unit wait for every pipe. It may not tell the parts of a buffer
 * apart, and then waits more often than it must. */
static TB_AC_APART void look_at_blocks(tb_ac_core *c, const tb_ac_view *view, int64_t first,
                                       int64_t count, bool writes) {
    tb_timeline *t = &c->timeline;
    const tb_ac_buffer *b = &c->buffers[view->buffer];
    bool manual = c->site.manual_sync, scalar = c->pipe == TB_PIPE_S, waits = scalar && !manual;
    if (t->log)
        log_needs(c, first, count, writes);
    for (const tb_pipe *each = c->pipes; *each != TB_PIPE_S; each++) {
        tb_pipe other = *each;
        bool own = other == c->pipe;
        if (t->next[c->pipe].done[other] >= t->issued[other] - own ||
            (own && !races_with_itself(c)))
            continue;
        for (int wrote = 1; wrote >= !writes; wrote--) {
            int32_t done = t->next[c->pipe].done[other];
            if (waits && b->latest[wrote][other] > tb_max(done, c->maybe_done[other]))
                c->maybe_done[other] = b->latest[wrote][other];
            if (done >= c->latest[wrote][other] ||
                !any_after(c->stamps[wrote][other] + first, count, done))
                continue;
            if (waits)
                tb_await(t, other);
            else
                report_race(c, view, writes, other, wrote, first, count);
        }
    }
    if (manual && !scalar && c->latest[true][TB_PIPE_S] > t->next[c->pipe].done[TB_PIPE_S])
        report_race(c, view, writes, TB_PIPE_S, true, first, count);
}

typedef int32_t four __attribute__((vector_size(16), aligned(4), may_alias));
_Static_assert(TB_CLOCKS == 8, "a tb_clocks is taken as two vectors");

/* Whether the pipe has yet to wait for a call on this buffer. A queue leaves none, and then no
 * block need be looked at. */
static bool is_busy(const tb_ac_core *c, const tb_clocks latest[2], bool writes) {
    static const int32_t lanes[2 * TB_CLOCKS] = {[TB_CLOCKS] = -1};
    const four *done = (const four *)c->timeline.next[c->pipe].done;
    const four *wrote = (const four *)latest[true], *used = (const four *)latest[!writes];
    const four *ignored = (const four *)(lanes + (races_with_itself(c) ? 0 : TB_CLOCKS - c->pipe));
    four late = (((wrote[0] > done[0]) | (used[0] > done[0])) & ~ignored[0]) |
                (((wrote[1] > done[1]) | (used[1] > done[1])) & ~ignored[1]);
    uint64_t words[2];
    memcpy(words, &late, sizeof words);
    return words[0] | words[1];
}

static void stamp(int32_t *stamps, int64_t count, int32_t call) {
    four all = {call, call, call, call};
    int64_t i = 0;
    for (; i + 16 <= count; i += 16) {
        four *to = (four *)(stamps + i);
        to[0] = to[1] = to[2] = to[3] = all;
    }
    for (; i + 4 <= count; i += 4)
        *(four *)(stamps + i) = all;
    for (; i < count; i++)
        stamps[i] = call;
}

void tb_ac_order(tb_ac_core *c, const tb_ac_view *view, int64_t at, int64_t end, bool writes) {
    tb_timeline *t = &c->timeline;
    tb_ac_buffer *b = &c->buffers[view->buffer];
    int64_t first = (uint64_t)at / TB_AC_BLOCK,
            count = (uint64_t)(end - 1) / TB_AC_BLOCK + 1 - first;
    if (view->buffer < TB_AC_FIRST_BUFFER)
        c->overlaid |= TB_SET(view->memory);
    if (t->log || is_busy(c, c->overlaid & TB_SET(view->memory) ? c->latest : b->latest, writes))
        look_at_blocks(c, view, first, count, writes);
    if (c->pipe == TB_PIPE_S) {
        if (!(c->site.manual_sync && writes)) /* a scalar read holds up the calls after it */
            return;
        c->recent[TB_PIPE_S][tb_issue(t, TB_PIPE_S) % TB_AC_RECENT_CALLS] = c->site;
    }
    int32_t call = t->issued[c->pipe];
    c->latest[writes][c->pipe] = b->latest[writes][c->pipe] = call;
    stamp(c->stamps[writes][c->pipe] + first, count, call);
}
