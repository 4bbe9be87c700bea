/* Access to single elements. */
#include "kernels/machine/core.h"

/* A reference that operator() handed out was for writing, if the element has changed since. */
static void settle_reference(tb_ac_core *c) {
    tb_ac_stretch to = {c->referred.tensor, c->referred.at, c->referred.bytes};
    c->referred.tensor = NULL;
    if (!memcmp(to.tensor->data + to.at, &c->referred.before, to.bytes))
        return;
    c->site.call = TB_AC_SetValue;
    tb_ac_check_write(c, to, NULL);
    tb_ac_note_write(c, to, 0);
}

void tb_ac_checked_entry(tb_ac_core *c) {
    if (c->referred.tensor)
        settle_reference(c);
    if (--c->calls_left >= 0)
        return;
    if (c->run->result->fault_count)
        tb_ac_stop(c);
    tb_ac_fail(c, "endless-loop", "look for a count that has wrapped, or a step of 0",
               "the core has made %" PRId64 " calls and is not done", c->run->launch->most_calls);
}

/* Scalar code cannot be followed, and may well ignore the value. */
static void note_doubt(tb_ac_core *c, uint8_t origin) {
    if (!tb_ac_is_fault(c->run, origin))
        return;
    c->scalar_doubt = origin;
    tb_diagnostic d = tb_ac_explain(c->run, origin);
    tb_ac_site site = c->site;
    c->site = c->run->origins[origin].site;
    c->site = (tb_ac_site){c->site.file, c->site.line, .call = TB_AC_NO_CALL};
    tb_ac_fault_or_warn(c, c->run->origins[origin].kind >= TB_AC_UNCLEANED, d.fault.name, d.hint,
                        "%s; scalar code takes the value, in %s", d.fault.detail.message,
                        tb_ac_show_call(site).text);
    c->site = site;
}

/* Words of mask bits are often read whole, with only some of them set by a comparison. */
static bool wholly_unknown(const tb_ac_core *c, int64_t at, int size) {
    for (int i = 0; i < size; i++)
        if (c->unknown[at + i] != 0xff)
            return false;
    return true;
}

void *tb_ac_local_element(tb_ac_site site, tb_ac_local local, tb_ac_type type, tb_ac_intent intent,
                          tb_ac_scalar value) {
    tb_ac_core *c = tb_ac_enter(site);
    if (!c->checked)
        return c->local + local.at;
    int size = tb_ac_size(type);
    tb_ac_view view = tb_ac_open(c, local, "the tensor", 1);
    if (view.at < c->buffers[view.buffer].at || view.at + size > view.end) {
        const tb_ac_buffer *b = &c->buffers[view.buffer];
        tb_ac_fail(c, "out-of-bounds", "InitBuffer counts bytes",
                   "element %" PRId64 " is outside a buffer of %" PRId64, (view.at - b->at) / size,
                   b->bytes / size);
    }
    tb_ac_issue(c, TB_PIPE_S);
    tb_ac_use(c, &view, 0, size, intent == TB_AC_WRITE);
    if (intent != TB_AC_READ)
        tb_ac_mark(c, view.at, size, tb_ac_doubt_scalar(c, type, value));
    else if (c->shadowed && wholly_unknown(c, view.at, size))
        note_doubt(c, tb_ac_doubt(c, &view, 0, size));
    tb_ac_spend(c, tb_ac_bursts(&view, 1, size, 0));
    return c->local + local.at;
}

/* Nothing reveals what a pointer writes, so the rest of the buffer is trusted from here on. */
void *tb_ac_local_address(tb_ac_site site, tb_ac_local local) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_view view = tb_ac_open(c, local, "the tensor", 1);
    if (view.at >= 0)
        tb_ac_mark(c, view.at, view.end - view.at, 0);
    return c->local + local.at;
}

static bool misses_cache(tb_ac_core *c, tb_ac_stretch s) {
    enum { LINES = sizeof c->cached_lines / sizeof *c->cached_lines };
    const char *line = s.tensor->data + tb_round_down(s.at, TB_AC_CACHE_LINE);
    const char **slot = &c->cached_lines[(s.tensor - c->run->tensors) % LINES];
    bool misses = *slot != line;
    *slot = line;
    return misses;
}

void *tb_ac_global_element(tb_ac_site site, tb_ac_global global, tb_ac_type type,
                           tb_ac_intent intent, tb_ac_scalar value) {
    static _Thread_local tb_ac_scalar padding;
    tb_ac_core *c = tb_ac_enter(site);
    int size = tb_ac_size(type);
    tb_ac_stretch s = tb_ac_reach(c, global, size, type, intent == TB_AC_WRITE);
    if (s.bytes < size) {
        tb_ac_warn(c, "out-of-bounds", NULL, "element %" PRId64 " of %s is only its padding",
                   (global.data - s.tensor->data) / size, s.tensor->global->name);
        padding = UINT64_MAX;
        return memcpy(&padding, s.tensor->data + s.at, s.bytes);
    }
    if (!c->checked)
        return global.data;
    tb_ac_issue(c, TB_PIPE_S);
    if (intent == TB_AC_WRITE) {
        tb_ac_check_write(c, s, &value);
        tb_ac_note_write(c, s, tb_ac_doubt_scalar(c, type, value));
        tb_ac_blame(c, s, NULL);
    } else if (intent == TB_AC_READ) {
        note_doubt(c, tb_ac_note_read(c, s, -1));
    } else {
        c->referred.tensor = s.tensor;
        c->referred.at = s.at;
        c->referred.bytes = size;
        memcpy(&c->referred.before, global.data, size);
    }
    c->just_cleaned = false;
    tb_ac_spend(c, &(tb_region){TB_GM, s.at, size, 1, .cached = !misses_cache(c, s)});
    /* Stand-in addresses would take memory as they were written. */
    return intent == TB_AC_WRITE && !s.tensor->global->data ? (void *)&padding : global.data;
}
