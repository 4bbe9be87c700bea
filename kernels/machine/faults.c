/* Diagnostics, and the origins that may become one. */
#include <stdarg.h>
#include <stdio.h>

#include "kernels/machine/core.h"

/* A faulty kernel may never end, as when a count has wrapped. So it gets only this much more. */
enum { MOST_RECURRENCES = 4096, CALLS_AFTER_FAULT = 1 << 20 };

bool tb_same_finding(const tb_diagnostic *a, const tb_diagnostic *b) {
    return a->site.line == b->site.line && !strcmp(a->fault.name, b->fault.name) &&
           !strcmp(a->site.file ? a->site.file : "", b->site.file ? b->site.file : "");
}

__attribute__((noinline)) void tb_stop_at_fault(const tb_diagnostic *diagnostic) {
    __asm__ volatile("" : : "r"(diagnostic) : "memory");
}

static const struct {
    const char *name, *hint;
} doubts[] = {
    [TB_AC_PRODUCED] = {"wrong-result", NULL},
    [TB_AC_REPORTED] = {"wrong-result", NULL},
    [TB_AC_STALE_MASK] = {"stale-mask", "VSEL_TENSOR_TENSOR_MODE takes new bits for each repeat"},
    [TB_AC_FILLER] = {"uninitialised", "work on the real length, or set isPad and rightPadding"},
    [TB_AC_UNWRITTEN] = {"uninitialised", "the UB starts with stale data, and NaN * 0 is NaN; "
                                          "clear it with Duplicate"},
    [TB_AC_UNWRITTEN_OPERAND] = {"uninitialised",
                                 "a fractal's padding is stale: give Mmad and Fixpipe the real "
                                 "extents, or clear it with InitConstValue"},
    [TB_AC_UNSTARTED_SUMS] = {"uninitialised", "set cmatrixInitVal on the first step along K"},
    [TB_AC_UNWRITTEN_GLOBAL] = {"uninitialised", "outputs and the workspace are not zeroed; clear "
                                                 "them with InitGlobalMemory, then SyncAll"},
    [TB_AC_SCRATCH] = {"uninitialised", "keep nothing in a work or tmp tensor across the call"},
    [TB_AC_ROUNDED_DOWN] = {"unaligned", "give every core and tile whole blocks of 32 bytes, or "
                                         "use DataCopyPad"},
    [TB_AC_PART_OF_A_REPEAT] = {"unaligned", "round the count up to a multiple of 256 bytes"},
    [TB_AC_PAST_THE_END] = {"out-of-bounds", "InitBuffer counts bytes, and the last tile is short"},
    [TB_AC_SHORT_SOURCE] = {"length-mismatch", "every operand must hold all that the call covers"},
    [TB_AC_UNCLEANED] = {"race", "call DataCacheCleanAndInvalid after SetValue, or write with "
                                 "DataCopyPad"},
    [TB_AC_RUNNING_EXTREME] = {"race", "put SyncAll between them"},
    [TB_AC_RACED] =
        {"race",
         "order cores with SyncAll or cross-core flags, and pipes with SetFlag and WaitFlag"},
};

tb_ac_text tb_ac_show_call(tb_ac_site site) {
    tb_ac_text shown = {"an earlier call"};
    if (site.file) {
        const char *slash = strrchr(site.file, '/');
        snprintf(shown.text, sizeof shown.text, "%s at %s:%d", tb_ac_name(site),
                 slash ? slash + 1 : site.file, site.line);
    }
    return shown;
}

tb_ac_text tb_ac_show_place(const tb_ac_tensor *t, int64_t at, int64_t bytes) {
    const tb_global *g = t->global;
    const char *unit = g->dtype == TB_U8 ? "byte" : "element";
    int64_t first = at / tb_dtype_size(g->dtype), last = (at + bytes - 1) / tb_dtype_size(g->dtype);
    tb_ac_text shown;
    if (first == last)
        snprintf(shown.text, sizeof shown.text, "%s %" PRId64 " of %s", unit, first, g->name);
    else
        snprintf(shown.text, sizeof shown.text, "%ss %" PRId64 " to %" PRId64 " of %s", unit, first,
                 last, g->name);
    return shown;
}

__attribute__((format(printf, 4, 0))) static void describe(char *text, size_t room, tb_ac_site site,
                                                           const char *format, va_list values) {
    const char *name = tb_ac_name(site);
    int length = name ? snprintf(text, room, "%s: ", name) : 0;
    vsnprintf(text + length, room - length, format, values);
}

static bool has_fault(const tb_launch_result *result, const tb_diagnostic *d) {
    for (int i = 0; i < result->fault_count; i++)
        if (tb_same_finding(&result->faults[i], d))
            return true;
    return false;
}

static bool has_room_for_warning(const tb_launch_result *result, const char *name) {
    for (int i = 0; i < result->warning_count; i++)
        if (!strcmp(result->warnings[i].fault.name, name))
            return false;
    return result->warning_count < TB_MAX_WARNINGS;
}

bool tb_ac_record(tb_ac_run *run, tb_ac_severity severity, const tb_diagnostic *d) {
    const tb_launch *launch = run->launch;
    tb_launch_result *result = run->result;
    if (has_fault(result, d))
        return severity != TB_AC_WARNING;
    if (severity <= TB_AC_FAULT && launch->waives && launch->waives(launch->waiver, d)) {
        result->waived_count += result->waived_count < INT32_MAX;
        return false;
    }
    if (severity == TB_AC_WARNING) {
        if (has_room_for_warning(result, d->fault.name))
            result->warnings[result->warning_count++] = *d;
        return false;
    }
    if (result->fault_count == TB_MAX_LAUNCH_FAULTS)
        return true;
    tb_diagnostic *kept = &result->faults[result->fault_count];
    *kept = *d;
    if (tb_ac_running && launch->on_fault)
        launch->on_fault(launch->context, kept);
    result->fault_count++;
    result->found = result->faults[0];
    if (tb_ac_running)
        tb_stop_at_fault(kept);
    return true;
}

void tb_ac_stop(tb_ac_core *c) {
    c->run->ended = true;
    longjmp(c->stop, 1);
}

bool tb_ac_report(tb_ac_core *c, tb_ac_severity severity, const char *name, const char *hint,
                  const char *format, ...) {
    tb_ac_run *run = c->run;
    if (severity <= TB_AC_FAULT && !c->checked)
        return false;
    if (severity <= TB_AC_FAULT && run->launch->strict)
        severity = TB_AC_FATAL;
    if (severity == TB_AC_WARNING && !has_room_for_warning(run->result, name))
        return false;
    tb_diagnostic d = {.fault = {name, (int)c->self.block, .tile = -1},
                       .site = {c->site.file, c->site.line},
                       .hint = hint,
                       .could_not_run = severity == TB_AC_LACKING};
    va_list values;
    va_start(values, format);
    describe(d.fault.detail.message, sizeof d.fault.detail.message, c->site, format, values);
    va_end(values);
    if (severity > TB_AC_FAULT) {
        if (!atomic_exchange(&run->ended, true)) /* other threads may fail too */
            tb_ac_record(run, severity, &d);
        tb_ac_stop(c);
    }
    if (!tb_ac_record(run, severity, &d))
        return false;
    if (++run->recurrences > MOST_RECURRENCES)
        tb_ac_stop(c);
    c->calls_left = tb_min(c->calls_left, CALLS_AFTER_FAULT);
    return true;
}

uint8_t tb_ac_origin_here(tb_ac_core *c, tb_ac_doubt_kind kind, const char *format, ...) {
    tb_ac_run *run = c->run;
    int alike = 0;
    for (int i = run->origin_count - 1; i > 0; i--) {
        const tb_ac_origin *o = &run->origins[i];
        bool since_raced = kind == TB_AC_UNWRITTEN_GLOBAL && o->kind == TB_AC_RACED;
        if ((o->kind == kind || since_raced) && o->site.line == c->site.line &&
            o->site.file == c->site.file)
            return i;
        alike = o->kind == kind ? i : alike;
    }
    /* The last places are kept for kinds that have none yet, so no doubt is ever lost. */
    if (alike && run->origin_count >= TB_AC_MOST_ORIGINS - TB_AC_RACED - 1)
        return kind == TB_AC_PRODUCED ? 0 : alike;
    if (run->origin_count == TB_AC_MOST_ORIGINS)
        return TB_AC_MOST_ORIGINS - 1;
    tb_ac_origin *o = &run->origins[run->origin_count];
    o->site = c->site;
    o->kind = kind;
    o->core = (int)c->self.block;
    va_list values;
    va_start(values, format);
    describe(o->detail, sizeof o->detail, c->site, format, values);
    va_end(values);
    return run->origin_count++;
}

tb_diagnostic tb_ac_explain(const tb_ac_run *run, uint8_t origin) {
    const tb_ac_origin *o = &run->origins[origin];
    tb_diagnostic d = {.fault = {doubts[o->kind].name, o->core, .tile = -1},
                       .site = {o->site.file, o->site.line},
                       .hint = doubts[o->kind].hint};
    if (o->kind != TB_AC_PRODUCED)
        tb_fail(&d.fault.detail, "%s", o->detail);
    return d;
}

void tb_ac_lack(tb_ac_site site, const char *what) {
    tb_ac_give_up(tb_ac_enter(site), "unsupported", NULL, "tilebench lacks %s", what);
}

void tb_ac_trap(tb_ac_site site, const char *condition) {
    if (tb_ac_running)
        tb_ac_fail(tb_ac_enter(site), "assertion", NULL, "the kernel %s%s",
                   condition ? "asserts " : "calls Trap", condition ? condition : "");
}
