/* Global memory's rules: where each tensor ends, and which accesses nothing orders. */
#include <stdio.h>

#include "kernels/acl/allocations.h"
#include "kernels/machine/core.h"

#define FOR_PIECES(map, stretch, by)                                                               \
    for (int64_t at = (stretch).at, end = at + (stretch).bytes, next = end;                        \
         at < end && ((by) = tb_ac_touch_at(map, at, &next), true); at = next, next = end)

static int64_t distance(const tb_ac_tensor *t, const void *address) {
    int64_t at = (int64_t)((uintptr_t)address - (uintptr_t)t->data);
    return at < 0 ? -(at + 1) + 1 : tb_max(at - t->global->bytes + 1, 0);
}

static tb_ac_tensor *nearest(const tb_ac_run *run, const void *address) {
    tb_ac_tensor *best = NULL;
    for (tb_ac_tensor *t = run->tensors; t < run->tensors + run->launch->global_count; t++)
        if (t->data && (!best || distance(t, address) < distance(best, address)))
            best = t;
    return best;
}

const void *tb_ac_owner_of(const void *address) {
    const tb_ac_tensor *t = tb_ac_running ? nearest(tb_ac_running->run, address) : NULL;
    return t && !distance(t, address) ? t : NULL;
}

/* A tensor is padded to as many elements as fill a block of the narrowest. A read that starts
 * within it may also run into the block that the allocator adds to every tensor. */
static int64_t padded_end(const tb_ac_core *c, const tb_ac_tensor *t, int64_t at, tb_ac_type type,
                          bool writes) {
    int64_t bytes = t->global->bytes,
            size = writes ? tb_dtype_size(t->global->dtype) : tb_ac_size(type);
    int64_t padded = tb_round_up(bytes, TB_AC_BLOCK * tb_max(size / c->run->narrowest, 1));
    return writes || at >= bytes ? padded
                                 : tb_max(padded, tb_round_up(bytes, TB_AC_BLOCK) + TB_AC_BLOCK);
}

static const char *hint_for_bounds(const tb_ac_tensor *t, int64_t at, bool scalar) {
    if (at < 0 || at - t->global->bytes > INT32_MAX)
        return "an offset has gone below 0, or has wrapped at 32 bits";
    if (t->global->role == TB_GLOBAL_WORKSPACE)
        return "ask for more in GetWorkspaceSizes";
    if (scalar)
        return NULL;
    return at < t->global->bytes ? "the last core's share and the last tile are short"
                                 : "a core or a tile with no share must not copy";
}

tb_ac_stretch tb_ac_reach_anywhere(tb_ac_core *c, tb_ac_global global, int64_t bytes,
                                   tb_ac_type type, bool writes) {
    tb_ac_tensor *t = global.owner ? (tb_ac_tensor *)global.owner : nearest(c->run, global.data);
    if ((uintptr_t)global.data < 4096)
        tb_ac_fail(c, "out-of-bounds", "call SetGlobalBuffer with one of the kernel's arguments",
                   "the global tensor points at no memory");
    if (!t)
        tb_ac_fail(c, "out-of-bounds", "give the kernel memory from aclrtMalloc or GmAlloc",
                   "the global tensor's address is not device memory");
    int64_t at = (int64_t)((uintptr_t)global.data - (uintptr_t)t->data), all = t->global->bytes;
    if (at >= 0 && at <= all - bytes)
        return (tb_ac_stretch){t, at, bytes};
    bool scalar = tb_ac_row(c)->pipe == TB_PIPE_S;
    if (at < 0 || at > padded_end(c, t, at, type, writes && !scalar) - bytes ||
        (scalar && at > tb_round_up(all, TB_AC_BLOCK) - bytes)) {
        int size = tb_ac_size(type);
        /* Scalar code cannot go on without its value. */
        t->misplaced |=
            tb_ac_report(c, scalar && !writes ? TB_AC_FATAL : TB_AC_FAULT, "out-of-bounds",
                         global.owner ? hint_for_bounds(t, at, scalar)
                                      : "SetGlobalBuffer had an address that is not device memory: "
                                        "it is beyond a tensor, freed, or the host's",
                         "%s %" PRId64 " element%s from %" PRId64 " on, %s %s, which has %" PRId64,
                         writes ? "writes" : "reads", bytes / size, bytes == size ? "" : "s",
                         at / size, at < 0 ? "before the start of" : "past the end of",
                         t->global->name, all / size) &&
            writes;
    }
    if (at < 0)
        return (tb_ac_stretch){t, 0, 0};
    return (tb_ac_stretch){t, tb_min(at, all), tb_max(all - at, 0)};
}

static bool is_atomic(const tb_ac_core *c) {
    return c->atomic != TB_AC_NO_CALL && tb_pipes[c->pipe].work == TB_COPY_OUT_WORK;
}

static inline tb_ac_touch this_touch(const tb_ac_core *c, uint8_t origin) {
    bool by_copy = c->pipe != TB_PIPE_S, atomic = is_atomic(c);
    return (tb_ac_touch){c->site,
                         (int32_t)c->self.core,
                         by_copy && c->has_data ? c->timeline.issued[c->pipe] : 0,
                         c->epoch,
                         c->signals,
                         by_copy ? 0 : c->cleanings,
                         c->pipe,
                         origin,
                         .atomic = atomic,
                         .extreme = atomic && c->atomic != TB_AC_Add};
}

static inline void put(tb_ac_core *c, tb_ac_extents *map, int64_t begin, int64_t end,
                       tb_ac_touch by) {
    if (!tb_ac_put_extent(map, &(tb_ac_extent){begin, end, by}))
        tb_ac_give_up(c, "no-memory", NULL, "no memory to record who touched what");
}

static bool by_unordered_core(const tb_ac_core *c, const tb_ac_touch *by) {
    if (!by || by->dropped || (by->core == c->self.core && !by->shared) || by->epoch < c->epoch)
        return false;
    const tb_ac_progress *seen = c->seen ? &c->seen[by->core] : NULL;
    return !seen || by->signals >= seen->signals || by->call > seen->done[by->pipe];
}

/* The chip's compiler makes the scalar unit wait, unless it is told not to. */
static bool by_unordered_pipe(tb_ac_core *c, const tb_ac_touch *by) {
    if (c->timeline.log && by && !by->dropped && by->core == c->self.core &&
        (by->pipe != c->pipe || by->call != c->timeline.issued[c->pipe]))
        tb_log_need(c->timeline.log, by->pipe, by->call);
    if (!by || by->dropped || by->core != c->self.core ||
        by->call <= c->timeline.next[c->pipe].done[by->pipe])
        return false;
    if (c->pipe != TB_PIPE_S || c->site.manual_sync)
        return true;
    tb_await(&c->timeline, by->pipe);
    return false;
}

bool tb_ac_held_a_value(const tb_ac_tensor *t, int64_t at, int64_t *end) {
    if (!t->global->has_state)
        return t->global->role != TB_GLOBAL_OUTPUT && t->global->role != TB_GLOBAL_WORKSPACE;
    int64_t bytes = *end - at;
    bool written = tb_is_written(t->data + at, &bytes);
    *end = at + bytes;
    return written;
}

static uint8_t doubt_unwritten(tb_ac_core *c, const tb_ac_tensor *t, int64_t at, int64_t *end,
                               const char *verb) {
    return !tb_ac_held_a_value(t, at, end)
               ? tb_ac_origin_here(c, TB_AC_UNWRITTEN_GLOBAL, "%s a part of %s that nothing wrote",
                                   verb, t->global->name)
               : 0;
}

/* A scalar read just after DataCacheCleanAndInvalid may be a barrier of the kernel's own making. */
static bool polls(const tb_ac_core *c) {
    return c->pipe == TB_PIPE_S && c->just_cleaned;
}

/* Only the scalar unit that wrote it sees a value that is still in the cache. */
static bool is_out_of_sight(const tb_ac_core *c, const tb_ac_touch *by) {
    return by->pipe == TB_PIPE_S && by->cleanings == c->run->cleanings[by->core] &&
           (by->core != c->self.core || c->pipe != TB_PIPE_S);
}

static uint8_t doubt_read(tb_ac_core *c, const tb_ac_tensor *t, int64_t at, const tb_ac_touch *by) {
    bool other_core = by_unordered_core(c, by);
    if (other_core && polls(c)) {
        tb_ac_warn(c, "race", "SyncAll, IBSet and IBWait are the barriers that can be checked",
                   "reads what %s writes; this is taken for a barrier",
                   tb_ac_show_core(c->run, by->core).text);
        tb_ac_assume_finished(c, by->core, by->signals);
    } else if (other_core || by_unordered_pipe(c, by)) {
        bool running = other_core && by->extreme && !tb_ac_is_fault(c->run, by->origin);
        return tb_ac_origin_here(c, running ? TB_AC_RUNNING_EXTREME : TB_AC_RACED,
                                 "reads %s, while %s may still be writing it on %s",
                                 tb_ac_show_place(t, at, 1).text, tb_ac_show_call(by->site).text,
                                 !other_core              ? tb_pipes[by->pipe].name
                                 : tb_ac_is_mixed(c->run) ? tb_ac_show_core(c->run, by->core).text
                                                          : "another core");
    } else if (is_out_of_sight(c, by)) {
        return tb_ac_origin_here(c, TB_AC_UNCLEANED,
                                 "reads %s, which %s has left in the cache of %s",
                                 tb_ac_show_place(t, at, 1).text, tb_ac_show_call(by->site).text,
                                 tb_ac_show_core(c->run, by->core).text);
    }
    return by->origin;
}

/* A read by another core stays on record, since it is the one that a later write can race with. */
static void record_read(tb_ac_core *c, tb_ac_stretch from, uint8_t origin) {
    const tb_ac_touch *by;
    FOR_PIECES(&from.tensor->reads, from, by)
    if (!by_unordered_core(c, by))
        put(c, &from.tensor->reads, at, next, this_touch(c, origin));
}

uint8_t tb_ac_note_read(tb_ac_core *c, tb_ac_stretch from, int64_t to) {
    tb_ac_tensor *t = from.tensor;
    t->bytes_in += from.bytes;
    t->furthest_read = tb_max(t->furthest_read, from.at + from.bytes);
    if (!c->has_data)
        return 0;
    uint8_t worst = 0;
    const tb_ac_touch *by;
    FOR_PIECES(&t->writes, from, by) {
        uint8_t origin = by ? doubt_read(c, t, at, by) : doubt_unwritten(c, t, at, &next, "reads");
        worst = tb_ac_worse(c, worst, origin);
        if (to >= 0)
            tb_ac_mark(c, to + at - from.at, next - at, origin);
        if (by && by->origin && !by->reread) {
            tb_ac_touch again = *by;
            again.reread = true;
            put(c, &t->writes, at, next, again);
        }
        if (t->global->role != TB_GLOBAL_TILING && !polls(c))
            record_read(c, (tb_ac_stretch){t, at, next - at}, by ? 0 : origin);
    }
    return worst;
}

static bool changes(tb_ac_stretch to, const char *values, int64_t at, int64_t end) {
    return !values || memcmp(to.tensor->data + at, values + (at - to.at), end - at) != 0;
}

static void report_race(tb_ac_core *c, const tb_ac_tensor *t, int64_t at, const tb_ac_touch *by,
                        const char *doing) {
    if (!by_unordered_core(c, by))
        tb_ac_fault(c, "race",
                    by->pipe != c->pipe ? "put SetFlag and WaitFlag of those two pipes between them"
                    : c->pipe == TB_PIPE_FIX ? "put PipeBarrier<PIPE_FIX>() between them"
                                             : "put PipeBarrier<PIPE_MTE3>() between them",
                    "writes %s, while %s may still be %s it on %s", tb_ac_show_place(t, at, 1).text,
                    tb_ac_show_call(by->site).text, doing, tb_pipes[by->pipe].name);
    else
        tb_ac_fault(c, "race",
                    c->run->crew.cubes
                        ? "put a cross-core flag between them, on the pipe of the earlier call"
                        : "put SyncAll between them, or give each core its own elements",
                    "writes %s, while %s may still be %s it, in %s",
                    tb_ac_show_place(t, at, 1).text, tb_ac_show_core(c->run, by->core).text, doing,
                    tb_ac_show_call(by->site).text);
}

/* True if every byte is one that another core has already given the same value. */
static bool only_repeats(const tb_ac_core *c, tb_ac_stretch to, const void *values) {
    const tb_ac_touch *by;
    FOR_PIECES(&to.tensor->writes, to, by)
    if (!by || by->dropped || by->atomic || (c->has_data && changes(to, values, at, next)))
        return false;
    return true;
}

static tb_ac_text show_pair(const tb_ac_core *c, int other) {
    tb_ac_text shown;
    if (c->run->crew.cubes)
        snprintf(shown.text, sizeof shown.text, "%.40s and %.40s",
                 tb_ac_show_core(c->run, other).text, tb_ac_show_core(c->run, c->self.core).text);
    else
        snprintf(shown.text, sizeof shown.text, "cores %d and %" PRId64, other, c->self.core);
    return shown;
}

static void check_earlier_writes(tb_ac_core *c, tb_ac_stretch to, const void *values) {
    const tb_ac_tensor *t = to.tensor;
    bool atomic = is_atomic(c);
    const tb_ac_touch *by;
    FOR_PIECES(&t->writes, to, by) {
        if (!by || (atomic && by->atomic && !(by->on_plain && by_unordered_core(c, by))))
            continue;
        if (by_unordered_core(c, by)) {
            if (atomic || by->atomic || c->pipe == TB_PIPE_S || by->pipe == TB_PIPE_S)
                report_race(c, t, at, by, "writing");
            /* The same values come when a last tile is moved back to end with the tensor. */
            else if (!c->has_data || changes(to, values, at, next))
                to.tensor->misplaced |= tb_ac_fault_or_warn(
                    c, c->has_data || c->run->launch->only_ends, "overlap",
                    "give each core whole blocks, or copy out with DataCopyPad",
                    "%s both write %s, with nothing to order them", show_pair(c, by->core).text,
                    tb_ac_show_place(t, at, next - at).text);
        } else if (by_unordered_pipe(c, by) && changes(to, values, at, next)) {
            report_race(c, t, at, by, "writing");
        }
    }
}

/* Whether the read could have been only the padding of a copy's last block. */
static bool ends_a_read(const tb_ac_tensor *t, int64_t at, const tb_ac_touch *by) {
    int64_t beyond = at + TB_AC_BLOCK - 1, end = beyond + 1;
    const tb_ac_touch *later =
        beyond < t->global->bytes ? tb_ac_touch_at(&t->reads, beyond, &end) : NULL;
    return tb_pipes[by->pipe].work == TB_COPY_IN_WORK &&
           !(later && later->core == by->core && later->call == by->call);
}

static void check_earlier_reads(tb_ac_core *c, tb_ac_stretch to, const void *values) {
    const tb_ac_tensor *t = to.tensor;
    const tb_ac_touch *by;
    FOR_PIECES(&t->reads, to, by) {
        bool other_core = by_unordered_core(c, by);
        if (!other_core && !by_unordered_pipe(c, by))
            continue;
        tb_ac_origin *origin = &c->run->origins[by->origin];
        if (!by->origin) {
            if (!changes(to, values, at, next) || ends_a_read(t, at, by))
                continue;
            const tb_ac_touch *written = tb_ac_touch_at(&t->writes, at, &next);
            if (!other_core || !this_touch(c, 0).extreme || !written || !written->extreme)
                report_race(c, t, at, by, "reading");
            else
                tb_ac_warn(
                    c, "race", "that is sound if the value only goes back into the same extreme",
                    "may change %s while %s reads it, in %s", tb_ac_show_place(t, at, 1).text,
                    tb_ac_show_core(c->run, by->core).text, tb_ac_show_call(by->site).text);
        } else if (other_core && origin->kind != TB_AC_RACED) {
            /* It found nothing written because it came too early. */
            origin->kind = TB_AC_RACED;
            origin->core = tb_ac_block_of(c->run, by->core);
            snprintf(origin->detail, sizeof origin->detail,
                     "%s: reads %.60s, which %.20s may not have written yet, in %.100s",
                     tb_ac_name(by->site), tb_ac_show_place(t, at, 1).text,
                     tb_ac_show_core(c->run, c->self.core).text, tb_ac_show_call(c->site).text);
        }
    }
}

static tb_ac_stretch whole_lines(tb_ac_stretch s) {
    int64_t at = tb_round_down(s.at, TB_AC_CACHE_LINE);
    int64_t end = tb_min(tb_round_up(s.at + s.bytes, TB_AC_CACHE_LINE), s.tensor->global->bytes);
    return (tb_ac_stretch){s.tensor, at, end - at};
}

static void check_lines(tb_ac_core *c, tb_ac_stretch to) {
    bool scalar = c->pipe == TB_PIPE_S;
    tb_ac_stretch reach = scalar ? whole_lines(to) : to;
    const tb_ac_touch *by;
    FOR_PIECES(scalar ? &to.tensor->writes : &to.tensor->lines, reach, by)
    if (by_unordered_core(c, by))
        tb_ac_fault(c, "race", "give each core whole lines, or write with DataCopyPad",
                    "writes %s, and %s writes the same %d-byte line "
                    "in %s; a scalar write goes back as a whole line, so one of them is lost",
                    tb_ac_show_place(to.tensor, scalar ? to.at : at, 1).text,
                    tb_ac_show_core(c->run, by->core).text, TB_AC_CACHE_LINE,
                    tb_ac_show_call(by->site).text);
}

static void check_change(tb_ac_core *c, tb_ac_stretch to, const void *values) {
    const tb_global *g = to.tensor->global;
    if (g->change != TB_CHANGE_ALLOWED && c->has_data &&
        changes(to, values, to.at, to.at + to.bytes))
        tb_ac_fault_or_warn(
            c, g->change == TB_CHANGE_FAILS, "input-changed",
            "if that is meant, name an output like the input, or give the input --data",
            "writes %s, which is an input", tb_ac_show_place(to.tensor, to.at, to.bytes).text);
}

void tb_ac_check_user_part(tb_ac_core *c, tb_ac_stretch to) {
    const tb_global *g = to.tensor->global;
    if (to.at + to.bytes > tb_ac_own_bytes(g))
        tb_ac_fault(c, "out-of-bounds",
                    "ask for GetLibApiWorkSpaceSize() and the kernel's own bytes together",
                    "writes %s, which has %" PRId64 " bytes besides the system's %" PRId64,
                    tb_ac_show_place(to.tensor, to.at, to.bytes).text,
                    tb_max(g->bytes - g->system_bytes, 0), g->system_bytes);
}

void tb_ac_check_write(tb_ac_core *c, tb_ac_stretch to, const void *values) {
    to.tensor->bytes_out += to.bytes;
    if (!to.bytes || (!is_atomic(c) && only_repeats(c, to, values)))
        return;
    tb_ac_check_user_part(c, to);
    check_change(c, to, values);
    check_earlier_writes(c, to, values);
    check_earlier_reads(c, to, values);
    check_lines(c, to);
    if (c->pipe == TB_PIPE_S) {
        tb_ac_stretch lines = whole_lines(to);
        put(c, &to.tensor->lines, lines.at, lines.at + lines.bytes, this_touch(c, 0));
    }
}

void tb_ac_note_write(tb_ac_core *c, tb_ac_stretch to, uint8_t origin) {
    tb_ac_tensor *t = to.tensor;
    tb_ac_touch mine = this_touch(c, origin);
    if (!mine.atomic) {
        put(c, &t->writes, to.at, to.at + to.bytes, mine);
        return;
    }
    if (origin && c->run->origins[origin].kind == TB_AC_RUNNING_EXTREME && mine.extreme)
        origin = 0;
    const tb_ac_touch *by;
    FOR_PIECES(&t->writes, to, by) {
        uint8_t before = by            ? by->origin
                         : c->has_data ? doubt_unwritten(c, t, at, &next, "atomically updates")
                                       : 0;
        mine = this_touch(c, tb_ac_worse(c, before, origin));
        mine.shared = by_unordered_core(c, by);
        mine.on_plain = by && !by->dropped && by->core == mine.core && by->epoch == mine.epoch &&
                        by->signals == mine.signals && (!by->atomic || by->on_plain);
        if (mine.on_plain)
            mine.site = by->site;
        put(c, &t->writes, at, next, mine);
    }
}

void tb_ac_note_dropped(tb_ac_core *c, tb_ac_stretch to, uint8_t origin) {
    tb_ac_touch mine = this_touch(c, origin);
    mine.dropped = true;
    const tb_ac_touch *by;
    FOR_PIECES(&to.tensor->writes, to, by)
    if (!by)
        put(c, &to.tensor->writes, at, next, mine);
}
