/* The observer that drives checked execution, and its diagnostics. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/steps/checker.h"

enum { RED_ZONE_BYTES = 512, FIRST_POISON = 0xff /* a NaN */, SECOND_POISON = 0xb5 };

const char *tb_stage_name(tb_event event) {
    return event == TB_STAGE_COPY_IN    ? "CopyIn"
           : event == TB_STAGE_COMPUTE  ? "Compute"
           : event == TB_STAGE_COPY_OUT ? "CopyOut"
                                        : NULL;
}

const char *tb_step_name(const tb_step *step) {
    return tb_step_forms[step->kind].name;
}

tb_site_text tb_show_site(tb_site site) {
    tb_site_text shown = {"tilebench's own stages"};
    if (site.file)
        snprintf(shown.text, sizeof shown.text, "%s:%d", site.file, site.line);
    return shown;
}

static void show_ub(tb_checker *c, tb_event event) {
    if (!c->hooks->watch)
        return;
    tb_ub_tensor tensors[TB_MAX_HOLDS];
    int count = 0;
    for (const tb_hold *hold = c->holds; hold < c->holds + TB_MAX_HOLDS; hold++)
        if (hold->state != TB_IS_FREE)
            tensors[count++] =
                (tb_ub_tensor){hold->buffer, c->job.footprint.slots[hold->buffer].kind, hold->tile,
                               hold->local, tb_known_writers(c, hold, hold->local)};
    c->hooks->watch(c->hooks, c->core, event, tensors, count);
}

void tb_refuse(tb_checker *c, const char *name, const char *hint, const char *format, ...) {
    tb_diagnostic *d = c->found;
    *d = (tb_diagnostic){.fault = {name, c->core->index, .tile = c->core->tile.index},
                         .site = c->site,
                         .stage = tb_stage_name(c->stage),
                         .hint = hint};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(d->fault.detail.message, sizeof d->fault.detail.message, format, arguments);
    va_end(arguments);
    if (d->stage)
        show_ub(c, TB_STAGE_END);
    tb_stop_at_fault(d);
    longjmp(c->stop, TB_RUN_FAILED);
}

/* Before the pipeline relies on them. Where they lie is checked with their copies. */
static void check_pieces(tb_checker *c) {
    const char *hint = "list at most one piece of each input, with `count` elements in all";
    int listed = tb_list_pieces(c->core), inputs = c->job.call->input_count;
    c->site = (tb_site){0};
    if (listed < 0 || listed > inputs)
        tb_refuse(c, "out-of-bounds", hint, "pieces: returned %d, and the call has %d input%s",
                  listed, inputs, inputs > 1 ? "s" : "");
    uint64_t total = 0;
    for (int p = 0; p < listed; p++)
        total += c->core->pieces[p].count;
    if (total != (uint64_t)c->core->tile.count)
        tb_refuse(c, "length-mismatch", hint,
                  "pieces: listed %" PRId64 " elements for a tile of %" PRId64, (int64_t)total,
                  c->core->tile.count);
}

static void on_event(tb_observer *observer, tb_core *core, tb_event event) {
    tb_checker *c = (tb_checker *)observer;
    c->core = core;
    if (event == TB_STAGE_END)
        tb_check_red_zones(c);
    c->stage = event;
    if (event == TB_STAGE_COPY_IN && tb_kind_of(c->job.op)->shares_queue && !c->job.op->copy_in)
        check_pieces(c);
    if (event == TB_CORE_BEGIN)
        tb_begin_core(c);
    else if (event == TB_CORE_END)
        tb_end_core(c);
    else
        show_ub(c, event);
}

static tb_local on_step(tb_observer *observer, tb_core *core, const tb_step *step) {
    (void)core;
    tb_checker *c = (tb_checker *)observer;
    c->step = step;
    c->steps++;
    if (step->file)
        c->site = tb_site_of(step);
    if (!tb_is_known_step(step))
        tb_refuse(c, "unknown-step", "use the macros of this release's tilebench/steps.h",
                  "this tilebench has no step of kind %d", (int)step->kind);
    if (step->kind < TB_COPY_IN)
        return tb_checked_buffer_step(c, step);
    (step->kind <= TB_COPY_OUT ? tb_checked_copy : tb_checked_vector_step)(c, step);
    return step->to;
}

static void on_row(tb_observer *observer, const tb_step *copy, int64_t stride) {
    tb_checker *c = (tb_checker *)observer;
    c->step = copy;
    c->steps++;
    tb_checked_row(c, copy, stride);
}

static void add_red_zones(tb_checker *c) {
    c->red_zone = tb_round_up(RED_ZONE_BYTES, c->target->block_bytes);
    c->job.ub_bytes = c->red_zone;
    for (int i = 0; i < c->job.footprint.slot_count; i++) {
        tb_placed_buffer *placed = &c->job.buffers[i];
        placed->offset = c->job.ub_bytes;
        placed->bytes += c->red_zone;
        c->job.ub_bytes += placed->depth * placed->bytes;
    }
}

static bool run_to_a_verdict(tb_checker *c) {
    switch (setjmp(c->stop)) {
    case TB_RUN_FAILED: return false;
    case TB_RUN_AGAIN: c->poison ^= FIRST_POISON ^ SECOND_POISON; break;
    default: c->poison = FIRST_POISON;
    }
    c->steps = 0;
    c->hooks->prepare(c->hooks);
    return tb_job_observe(&c->job, &c->observer, &c->found->fault.detail);
}

static bool run(const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *hooks, int64_t sought,
                tb_diagnostic *found) {
    tb_checker c = {.observer = {on_event, on_step, on_row},
                    .job = *job,
                    .target = tiling->target,
                    .hooks = hooks,
                    .found = found,
                    .site_count = 2,
                    .sought = sought};
    c.job.path = TB_PATH_STAGED;
    c.job.threads = 1;
    add_red_zones(&c);
    c.writers = malloc(c.job.ub_bytes);
    bool passed = c.writers ? run_to_a_verdict(&c)
                            : tb_fail(&found->fault.detail, "no memory to shadow the UB");
    free(c.writers);
    return passed;
}

bool tb_job_check(const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *hooks,
                  tb_diagnostic *found) {
    *found = (tb_diagnostic){.hint = "the plan is at fault and no kernel ran; 'plan' shows it"};
    if (!tb_plan_check(&job->footprint, tiling->target, tiling->buffers, &job->plan, &found->fault))
        return false;
    *found = (tb_diagnostic){.fault = {"no-memory", .core = -1, .tile = -1}};
    return run(job, tiling, hooks, -1, found);
}

void tb_job_blame(const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *hooks,
                  int64_t element, tb_diagnostic *found) {
    *found = (tb_diagnostic){.fault.name = "gap", .hint = "no CopyOut writes this element"};
    tb_plan_owner(&job->footprint, &job->plan, element, &found->fault.core, &found->fault.tile);
    run(job, tiling, hooks, element, found);
}
