/* Judges what a kernel has left in its tensors. */
#include "kernels/machine/core.h"

void tb_ac_blame(tb_ac_core *c, tb_ac_stretch to, const uint8_t *marks) {
    const tb_launch *launch = c->run->launch;
    int64_t at = launch->sought.byte - to.at;
    if (to.tensor->global != launch->sought.global || at < 0 || at >= to.bytes)
        return;
    uint8_t origin = marks && marks[at] ? marks[at] : tb_ac_origin_here(c, TB_AC_PRODUCED, " ");
    if (origin) {
        c->run->result->blamed = tb_ac_explain(c->run, origin);
        c->run->result->blamed.fault.core = (int)c->self.core;
    }
}

/* An input that the kernel wrote and read back may be its scratch. */
static bool holds_no_doubt(const tb_ac_run *run, const tb_ac_tensor *t) {
    const tb_global *g = t->global;
    for (int64_t at = 0, next; at < g->bytes && g->role <= TB_GLOBAL_OUTPUT; at = next) {
        next = g->bytes;
        const tb_ac_touch *by = tb_ac_touch_at(&t->writes, at, &next);
        if (!by || !tb_ac_is_fault(run, by->origin) || (by->reread && g->role == TB_GLOBAL_INPUT))
            continue;
        tb_diagnostic *d = &run->result->found;
        *d = tb_ac_explain(run, by->origin);
        const char *cause = run->origins[by->origin].detail;
        tb_ac_text place = tb_ac_show_place(t, at, next - at);
        if (by->dropped)
            return tb_fail(&d->fault.detail, "%s; nothing writes %s", cause, place.text);
        return tb_fail(&d->fault.detail, "%s; that reaches %s through %s", cause, place.text,
                       tb_ac_show_call(by->site).text);
    }
    return true;
}

/* The first element in this stretch that no pointer has changed either. */
static int64_t first_unchanged(const tb_ac_tensor *t, int64_t at, int64_t end) {
    int size = tb_dtype_size(t->global->dtype);
    at = tb_round_down(at, size);
    while (t->before && at < end && memcmp(t->before + at, t->data + at, size) != 0)
        at += size;
    return at;
}

static int64_t end_of_gap(const tb_ac_tensor *t, int64_t at) {
    for (int64_t next; at < t->global->bytes; at = next) {
        next = t->global->bytes;
        if (tb_ac_touch_at(&t->writes, at, &next))
            break;
    }
    return at;
}

static void warn_of_pointers(const tb_ac_run *run, const tb_global *g) {
    tb_diagnostic d = {.fault = {"unchecked", .core = -1, .tile = -1}};
    tb_fail(&d.fault.detail, "raw pointers write %s, so races on it cannot be seen", g->name);
    tb_ac_warn_of_launch(run, &d);
}

/* The fault is put at the call that wrote the bytes before the gap. */
static bool is_whole(const tb_ac_run *run, const tb_ac_tensor *t) {
    const tb_global *g = t->global;
    tb_ac_touch last = {.core = -1};
    for (int64_t at = 0, next; at < g->bytes; at = next) {
        next = g->bytes;
        const tb_ac_touch *by = tb_ac_touch_at(&t->writes, at, &next);
        last = by ? *by : last;
        int64_t first = by ? next : first_unchanged(t, at, next), size = tb_dtype_size(g->dtype);
        if (!by && first >= next)
            warn_of_pointers(run, g);
        if (first >= next)
            continue;
        tb_diagnostic *d = &run->result->found;
        *d = (tb_diagnostic){.fault = {"gap", last.core, .tile = -1},
                             .site = {last.site.file, last.site.line},
                             .hint = g->bytes > INT32_MAX
                                         ? "a 32-bit size or offset wraps here; use 64 bits in the "
                                           "tiling data and in the kernel"
                                         : "a division that rounds down leaves a tail"};
        return tb_fail(&d->fault.detail,
                       "nothing writes elements %" PRId64 " to %" PRId64 " of the %" PRId64
                       " in %s",
                       first / size, (end_of_gap(t, next) - 1) / size, g->bytes / size, g->name);
    }
    return true;
}

static bool gets_past_wrap(const tb_ac_run *run, const tb_ac_tensor *t) {
    int64_t wrap = (int64_t)tb_dtype_size(t->global->dtype) << 32;
    if (t->global->bytes <= wrap || end_of_gap(t, wrap) < t->global->bytes)
        return true;
    run->result->found = (tb_diagnostic){.fault = {"gap", .core = -1, .tile = -1}};
    return tb_fail(&run->result->found.fault.detail, "the last core stays below element 2^32 of %s",
                   t->global->name);
}

bool tb_ac_judge_outputs(tb_ac_run *run) {
    const tb_ac_tensor *end = run->tensors + run->launch->global_count;
    for (const tb_ac_tensor *t = run->tensors; t < end; t++)
        if (!holds_no_doubt(run, t))
            return false;
    for (const tb_ac_tensor *t = run->tensors; t < end && run->launch->whole_outputs; t++)
        if (t->global->role == TB_GLOBAL_OUTPUT &&
            !(run->launch->only_last_core ? gets_past_wrap : is_whole)(run, t))
            return false;
    return true;
}
