/* Access to single elements. Scalar code itself cannot be followed. So garbage that it takes is
 * followed again where it comes back: as a NaN with our bits, or in the next element that is set.
 * Unwritten memory that never comes back has steered the code, and that is a fault. */
#include "kernels/machine/core.h"

enum { TAGS = 7, NAN_BITS = 0x7ff8 };

static tb_ac_scalar value_at(const void *element, tb_ac_type type) {
    tb_ac_scalar value = 0;
    switch (tb_ac_size(type)) { /* a copy of a known size needs no call */
    case 2: memcpy(&value, element, 2); break;
    case 4: memcpy(&value, element, 4); break;
    default: memcpy(&value, element, tb_ac_size(type));
    }
    return value;
}

/* Sound code may loop over these, and ignore them or take their maximum. */
static bool is_padding(const tb_ac_core *c, uint8_t origin) {
    tb_ac_doubt_kind kind = c->run->origins[origin].kind;
    return kind == TB_AC_FILLER || kind == TB_AC_PAST_THE_END || kind == TB_AC_SHORT_SOURCE;
}

/* At the origin's line, like any other fault of garbage. */
static void report_taken(tb_ac_core *c, tb_ac_severity severity, uint8_t origin, tb_ac_site taker) {
    tb_diagnostic d = tb_ac_explain(c->run, origin);
    tb_ac_site site = c->site;
    c->site = (tb_ac_site){d.site.file, d.site.line, .call = TB_AC_NO_CALL};
    tb_ac_report(c, severity, d.fault.name, d.hint, "%s; scalar code takes the value, in %s",
                 d.fault.detail.message, tb_ac_show_call(taker).text);
    c->site = site;
}

void tb_ac_take(tb_ac_core *c, uint8_t origin, const void *value, tb_ac_type type, int64_t at) {
    if (!tb_ac_is_fault(c->run, origin))
        return;
    tb_ac_scalars *s = &c->scalars;
    s->doubt = origin;
    if (c->run->origins[origin].kind >= TB_AC_UNCLEANED)
        report_taken(c, TB_AC_FAULT, origin, c->site);
    else if (is_padding(c, origin))
        report_taken(c, TB_AC_WARNING, origin, c->site);
    else
        s->taken = (struct tb_ac_taken){origin, value_at(value, type), c->site, at};
}

void tb_ac_end_scalars(tb_ac_core *c) {
    if (c->scalars.taken.origin)
        report_taken(c, TB_AC_FAULT, c->scalars.taken.origin, c->scalars.taken.site);
}

/* Poison is a NaN with nearly every bit set, and arithmetic hands a NaN's bits on. */
uint8_t tb_ac_doubt_scalar(tb_ac_core *c, tb_ac_type type, tb_ac_scalar value) {
    tb_ac_scalars *s = &c->scalars;
    if (!s->doubt)
        return 0;
    bool poisoned = type < TB_AC_F64 && (value >> (tb_ac_bits(type) - 16) & NAN_BITS) == NAN_BITS;
    if (!poisoned && !(s->taken.origin && value == s->taken.value))
        return 0;
    s->taken.origin = 0;
    return s->doubt;
}

static uint8_t doubt_stored(tb_ac_core *c, tb_ac_type type, tb_ac_scalar value) {
    uint8_t taken = c->scalars.taken.origin, origin = tb_ac_doubt_scalar(c, type, value);
    c->scalars.taken.origin = 0;
    return origin ? origin : taken;
}

static void settle_global(tb_ac_core *c, const tb_ac_reference *r) {
    const tb_ac_tensor *t = r->global.tensor;
    tb_ac_scalar value = value_at(t->data + r->global.at, r->type);
    int64_t end = r->global.at + 1;
    if (value != r->before) {
        c->site.call = TB_AC_SetValue;
        tb_ac_check_write(c, r->global, NULL);
        tb_ac_note_write(c, r->global, doubt_stored(c, r->type, value));
    } else if (tb_ac_touch_at(&t->writes, r->global.at, &end)) { /* else it may be a write */
        tb_ac_take(c, tb_ac_note_read(c, r->global, -1), &value, r->type, -1);
    }
}

static void settle_local(tb_ac_core *c, const tb_ac_reference *r) {
    tb_ac_scalars *s = &c->scalars;
    tb_ac_scalar value = value_at(c->local + r->view.at, r->type);
    int size = tb_ac_size(r->type);
    if (value != r->before) {
        c->site.call = TB_AC_SetValue;
        tb_ac_use(c, &r->view, 0, size, true);
        tb_ac_mark(c, r->view.at, size, doubt_stored(c, r->type, value));
    } else if (c->shadowed && c->unknown[r->view.at]) {
        enum { ROOM = sizeof s->kept / sizeof *s->kept };
        tb_ac_take(c, tb_ac_doubt(c, &r->view, 0, size), &value, r->type, r->view.at);
        if (s->kept_count == ROOM)
            memmove(s->kept, s->kept + 1, --s->kept_count * sizeof *s->kept);
        s->kept[s->kept_count++] = *r;
    }
}

/* What looked like a read of garbage was a reference that the kernel has now written through. */
static void settle_kept(tb_ac_core *c) {
    tb_ac_scalars *s = &c->scalars;
    for (int i = s->kept_count; i--;) {
        const tb_ac_reference *r = &s->kept[i];
        tb_ac_scalar value = value_at(c->local + r->view.at, r->type);
        if (value == r->before)
            continue;
        if (c->marks[r->view.at] == r->mark && c->unknown[r->view.at]) { /* and no call has */
            if (s->taken.at == r->view.at)
                s->taken.origin = 0;
            tb_ac_mark(c, r->view.at, tb_ac_size(r->type), tb_ac_doubt_scalar(c, r->type, value));
        }
        s->kept[i] = s->kept[--s->kept_count];
    }
}

static TB_AC_APART void settle(tb_ac_core *c) {
    tb_ac_scalars *s = &c->scalars;
    settle_kept(c);
    if (s->refers) {
        s->refers = false;
        (s->reference.global.tensor ? settle_global : settle_local)(c, &s->reference);
    }
    if (c->guard_count)
        tb_ac_check_guards(c);
}

/* Words of mask bits are often read whole, with only some of them set by a comparison. */
static bool wholly_unknown(const tb_ac_core *c, int64_t at, int size) {
    for (int i = 0; i < size; i++)
        if (c->unknown[at + i] != 0xff)
            return false;
    return true;
}

/* Whether sound code may depend on such a value. */
static bool is_usable(const tb_ac_core *c, uint8_t origin) {
    return origin && c->run->origins[origin].kind <= TB_AC_FILLER;
}

/* Only a change tells a write from a read. So garbage gets a value that the kernel will not write,
 * and that differs from the garbage that it has just read. A narrow integer has no such value. */
static void refer(tb_ac_core *c, const tb_ac_view *view, tb_ac_type type) {
    tb_ac_scalars *s = &c->scalars;
    int size = tb_ac_size(type);
    if (c->shadowed && c->unknown[view->at]) {
        tb_ac_scalar tag = s->tags++ % TAGS;
        tag = type < TB_AC_F64 ? ~((tag + 1) << (8 * size - 16)) : 0xa7c35eb0 + tag;
        if ((type < TB_AC_F64 || size >= 4) && wholly_unknown(c, view->at, size) &&
            !is_usable(c, c->marks[view->at])) {
            memcpy(c->local + view->at, &tag, size);
        } else {
            c->run->result->counts.loses_garbage |= !is_usable(c, c->marks[view->at]);
            tb_ac_mark(c, view->at, size, 0);
        }
    }
    if (c->guard_count)
        tb_ac_lower_guards(c, view->at, view->at + size);
    s->refers = true;
    s->reference = (tb_ac_reference){*view, .type = type, .mark = c->marks[view->at],
                                     .before = value_at(c->local + view->at, type)};
}

void tb_ac_catch_up(tb_ac_core *c) {
    if (c->scalars.refers || c->scalars.kept_count || c->guard_count)
        settle(c);
    if (c->timeline.log)
        tb_log_end_of_call(c->timeline.log);
    if (c->basic_blocks && c->site.file) {
        tb_run_scalar_code(&c->timeline, c->basic_blocks);
        c->basic_blocks = 0;
    }
    if (c->calls_left >= 0)
        return;
    if (c->run->result->fault_count)
        tb_ac_stop(c);
    if (c->run->launch->only_ends)
        longjmp(c->stop, 1);
    tb_ac_fail(c, "endless-loop", "look for a count that has wrapped, or a step of 0",
               "the core has made %" PRId64 " calls and is not done", c->run->launch->most_calls);
}

void *tb_ac_local_element(tb_ac_site site, tb_ac_local local, tb_ac_type type, tb_ac_intent intent,
                          tb_ac_scalar value) {
    static _Thread_local tb_ac_scalar nothing;
    tb_ac_core *c = tb_ac_enter(site);
    if (tb_ac_skips_tensor(site, local))
        return memset(&nothing, 0, sizeof nothing);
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
    if (intent == TB_AC_WRITE)
        tb_ac_mark(c, view.at, size, doubt_stored(c, type, value));
    else if (intent == TB_AC_REFER)
        refer(c, &view, type);
    else if (c->shadowed && wholly_unknown(c, view.at, size))
        tb_ac_take(c, tb_ac_doubt(c, &view, 0, size), c->local + view.at, type, -1);
    tb_ac_spend(c, tb_ac_bursts(&view, 1, size, 0));
    return c->local + local.at;
}

void tb_ac_ask_unset_size(tb_ac_site site) {
    if (tb_ac_running)
        tb_ac_fault(tb_ac_enter(site), "uninitialised",
                    "give SetGlobalBuffer the number of elements",
                    "GetSize: the global tensor was given no size");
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
        tb_ac_note_write(c, s, doubt_stored(c, type, value));
        tb_ac_blame(c, s, NULL);
    } else if (intent == TB_AC_READ) {
        tb_ac_take(c, tb_ac_note_read(c, s, -1), global.data, type, -1);
    } else {
        c->scalars.refers = true;
        c->scalars.reference =
            (tb_ac_reference){.global = s, .type = type, .before = value_at(global.data, type)};
    }
    c->just_cleaned = false;
    tb_ac_spend(c, &(tb_region){TB_GM, s.at, size, 1, .cached = !misses_cache(c, s)});
    /* Stand-in addresses would take memory as they were written. */
    return intent == TB_AC_WRITE && !s.tensor->global->data ? (void *)&padding : global.data;
}
