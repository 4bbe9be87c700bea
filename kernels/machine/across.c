/* The calls by which cores wait for each other. Their work tensors are left as they are. */
#include <stdlib.h>

#include "kernels/machine/core.h"

enum { CLEANINGS_PER_TURN = 64, ALL_CALLS = INT32_MAX };

/* One id of one core, for IBSet and IBWait. */
typedef struct tb_ac_mailbox {
    atomic_bool full;
    tb_ac_message message;
} mailbox;

static tb_ac_progress *known(tb_ac_core *c, tb_ac_progress **seen) {
    return *seen ? *seen : (*seen = tb_ac_zeroed(c, c->run->crew.count, sizeof **seen));
}

static void learn(tb_ac_progress *into, const tb_ac_progress *from, int count) {
    for (int core = 0; core < count; core++) {
        into[core].signals = (uint32_t)tb_max(into[core].signals, from[core].signals);
#pragma omp simd
        for (int p = 0; p < TB_PIPE_COUNT; p++)
            into[core].done[p] =
                into[core].done[p] > from[core].done[p] ? into[core].done[p] : from[core].done[p];
    }
}

void tb_ac_send(tb_ac_core *c, tb_pipe pipe, tb_ac_message *message) {
    atomic_thread_fence(memory_order_seq_cst); /* for streaming stores */
    if (!c->checked)
        return;
    tb_signal after = tb_signal_after(&c->timeline, pipe);
    tb_ac_progress own = {++c->signals}, *seen = known(c, &message->seen);
    memcpy(own.done, after.done, sizeof own.done);
    memcpy(seen, known(c, &c->seen), c->run->crew.count * sizeof *seen);
    learn(seen + c->self.core, &own, 1);
    message->ns = pipe == TB_ALL_PIPES ? tb_timeline_end(&c->timeline) : after.ns;
}

void tb_ac_receive(tb_ac_core *c, const tb_ac_message *message) {
    if (!c->checked)
        return;
    learn(known(c, &c->seen), message->seen, c->run->crew.count);
    double idle = message->ns - tb_timeline_end(&c->timeline);
    c->timeline.synced_ns += idle > 0 ? idle : 0;
    tb_signal arrival = {.ns = message->ns};
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++) { /* its own signals may come back to it */
        int32_t done = c->seen[c->self.core].done[pipe];
        arrival.done[pipe] = done == ALL_CALLS ? 0 : done;
    }
    tb_wait_for(&c->timeline, TB_PIPE_S, &arrival);
}

void tb_ac_assume_finished(tb_ac_core *c, int64_t core, uint32_t signals) {
    tb_ac_progress *seen = known(c, &c->seen) + core;
    seen->signals = signals + 1;
    for (int pipe = 0; pipe < TB_PIPE_COUNT; pipe++)
        seen->done[pipe] = ALL_CALLS;
}

static double finish_own_work(tb_ac_core *c) {
    atomic_thread_fence(memory_order_seq_cst); /* for streaming stores */
    if (!c->checked)
        return 0;
    tb_pipe_barrier(&c->timeline, TB_ALL_PIPES);
    return tb_timeline_end(&c->timeline);
}

static void wait_for_all(tb_ac_core *c, int64_t cores) {
    tb_ac_run *run = c->run;
    if (cores > run->lane_count && !c->target->is_host)
        tb_ac_fail(c, "deadlock",
                   run->crew.cubes ? "keep the block dim within GetCoreNumAic()"
                                   : "keep the block dim within GetCoreNumAiv()",
                   "waits for %" PRId64 " cores, and %s runs only %d at once", cores,
                   c->target->name, run->lane_count);
    double ns = finish_own_work(c), *latest = &run->barrier_ns[c->epoch % 2];
    if (ns > *latest)
        *latest = ns;
    int64_t before = c->epoch * cores;
    run->arrivals++;
    for (bool first = true; run->arrivals < before + cores; first = false)
        if (!tb_ac_yield(c, first))
            tb_ac_fail(c, "deadlock", "every core must call SyncAll equally often, idle ones too",
                       "only %" PRId64 " of %" PRId64 " cores reach this barrier, number %" PRIu32,
                       run->arrivals - before, cores, c->epoch + 1);
    c->epoch++;
    if (c->checked)
        tb_wait_until(&c->timeline, *latest);
}

void tb_ac_sync_all(tb_ac_site site, bool only_vectors) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_require(c, TB_HARD_SYNC, "SyncAll without work tensors",
                  "pass a global and a local tensor, of 32 bytes for each core");
    if (only_vectors && c->self.kind == TB_CUBE_CORE)
        return;
    if (tb_ac_is_mixed(c->run))
        tb_ac_sync_mixed(c, only_vectors);
    else
        wait_for_all(c, c->self.cores);
}

static bool is_zeroed(tb_ac_stretch s) {
    for (int64_t at = s.at; at < s.at + s.bytes; at += TB_AC_BLOCK) {
        int64_t end = at + 1;
        const tb_ac_touch *by = tb_ac_touch_at(&s.tensor->writes, at, &end);
        static const int32_t zero;
        if ((by ? by->origin : !tb_ac_held_a_value(s.tensor, at, &end)) ||
            memcmp(s.tensor->data + at, &zero, tb_min(sizeof zero, s.at + s.bytes - at)) != 0)
            return false;
    }
    return true;
}

/* Each core may zero its own counter, so they are looked at after the barrier. */
void tb_ac_sync_by_memory(tb_ac_site site, tb_ac_global counters, tb_ac_local work, int64_t cores) {
    tb_ac_core *c = tb_ac_enter(site);
    if (c->self.kind == TB_CUBE_CORE)
        return;
    cores = cores > 0 ? cores : c->run->crew.first_cube;
    if (!tb_ac_is_mixed(c->run))
        wait_for_all(c, cores);
    else if (cores == c->run->crew.first_cube)
        tb_ac_sync_mixed(c, true);
    else
        tb_ac_lack(site, "a barrier of some of the vector cores in a mixed kernel");
    if (!c->checked)
        return;
    int64_t bytes = cores * TB_AC_BLOCK;
    tb_ac_view view = tb_ac_open(c, work, "the local work tensor", TB_AC_BLOCK);
    if (view.end - view.at < bytes)
        tb_ac_fault(c, "buffer-too-small", "give it 32 bytes for each core",
                    "the local work tensor needs %" PRId64 " bytes, and has %" PRId64, bytes,
                    view.end - view.at);
    tb_ac_spoil(c, &view, bytes);
    tb_ac_stretch all = tb_ac_reach(c, counters, bytes, TB_AC_I32, true);
    tb_ac_check_user_part(c, all);
    if (c->has_data && !is_zeroed(all))
        tb_ac_fault(c, "uninitialised", "zero 32 bytes for each core first",
                    "the global work tensor, %s, is not zeroed",
                    tb_ac_show_place(all.tensor, all.at, all.bytes).text);
}

void *tb_ac_zeroed(tb_ac_core *c, int64_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        tb_ac_give_up(c, "no-memory", NULL, "no memory to check the call");
    return memory;
}

static mailbox *mailbox_of(tb_ac_core *c, int64_t core, int64_t id) {
    int64_t cores = c->run->crew.first_cube;
    if (core < 0 || core >= cores || id < 0 || id >= TB_AC_EVENT_IDS)
        tb_ac_fail(c, "out-of-bounds", NULL,
                   "names id %" PRId64 " of core %" PRId64 "; there are %d ids and %" PRId64
                   " cores",
                   id, core, TB_AC_EVENT_IDS, cores);
    if (!c->run->mailboxes) {
        mailbox *none = NULL, *all = tb_ac_zeroed(c, cores * TB_AC_EVENT_IDS, sizeof *all);
        if (!atomic_compare_exchange_strong(&c->run->mailboxes, &none, all))
            free(all);
    }
    return c->run->mailboxes + core * TB_AC_EVENT_IDS + id;
}

void tb_ac_free_mailboxes(tb_ac_run *run) {
    for (int i = 0; run->mailboxes && i < run->crew.first_cube * TB_AC_EVENT_IDS; i++)
        free(run->mailboxes[i].message.seen);
    free(run->mailboxes);
}

void tb_ac_signal_core(tb_ac_site site, int64_t core, int64_t id) {
    tb_ac_core *c = tb_ac_enter(site);
    if (c->self.kind == TB_CUBE_CORE)
        return;
    mailbox *box = mailbox_of(c, core, id);
    bool sets = site.call == TB_AC_IBSet;
    finish_own_work(c);
    for (bool first = true; box->full == sets; first = false)
        if (!tb_ac_yield(c, first))
            tb_ac_fail(c, "deadlock", "pair each IBSet with one IBWait",
                       "id %" PRId64 " of core %" PRId64 " is never %s", id, core,
                       sets ? "taken" : "set");
    if (sets) {
        tb_ac_send(c, TB_ALL_PIPES, &box->message);
    } else if (c->checked) { /* it goes through memory */
        tb_wait_until(&c->timeline, box->message.ns);
        tb_ac_receive(c, &box->message);
    }
    box->full = sets;
    tb_ac_yield(c, true);
}

/* A core that keeps cleaning its cache may be polling for another's write. */
void tb_ac_clean_cache(tb_ac_site site) {
    tb_ac_core *c = tb_ac_enter(site);
    c->just_cleaned = true;
    memset(c->cached_lines, 0, sizeof c->cached_lines);
    if (c->checked)
        c->run->cleanings[c->self.core]++;
    if (++c->cleanings % CLEANINGS_PER_TURN == 0)
        tb_ac_yield(c, true);
}
