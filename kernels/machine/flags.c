/* Flags and barriers within a core, and the calls that only set its state. */
#include "kernels/machine/core.h"
#include "kernels/machine/numbers.h"

static int free_id(tb_ac_core *c, int reserved, int ids) {
    for (int id = 0; id < ids; id++)
        if (!(reserved >> id & 1))
            return id;
    tb_ac_fail(c, "deadlock", "call ReleaseEventID when an id has served",
               "all %d ids of this event are reserved", ids);
}

static void raise_flag(tb_ac_core *c, tb_ac_flag *flag, tb_ac_hop hop, int id) {
    if (flag->raised++)
        tb_ac_fail(c, "deadlock", "wait for a flag before it is set again, or use another id",
                   "flag %d of %s_%s is still raised by %s; setting it twice can hang the chip", id,
                   tb_pipe_name(hop.from), tb_pipe_name(hop.to), tb_ac_show_call(flag->site).text);
    flag->site = c->site;
    flag->signal = tb_signal_after(&c->timeline, hop.from);
}

static void lower_flag(tb_ac_core *c, tb_ac_flag *flag, tb_ac_hop hop, int id) {
    if (!flag->raised--)
        tb_ac_fail(c, "deadlock",
                   "each WaitFlag needs a SetFlag of the same event and id before it",
                   "%s waits for flag %d of %s_%s, which nothing has set", tb_pipe_name(hop.to), id,
                   tb_pipe_name(hop.from), tb_pipe_name(hop.to));
    tb_wait_for(&c->timeline, hop.to, &flag->signal);
}

int tb_ac_event(tb_ac_site site, tb_ac_hop hop, int id) {
    tb_ac_core *c = tb_ac_enter(site);
    int most = c->target->max_buffers;
    int ids = most && most < TB_AC_EVENT_IDS ? most : TB_AC_EVENT_IDS;
    if (hop.from >= TB_PIPE_COUNT || hop.to >= TB_PIPE_COUNT)
        tb_ac_fail(c, "out-of-bounds", "PIPE_ALL is for barriers", "a flag joins two single pipes");
    if (id < 0 || id >= ids)
        tb_ac_fail(c, "out-of-bounds", "take an id from FetchEventID",
                   "the id is %d, and %s has 0 to %d", id, c->target->name, ids - 1);
    tb_ac_flag *flags = c->flags[hop.from][hop.to];
    uint8_t *reserved = &c->reserved[hop.from][hop.to];
    if (site.call == TB_AC_FetchEventID || site.call == TB_AC_AllocEventID)
        id = free_id(c, *reserved, ids);
    if (site.call == TB_AC_AllocEventID || site.call == TB_AC_ReleaseEventID)
        *reserved = (*reserved & ~(1 << id)) | (site.call == TB_AC_AllocEventID) << id;
    else if (c->checked && site.call != TB_AC_FetchEventID)
        (site.call == TB_AC_SetFlag ? raise_flag : lower_flag)(c, &flags[id], hop, id);
    return id;
}

void tb_ac_end_flags(tb_ac_core *c) {
    for (int from = 0; from < TB_PIPE_COUNT; from++)
        for (int to = 0; to < TB_PIPE_COUNT; to++)
            for (int id = 0; id < TB_AC_EVENT_IDS; id++)
                if (c->flags[from][to][id].raised) {
                    c->site = c->flags[from][to][id].site;
                    tb_ac_warn(c, "deadlock", "wait for it before the kernel ends",
                               "flag %d of %s_%s is left raised for the core's next kernel", id,
                               tb_pipe_name(from), tb_pipe_name(to));
                }
}

void tb_ac_barrier(tb_ac_site site, int pipe) {
    tb_ac_core *c = tb_ac_enter(site);
    if (!c->checked)
        return;
    if (pipe == TB_PIPE_S)
        tb_ac_fail(c, "operand-type", "leave it out: scalar code runs in order",
                   "the chip has no barrier for PIPE_S");
    tb_pipe_barrier(&c->timeline, pipe);
}

void tb_ac_set(tb_ac_site site, tb_ac_type type, uint64_t low, uint64_t high) {
    tb_ac_core *c = tb_ac_enter(site);
    switch (site.call) {
    case TB_AC_SetVectorMask:
    case TB_AC_ResetMask:
        c->mask[0] = low;
        c->mask[1] = high;
        break;
    case TB_AC_SetMaskCount:
    case TB_AC_SetMaskNorm: c->counts = site.call == TB_AC_SetMaskCount; break;
    case TB_AC_SetDeqScale: c->scale = tb_ac_float_of(c, type, &low); break;
    case TB_AC_SetPadValue:
        c->has_pad_value = true;
        c->pad_value = low;
        break;
    default:
        tb_ac_check_type(c, type);
        if (tb_ac_saturates(c->target) && site.call != TB_AC_SetAtomicAdd &&
            site.call != TB_AC_SetAtomicNone)
            tb_ac_fail(c, "operand-type", NULL, "%s has only atomic addition", c->target->name);
        c->atomic = site.call;
        c->atomic_type = type;
    }
}
