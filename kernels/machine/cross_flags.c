/* Cross-core flags. A mode names a core's peers. Each set goes to all of them, and a wait takes one
 * set from each. */
#include <stdlib.h>

#include "kernels/machine/core.h"

enum { OWN_KIND, OWN_GROUP, OTHER_KIND, MODES };
enum { USERS_IDS = 11, CHIPS_IDS = 16, BARRIER = CHIPS_IDS, IDS, MOST_PENDING = 15, KEPT = 16 };

/* One id of one core, in one mode. */
typedef struct {
    _Atomic int64_t sets, waits;
    tb_ac_site site;         /* of the last set */
    tb_ac_message *messages; /* of the last KEPT sets, in a checked launch */
} flag;

typedef struct tb_ac_cross_flags {
    flag flags[IDS][MODES];
} core_flags;

typedef struct {
    int64_t first, end;
} cores;

static flag *flag_of(const tb_ac_run *run, int64_t core, int64_t id, int mode) {
    return &run->cross_flags[core].flags[id][mode];
}

static void open_flags(tb_ac_core *c) {
    if (c->run->cross_flags)
        return;
    core_flags *none = NULL, *all = tb_ac_zeroed(c, c->run->crew.count, sizeof *all);
    if (!atomic_compare_exchange_strong(&c->run->cross_flags, &none, all))
        free(all);
}

void tb_ac_free_cross_flags(tb_ac_run *run) {
    for (int i = 0; run->cross_flags && i < run->crew.count * IDS * MODES; i++) {
        flag *f = flag_of(run, i / (IDS * MODES), i / MODES % IDS, i % MODES);
        for (int k = 0; f->messages && k < KEPT; k++)
            free(f->messages[k].seen);
        free(f->messages);
    }
    free(run->cross_flags);
}

static cores peers_of(const tb_ac_crew *crew, int64_t core, int mode) {
    bool is_cube = core >= crew->first_cube;
    int64_t group = is_cube ? core - crew->first_cube : core / crew->vectors;
    if (mode == OWN_KIND)
        return is_cube ? (cores){crew->first_cube, crew->count} : (cores){0, crew->first_cube};
    if (is_cube == (mode == OTHER_KIND))
        return (cores){group * crew->vectors, (group + 1) * crew->vectors};
    return (cores){crew->first_cube + group, crew->first_cube + group + crew->cubes};
}

/* A peer that has over `most` of this core's sets left to take, or -1. */
static int64_t peer_behind(const tb_ac_run *run, int64_t core, int64_t id, int mode, int most) {
    cores peers = peers_of(&run->crew, core, mode);
    for (int64_t peer = peers.first; peer < peers.end; peer++)
        if (flag_of(run, core, id, mode)->sets - flag_of(run, peer, id, mode)->waits > most)
            return peer;
    return -1;
}

/* On the chip, a core does not wait here. If the others can keep up, we take it that they do. */
static void set(tb_ac_core *c, int mode, tb_pipe pipe, int64_t id) {
    open_flags(c);
    flag *own = flag_of(c->run, c->self.core, id, mode);
    int64_t peer;
    for (bool first = true;
         c->checked && (peer = peer_behind(c->run, c->self.core, id, mode, MOST_PENDING - 1)) >= 0;
         first = false)
        if (!tb_ac_yield(c, first))
            tb_ac_fail(c, "deadlock", "let the other side answer with a flag of its own",
                       "flag %" PRId64 " is set over %d times before %s waits for it", id,
                       MOST_PENDING, tb_ac_show_core(c->run, peer).text);
    if (c->checked && !own->messages)
        own->messages = tb_ac_zeroed(c, KEPT, sizeof *own->messages);
    tb_ac_send(c, pipe, c->checked ? &own->messages[own->sets % KEPT] : NULL);
    own->site = c->site;
    own->sets++;
    tb_ac_note_progress();
}

/* How many peers have a set for this core's next wait. `missing` gets one that has none. */
static int64_t arrivals(const tb_ac_core *c, int64_t id, int mode, int64_t *missing) {
    cores peers = peers_of(&c->run->crew, c->self.core, mode);
    int64_t count = 0, waits = flag_of(c->run, c->self.core, id, mode)->waits;
    *missing = -1;
    for (int64_t peer = peers.end; peer-- > peers.first;)
        if (flag_of(c->run, peer, id, mode)->sets > waits)
            count++;
        else
            *missing = peer;
    return count;
}

static _Noreturn void report_deadlock(tb_ac_core *c, int64_t id, int modes) {
    static const char *const hints[] = {
        "in mode 0 every core of the kind must set it, idle ones too, and all must run at once",
        "in mode 1 both vector cores of a block must set it",
        "in mode 2 a Cube core waits for both of its vector cores, even an idle one"};
    for (int mode = 0; mode < MODES; mode++) {
        int64_t missing;
        if (!(modes & TB_SET(mode)) || (!arrivals(c, id, mode, &missing) && id != BARRIER))
            continue;
        tb_ac_text other = tb_ac_show_core(c->run, missing);
        if (id == BARRIER)
            tb_ac_fail(c, "deadlock",
                       "every core must call SyncAll equally often, and all must run at once",
                       "%s never reaches this barrier", other.text);
        tb_ac_fail(c, "deadlock", hints[mode], "%s waits for flag %" PRId64 ", which %s never sets",
                   tb_ac_show_core(c->run, c->self.core).text, id, other.text);
    }
    tb_ac_fail(c, "deadlock", "each wait needs a set of its own, from a core that is not waiting",
               "%s waits for flag %" PRId64 ", which no core sets",
               tb_ac_show_core(c->run, c->self.core).text, id);
}

/* The first of these modes in which every peer has set the flag, or -1. */
static int complete_mode(const tb_ac_core *c, int64_t id, int modes) {
    int64_t missing;
    for (int mode = MODES; mode--;)
        if (modes & TB_SET(mode) && arrivals(c, id, mode, &missing) && missing < 0)
            return mode;
    return -1;
}

static void await(tb_ac_core *c, int modes, int64_t id) {
    open_flags(c);
    int mode;
    for (bool first = true; (mode = complete_mode(c, id, modes)) < 0; first = false)
        if (!tb_ac_yield(c, first))
            report_deadlock(c, id, modes);
    flag *own = flag_of(c->run, c->self.core, id, mode);
    cores peers = peers_of(&c->run->crew, c->self.core, mode);
    for (int64_t peer = peers.first; c->checked && peer < peers.end; peer++)
        tb_ac_receive(c, &flag_of(c->run, peer, id, mode)->messages[own->waits % KEPT]);
    own->waits++;
    tb_ac_note_progress();
}

static void check_flag(tb_ac_core *c, int64_t id) {
    if (!c->target->generation->split)
        tb_ac_fail(c, "operand-type", "use SyncAll", "%s has no cross-core flags", c->target->name);
    if (id < 0 || id >= CHIPS_IDS)
        tb_ac_fail(c, "out-of-bounds", NULL, "the id is %" PRId64 ", and must be 0 to %d", id,
                   USERS_IDS - 1);
    if (id >= USERS_IDS)
        tb_ac_warn(c, "deadlock", "use ids 0 to 10", "SyncAll may use flag %" PRId64 " too", id);
    if (!c->run->crew.has_cross_flags)
        tb_ac_fault(c, "kernel-type", "use KERNEL_TYPE_MIX_AIV_1_0 or KERNEL_TYPE_MIX_AIC_1_0",
                    "cross-core flags need a MIX kernel type");
}

void tb_ac_cross_set(tb_ac_site site, int mode, int pipe, int64_t id) {
    tb_ac_core *c = tb_ac_enter(site);
    if (mode >= MODES)
        tb_ac_lack(site, "cross-core flags in modes above 2");
    check_flag(c, id);
    if (!(c->own_pipes & TB_SET(pipe)))
        tb_ac_warn(c, "race", "name the pipe that has written the data",
                   "%s has no pipe %s, so the flag follows none of its work",
                   tb_ac_show_core(c->run, c->self.core).text, tb_pipes[pipe].name);
    set(c, mode, (tb_pipe)pipe, id);
}

void tb_ac_cross_wait(tb_ac_site site, int64_t id) {
    tb_ac_core *c = tb_ac_enter(site);
    check_flag(c, id);
    await(c, TB_SET(MODES) - 1, id);
}

/* For both kinds, the vector cores report to their Cube cores, which meet and then answer. */
void tb_ac_sync_mixed(tb_ac_core *c, bool only_vectors) {
    bool is_cube = c->self.kind == TB_CUBE_CORE;
    int mode = is_cube || only_vectors ? OWN_KIND : OTHER_KIND;
    if (c->checked)
        tb_pipe_barrier(&c->timeline, TB_ALL_PIPES);
    if (is_cube)
        await(c, TB_SET(OTHER_KIND), BARRIER);
    set(c, mode, TB_ALL_PIPES, BARRIER);
    await(c, TB_SET(mode), BARRIER);
    if (is_cube)
        set(c, OTHER_KIND, TB_ALL_PIPES, BARRIER);
}

void tb_ac_judge_cross_flags(tb_ac_run *run) {
    for (int i = 0; run->cross_flags && i < run->crew.count * IDS * MODES; i++) {
        int core = i / (IDS * MODES), id = i / MODES % IDS, mode = i % MODES;
        const flag *f = flag_of(run, core, id, mode);
        int64_t peer = f->sets ? peer_behind(run, core, id, mode, 0) : -1;
        if (peer < 0)
            continue;
        tb_diagnostic d = {.fault = {"deadlock", tb_ac_block_of(run, core), .tile = -1},
                           .site = {f->site.file, f->site.line},
                           .hint = "wait for it before the kernel ends"};
        tb_fail(&d.fault.detail, "CrossCoreSetFlag: %s leaves flag %d raised for its next kernel",
                tb_ac_show_core(run, peer).text, id);
        tb_ac_record(run, TB_AC_WARNING, &d);
    }
}
