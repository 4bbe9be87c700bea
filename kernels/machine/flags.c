/* Flags and barriers within a core. */
#include "kernels/machine/core.h"

static int free_id(tb_ac_core *c, int reserved, int ids) {
    for (int id = 0; id < ids; id++)
        if (!(reserved >> id & 1))
            return id;
    tb_ac_fail(c, "deadlock", "call ReleaseEventID when an id has served",
               "all %d ids of this event are reserved", ids);
}

static void raise_flag(tb_ac_core *c, tb_ac_flag *flag, tb_ac_hop hop, int id) {
    c->uses_flags = true;
    if (flag->raised++)
        tb_ac_fault(c, "deadlock", "wait for a flag before it is set again, or use another id",
                    "flag %d of %s_%s is still raised by %s; setting it twice can hang the chip",
                    id, tb_pipes[hop.from].name, tb_pipes[hop.to].name,
                    tb_ac_show_call(flag->site).text);
    else if (!(c->handed_out[hop.from][hop.to] >> id & 1) && id < tb_ac_flags_of_queues(c, hop))
        tb_ac_warn(c, "deadlock", "take the id from FetchEventID",
                   "a queue may hold flag %d of %s_%s just now; setting it twice can hang the chip",
                   id, tb_pipes[hop.from].name, tb_pipes[hop.to].name);
    flag->site = c->site;
    flag->signal = tb_signal_after(&c->timeline, hop.from);
}

static void lower_flag(tb_ac_core *c, tb_ac_flag *flag, tb_ac_hop hop, int id) {
    c->uses_flags = true;
    if (!flag->raised--)
        tb_ac_fail(c, "deadlock",
                   "each WaitFlag needs a SetFlag of the same event and id before it",
                   "%s waits for flag %d of %s_%s, which nothing has set", tb_pipes[hop.to].name,
                   id, tb_pipes[hop.from].name, tb_pipes[hop.to].name);
    tb_wait_for(&c->timeline, hop.to, &flag->signal);
}

int tb_ac_event(tb_ac_site site, tb_ac_hop hop, int id) {
    tb_ac_core *c = tb_ac_enter(site);
    int ids = c->target->generation->event_ids;
    if (hop.from >= TB_PIPE_COUNT || hop.to >= TB_PIPE_COUNT)
        tb_ac_fail(c, "out-of-bounds", "PIPE_ALL is for barriers", "a flag joins two single pipes");
    if (id < 0 || id >= ids)
        tb_ac_fail(c, "out-of-bounds", "take an id from FetchEventID",
                   "the id is %d, and %s has 0 to %d", id, c->target->name, ids - 1);
    tb_ac_flag *flags = c->flags[hop.from][hop.to];
    uint8_t *reserved = &c->reserved[hop.from][hop.to];
    if (site.call == TB_AC_FetchEventID || site.call == TB_AC_AllocEventID) {
        id = free_id(c, *reserved, ids);
        c->handed_out[hop.from][hop.to] |= 1 << id;
    }
    if (site.call == TB_AC_AllocEventID || site.call == TB_AC_ReleaseEventID)
        *reserved = (*reserved & ~(1 << id)) | (site.call == TB_AC_AllocEventID) << id;
    else if (c->checked && site.call != TB_AC_FetchEventID &&
             !((TB_SET(hop.from) | TB_SET(hop.to)) & ~c->own_pipes))
        (site.call == TB_AC_SetFlag ? raise_flag : lower_flag)(c, &flags[id], hop, id);
    return id;
}

void tb_ac_end_flags(tb_ac_core *c) {
    for (int from = 0; c->uses_flags && from < TB_PIPE_COUNT; from++)
        for (int to = 0; to < TB_PIPE_COUNT; to++)
            for (int id = 0; id < TB_AC_EVENT_IDS; id++)
                if (c->flags[from][to][id].raised) {
                    c->site = c->flags[from][to][id].site;
                    tb_ac_fault(c, "deadlock", "wait for it before the kernel ends",
                                "flag %d of %s_%s is left raised for the core's next kernel", id,
                                tb_pipes[from].name, tb_pipes[to].name);
                }
}

void tb_ac_barrier(tb_ac_site site, int pipe) {
    tb_ac_core *c = tb_ac_enter(site);
    if (!c->checked || !(c->own_pipes & TB_SET(pipe)))
        return;
    if (pipe == TB_PIPE_S)
        tb_ac_fault(c, "operand-type", "leave it out: scalar code runs in order",
                    "the chip has no barrier for PIPE_S");
    tb_pipe_barrier(&c->timeline, pipe);
}
