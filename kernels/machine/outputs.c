/* Judges what a kernel has left in its tensors. */
#include "kernels/machine/core.h"

void tb_ac_blame(tb_ac_core *c, tb_ac_stretch to, const uint8_t *marks) {
    const tb_launch *launch = c->run->launch;
    int64_t at = launch->sought.byte - to.at;
    if (to.tensor->global != launch->sought.global || at < 0 || at >= to.bytes)
        return;
    uint8_t origin = marks && marks[at] ? marks[at] : tb_ac_origin_here(c, TB_AC_PRODUCED, " ");
    if (!origin)
        return;
    tb_diagnostic *blamed = &c->run->result->blamed;
    *blamed = tb_ac_explain(c->run, origin);
    blamed->fault.core = (int)c->self.core;
    if (c->estimate.file && c->run->origins[origin].kind == TB_AC_PRODUCED) {
        tb_fail(&blamed->fault.detail,
                "%s is only an estimate, with a relative error of up to 3e-3",
                tb_ac_show_call(c->estimate).text);
        blamed->hint =
            "if that explains the error, use Div or Sqrt, or add a step of Newton's method";
    }
}

/* An input that the kernel wrote and read back may be its scratch. */
static void report_doubts(tb_ac_run *run, const tb_ac_tensor *t) {
    const tb_global *g = t->global;
    bool reported[TB_AC_MOST_ORIGINS] = {0};
    if (g->role > TB_GLOBAL_OUTPUT || run->origin_count == 1)
        return;
    for (int64_t at = 0, next; at < g->bytes; at = next) {
        next = g->bytes;
        const tb_ac_touch *by = tb_ac_touch_at(&t->writes, at, &next);
        if (!by || !tb_ac_is_fault(run, by->origin) || reported[by->origin] ||
            (by->reread && g->role == TB_GLOBAL_INPUT))
            continue;
        reported[by->origin] = true;
        tb_diagnostic d = tb_ac_explain(run, by->origin);
        const char *cause = run->origins[by->origin].detail;
        tb_ac_text place = tb_ac_show_place(t, at, next - at);
        if (by->dropped)
            tb_fail(&d.fault.detail, "%s; nothing writes %s", cause, place.text);
        else
            tb_fail(&d.fault.detail, "%s; that reaches %s through %s", cause, place.text,
                    tb_ac_show_call(by->site).text);
        tb_ac_record(run, TB_AC_FAULT, &d);
    }
}

/* The first element in this stretch that no pointer has changed either. */
static int64_t first_unchanged(const tb_ac_tensor *t, int64_t at, int64_t end) {
    int size = tb_dtype_size(t->global->dtype);
    char unchanged[16];
    memset(unchanged, t->filler, sizeof unchanged);
    at = tb_round_down(at, size);
    while (t->global->data && at < end && memcmp(unchanged, t->data + at, size) != 0)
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

static void warn_of_pointers(tb_ac_run *run, const tb_global *g) {
    tb_diagnostic d = {.fault = {"unchecked", .core = -1, .tile = -1}};
    tb_fail(&d.fault.detail, "raw pointers write %s, so races on it cannot be seen", g->name);
    tb_ac_record(run, TB_AC_WARNING, &d);
}

/* The gap is from `at` to `end`, in bytes. NULL where its place suggests no cause. */
static const char *hint_for_gap(const tb_ac_tensor *t, int64_t at, int64_t end,
                                const tb_ac_touch *before) {
    int64_t all = t->global->bytes, next = all;
    if (all > INT32_MAX)
        return "a 32-bit size or offset wraps here; use 64 bits in the tiling data and in the "
               "kernel";
    if (!at)
        return end == all ? "no call writes this output; look for an early return, a count of 0, "
                            "or a tiling key with no branch"
                          : NULL;
    if (t->bytes_out >= all)
        return "other elements are written twice, so a core or a tile starts in the wrong place";
    if (end == all)
        return end - at <= at ? "a division that rounds down leaves a tail" : NULL;
    return tb_ac_touch_at(&t->writes, end, &next)->core != before->core
               ? "one core's share ends before the next one's starts"
               : "the step from one write to the next is longer than the write";
}

/* The fault is put at the call that wrote the bytes before the gap. */
static void report_gap(tb_ac_run *run, const tb_ac_tensor *t) {
    const tb_global *g = t->global;
    tb_ac_touch last = {.core = -1};
    for (int64_t at = tb_max(t->writes.gapless - 1, 0), next; at < g->bytes; at = next) {
        next = g->bytes;
        const tb_ac_touch *by = tb_ac_touch_at(&t->writes, at, &next);
        last = by ? *by : last;
        int64_t first = by ? next : first_unchanged(t, at, next), size = tb_dtype_size(g->dtype);
        if (!by && first >= next)
            warn_of_pointers(run, g);
        if (first >= next)
            continue;
        next = end_of_gap(t, next);
        tb_diagnostic d = {.fault = {"gap", last.core, .tile = -1},
                           .site = {last.site.file, last.site.line},
                           .hint = hint_for_gap(t, first, next, &last)};
        tb_fail(&d.fault.detail,
                "nothing writes elements %" PRId64 " to %" PRId64 " of the %" PRId64 " in %s",
                first / size, (next - 1) / size, g->bytes / size, g->name);
        if (tb_ac_record(run, TB_AC_FAULT, &d))
            return;
    }
}

static void report_wrap(tb_ac_run *run, const tb_ac_tensor *t) {
    int64_t wrap = (int64_t)tb_dtype_size(t->global->dtype) << 32;
    if (t->global->bytes <= wrap || end_of_gap(t, wrap) < t->global->bytes)
        return;
    tb_diagnostic d = {.fault = {"gap", .core = -1, .tile = -1}};
    tb_fail(&d.fault.detail, "the last core stays below element 2^32 of %s", t->global->name);
    tb_ac_record(run, TB_AC_FAULT, &d);
}

/* Past 2^32 elements it is a sign of a wrap, and below that the control for a search. Only a search
 * runs the last core alone, and can tell whether the kernel means to read no further. */
static void report_unread(tb_ac_run *run, const tb_ac_tensor *t) {
    const tb_global *g = t->global;
    int64_t wrap = (int64_t)tb_dtype_size(g->dtype) << 32;
    bool is_beyond = g->bytes > wrap, is_alone = run->launch->only_last_core;
    if (g->bytes <= (is_alone ? wrap / 8 : wrap) || !t->furthest_read ||
        t->furthest_read > (is_beyond ? wrap : g->bytes / 2))
        return;
    tb_diagnostic d = {.fault = {"unread", .core = -1, .tile = -1},
                       .hint = "a 32-bit offset wraps here; use 64 bits in the tiling data and in "
                               "the kernel"};
    tb_fail(&d.fault.detail, "%s reads nothing after element %" PRId64 " of the %" PRId64 " in %s",
            is_alone ? "the last core" : "the kernel",
            t->furthest_read / tb_dtype_size(g->dtype) - 1, g->bytes / tb_dtype_size(g->dtype),
            g->name);
    tb_ac_record(run, is_alone ? TB_AC_FAULT : TB_AC_WARNING, &d);
}

void tb_ac_judge_outputs(tb_ac_run *run) {
    const tb_ac_tensor *end = run->tensors + run->launch->global_count;
    for (const tb_ac_tensor *t = run->tensors; t < end; t++) {
        tb_ac_check_tensor_guard(run, t);
        report_doubts(run, t);
    }
    bool seeks_gaps = run->launch->whole_outputs && !run->launch->only_ends;
    for (const tb_ac_tensor *t = run->tensors; t < end && seeks_gaps; t++)
        if (t->global->role == TB_GLOBAL_OUTPUT && !t->misplaced)
            (run->launch->only_last_core ? report_wrap : report_gap)(run, t);
    for (const tb_ac_tensor *t = run->tensors; t < end && seeks_gaps && !run->result->fault_count;
         t++)
        if (t->global->role == TB_GLOBAL_INPUT)
            report_unread(run, t);
}
