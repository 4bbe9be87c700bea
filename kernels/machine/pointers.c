/* Raw pointers. Nothing reveals what they read. What they write shows afterwards, in guards: copies
 * of the bytes that follow a buffer or a tensor. */
#include "kernels/machine/core.h"

static int64_t start_of(const tb_ac_core *c, const tb_ac_guard *guard) {
    return c->buffers[guard->buffer].at + c->buffers[guard->buffer].bytes;
}

/* A buffer with pointers of its own may change. */
static int64_t length_of(const tb_ac_core *c, const tb_ac_guard *guard) {
    int64_t at = start_of(c, guard), end = at + (int64_t)sizeof guard->before;
    for (const tb_ac_buffer *b = c->buffers + TB_AC_WHOLE; b < c->buffers + c->buffer_count; b++)
        if (b->has_pointers && b->at + b->bytes > at)
            end = tb_min(end, tb_max(b->at, at));
    return end - at;
}

void tb_ac_check_guards(tb_ac_core *c) {
    for (tb_ac_guard *guard = c->guards; guard < c->guards + c->guard_count; guard++) {
        const char *now = c->local + start_of(c, guard);
        if (guard->is_up && !memcmp(now, guard->before, sizeof guard->before))
            continue;
        int64_t at = 0, length = guard->is_up ? length_of(c, guard) : 0;
        while (at < length && now[at] == guard->before[at])
            at++;
        if (at < length) {
            tb_ac_site site = c->site;
            int64_t bytes = c->buffers[guard->buffer].bytes;
            c->site = guard->site;
            tb_ac_fault(c, "out-of-bounds", "InitBuffer counts bytes",
                        "a raw pointer writes byte %" PRId64 " of a buffer that has %" PRId64,
                        bytes + at, bytes);
            c->site = site;
        }
        memcpy(guard->before, now, sizeof guard->before);
        guard->is_up = true;
    }
}

void tb_ac_lower_guards(tb_ac_core *c, int64_t at, int64_t end) {
    for (tb_ac_guard *guard = c->guards; guard < c->guards + c->guard_count; guard++)
        if (end > start_of(c, guard) && at < start_of(c, guard) + (int64_t)sizeof guard->before)
            guard->is_up = false;
}

/* The rest of the buffer is trusted from here on. */
void *tb_ac_local_address(tb_ac_site site, tb_ac_local local) {
    tb_ac_core *c = tb_ac_enter(site);
    tb_ac_view view = tb_ac_open(c, local, "the tensor", 1);
    if (!c->shadowed || view.at < 0 || view.memory >= TB_L1 || c->self.kind == TB_CUBE_CORE)
        return c->local + local.at;
    tb_ac_mark(c, view.at, view.end - view.at, 0);
    c->run->result->counts.loses_garbage = true;
    if (c->run->launch->whole_outputs) /* then a verdict may follow, which must not be "sound" */
        tb_ac_warn(c, "unchecked", "GetValue and SetValue are checked",
                   "races through a raw pointer into the UB cannot be seen");
    tb_ac_guard *guard = c->guards;
    while (guard < c->guards + c->guard_count && guard->buffer != view.buffer)
        guard++;
    if (guard == c->guards + c->guard_count && c->guard_count < TB_AC_MOST_BUFFERS) {
        *guard = (tb_ac_guard){view.buffer, site};
        c->guard_count++;
        tb_ac_check_guards(c);
    }
    c->buffers[view.buffer].has_pointers = true;
    return c->local + local.at;
}

/* A write to the padding of a tensor's last block is sound. */
static tb_ac_stretch guarded_part(const tb_ac_tensor *t) {
    const tb_global *g = t->global;
    int64_t at = tb_round_up(tb_ac_own_bytes(g), TB_AC_BLOCK);
    int64_t bytes = g->data ? tb_min(g->bytes + g->spare_bytes - at, sizeof t->beyond) : 0;
    return (tb_ac_stretch){.at = at, .bytes = bytes};
}

void tb_ac_guard_tensor(tb_ac_tensor *t) {
    tb_ac_stretch part = guarded_part(t);
    if (part.bytes > 0)
        memcpy(t->beyond, t->data + part.at, part.bytes);
}

void tb_ac_check_tensor_guard(tb_ac_run *run, const tb_ac_tensor *t) {
    tb_ac_stretch part = guarded_part(t);
    for (int64_t at = part.at; at < part.at + part.bytes; at++) {
        int64_t end = at + 1;
        if (t->data[at] == t->beyond[at - part.at] ||
            (at < t->global->bytes && tb_ac_touch_at(&t->writes, at, &end)))
            continue;
        tb_diagnostic d = {.fault = {"out-of-bounds", .core = -1, .tile = -1}};
        tb_fail(&d.fault.detail, "a raw pointer writes %s, which has %" PRId64 " bytes",
                tb_ac_show_place(t, at, 1).text, tb_ac_own_bytes(t->global));
        tb_ac_record(run, TB_AC_FAULT, &d);
        return;
    }
}
