/* The calls by which cores wait for each other. Their work tensors are left as they are. */
#include <stdlib.h>

#include "kernels/machine/core.h"

enum { CLEANINGS_PER_TURN = 64 };

/* One id of one core, for IBSet and IBWait. */
typedef struct tb_ac_mailbox {
    atomic_bool full;
    double ns;
    uint32_t *seen;
} mailbox;

static double finish_own_work(tb_ac_core *c) {
    atomic_thread_fence(memory_order_seq_cst); /* for streaming stores */
    if (!c->checked)
        return 0;
    tb_pipe_barrier(&c->timeline, TB_ALL_PIPES);
    return tb_timeline_end(&c->timeline);
}

static void wait_for_all(tb_ac_core *c, int64_t cores) {
    tb_ac_run *run = c->run;
    if (cores > c->target->cores && !c->target->is_host)
        tb_ac_fail(c, "deadlock", "keep the block dim within GetCoreNumAiv()",
                   "waits for %" PRId64 " cores, and %s runs only %d at once", cores,
                   c->target->name, c->target->cores);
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

void tb_ac_sync_all(tb_ac_site site) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_require(c, TB_HARD_SYNC, "SyncAll without work tensors",
                  "pass a global and a local tensor, of 32 bytes for each core");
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
    cores = cores > 0 ? cores : c->self.cores;
    wait_for_all(c, cores);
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
    if (core < 0 || core >= c->self.cores || id < 0 || id >= TB_AC_EVENT_IDS)
        tb_ac_fail(c, "out-of-bounds", NULL,
                   "names id %" PRId64 " of core %" PRId64 "; there are %d ids and %" PRId64
                   " cores",
                   id, core, TB_AC_EVENT_IDS, c->self.cores);
    if (!c->run->mailboxes) {
        mailbox *none = NULL, *all = tb_ac_zeroed(c, c->self.cores * TB_AC_EVENT_IDS, sizeof *all);
        if (!atomic_compare_exchange_strong(&c->run->mailboxes, &none, all))
            free(all);
    }
    return c->run->mailboxes + core * TB_AC_EVENT_IDS + id;
}

void tb_ac_free_mailboxes(tb_ac_run *run) {
    for (int i = 0; run->mailboxes && i < run->launch->cores * TB_AC_EVENT_IDS; i++)
        free(run->mailboxes[i].seen);
    free(run->mailboxes);
}

static void pass_on(tb_ac_core *c, uint32_t **to, const uint32_t *from) {
    if (!*to)
        *to = tb_ac_zeroed(c, c->self.cores, sizeof **to);
    for (int64_t i = 0; from && i < c->self.cores; i++)
        (*to)[i] = (uint32_t)tb_max((*to)[i], from[i]);
}

void tb_ac_signal_core(tb_ac_site site, int64_t core, int64_t id) {
    tb_ac_core *c = tb_ac_enter(site);
    mailbox *box = mailbox_of(c, core, id);
    bool sets = site.call == TB_AC_IBSet;
    double ns = finish_own_work(c);
    for (bool first = true; box->full == sets; first = false)
        if (!tb_ac_yield(c, first))
            tb_ac_fail(c, "deadlock", "pair each IBSet with one IBWait",
                       "id %" PRId64 " of core %" PRId64 " is never %s", id, core,
                       sets ? "taken" : "set");
    if (c->checked && sets) {
        pass_on(c, &box->seen, c->seen);
        box->seen[c->self.core] = ++c->signals;
        box->ns = ns;
    } else if (c->checked) {
        pass_on(c, &c->seen, box->seen);
        tb_wait_until(&c->timeline, box->ns);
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
