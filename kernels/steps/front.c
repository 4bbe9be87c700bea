/* The launch, its cores and stages, and diagnostics in the words of steps.h. */
#include "kernels/steps/front.h"

enum { FIRST_POISON = 0xff /* a NaN */, SECOND_POISON = 0xb5 };

const char *tb_stage_name(tb_event event) {
    return event == TB_STAGE_COPY_IN    ? "CopyIn"
           : event == TB_STAGE_COMPUTE  ? "Compute"
           : event == TB_STAGE_COPY_OUT ? "CopyOut"
                                        : NULL;
}

/* The machine's own hints name the calls of Ascend C. */
static void give_hint(tb_diagnostic *d) {
    static const char *const hints[][2] = {
        {"scope", "use a local tensor from tb_alloc until tb_free, and only on its own core"},
        {"queue",
         "a tensor goes through tb_alloc, tb_enqueue, tb_dequeue and tb_free of one queue"},
        {"race",
         "put tb_enqueue and tb_dequeue between a copy and a vector step; in place, read only "
         "the tile"},
        {"overlap", "copy out only the tile, and let no destination partly cover a source"},
        {"stale-mask", "this Select takes mask bits that served other elements; slice the mask"},
        {"wrong-result", "'trace --dump CORE:TILE' shows the tile's tensors in the UB"},
    };
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        if (!strcmp(d->fault.name, hints[i][0]))
            d->hint = hints[i][1];
}

static void on_fault(void *context, tb_diagnostic *d) {
    tb_front *f = context;
    d->fault.tile = f->tile;
    d->stage = tb_stage_name(f->stage);
    d->site = d->site.file ? d->site : f->site;
    give_hint(d);
    if (d->stage)
        tb_front_show_ub(f, TB_STAGE_END);
}

/* Before the pipeline relies on them. Where they lie is checked with their copies. */
static void check_pieces(tb_front *f) {
    const char *hint = "list at most one piece of each input, with `count` elements in all";
    int listed = tb_list_pieces(f->core), inputs = f->job.call->input_count;
    f->site = (tb_site){0};
    if (listed < 0 || listed > inputs)
        tb_ac_fail(f->machine, "out-of-bounds", hint,
                   "pieces: returned %d, and the call has %d input%s", listed, inputs,
                   inputs > 1 ? "s" : "");
    uint64_t total = 0;
    for (int p = 0; p < listed; p++)
        total += f->core->pieces[p].count;
    if (total != (uint64_t)f->core->tile.count)
        tb_ac_fail(f->machine, "length-mismatch", hint,
                   "pieces: listed %" PRId64 " elements for a tile of %" PRId64, (int64_t)total,
                   f->core->tile.count);
}

static void on_event(tb_observer *observer, tb_core *core, tb_event event) {
    tb_front *f = (tb_front *)observer;
    f->core = core;
    f->tile = core->tile.index;
    tb_front_settle_compute(f);
    f->machine->site = (tb_ac_site){.call = TB_AC_NO_CALL};
    if (event == TB_STAGE_END)
        tb_front_check_red_zones(f);
    f->stage = event;
    f->owes_compute = event == TB_STAGE_COMPUTE && !f->hooks;
    if (event == TB_STAGE_COPY_IN && f->job.op->pieces && !f->job.op->copy_in)
        check_pieces(f);
    if (event == TB_CORE_END)
        f->tile = tb_front_unfreed_tile(f);
    else if (event != TB_CORE_BEGIN)
        tb_front_show_ub(f, event);
}

static tb_local on_step(tb_observer *observer, tb_core *core, const tb_step *step) {
    tb_front *f = (tb_front *)observer;
    tb_front_enter(f, step);
    if (step->kind < TB_COPY_IN)
        return tb_front_buffer_step(f, step);
    (step->kind <= TB_COPY_OUT ? tb_front_copy : tb_front_vector_step)(f, step);
    if (f->hooks)
        tb_core_step(core, step);
    else if (step->result)
        *step->result = tb_real(0);
    return step->to;
}

static void run_core(uint8_t *const *addresses, void *context) {
    (void)addresses;
    tb_front *f = context;
    f->machine = tb_ac_running;
    int index = (int)f->machine->self.core;
    tb_front_init_buffers(f);
    tb_run_cores(f->run, f->phase, index, index + 1);
    if (f->run->failed)
        tb_ac_give_up(f->machine, "no-memory", NULL, "%s", f->run->error->message);
    f->timeline = f->machine->timeline;
    f->timeline.target = f->target;
}

/* The only global is the output, as its elements are counted: they need not lie side by side. A
 * job's phases are launches of their own. */
bool tb_front_launch(tb_front *f, const tb_job *job) {
    f->job = *job;
    f->job.path = TB_PATH_STAGED;
    const tb_tensor *out = &job->call->out;
    int size = tb_dtype_size(out->dtype);
    tb_global output = {"the output", job->footprint.in_place ? TB_GLOBAL_INPUT : TB_GLOBAL_OUTPUT,
                        out->dtype, out->data, .bytes = tb_elements(out) * size};
    tb_target with_red_zones = *f->target;
    with_red_zones.ub_bytes = tb_front_ub_bytes(f);
    if (f->hooks) /* a checked run is not timed */
        with_red_zones.timing = NULL;
    f->observer = (tb_observer){on_event, on_step, tb_front_copy_rows};
    f->launch =
        (tb_launch){.entry = run_core,
                    .context = f,
                    .globals = &output,
                    .global_count = f->hooks ? 1 : 0,
                    .cores = job->plan.cores,
                    .target = &with_red_zones,
                    .mode = f->hooks ? TB_LAUNCH_CHECKED : TB_LAUNCH_ADDRESSES,
                    .poison = f->launch.poison == FIRST_POISON ? SECOND_POISON : FIRST_POISON,
                    .spans = f->launch.spans,
                    .strict = true,
                    .fills_stack_once = true,
                    .on_fault = on_fault,
                    .sought = {f->sought < 0 ? NULL : &output, f->sought * size}};
    tb_error error;
    tb_run run;
    f->run = &run;
    bool sound = tb_run_start(&run, &f->job, &f->observer, &error);
    if (!sound)
        f->result.found = (tb_diagnostic){{"no-memory", -1, -1, error}, .could_not_run = true};
    tb_diagnostic blamed = {0};
    for (f->phase = 0; sound && job->plan.cores && f->phase <= !!job->workspace_bytes; f->phase++) {
        sound = tb_launch_run(&f->launch, &f->result);
        blamed = f->result.blamed.fault.name ? f->result.blamed : blamed;
    }
    f->result.blamed = blamed;
    f->run = NULL;
    return sound;
}

static bool run_checked(tb_front *f, const tb_job *job) {
    bool sound;
    do {
        f->starts_over = false;
        f->steps = 0;
        f->hooks->prepare(f->hooks);
        sound = tb_front_launch(f, job);
    } while (f->starts_over);
    return sound;
}

bool tb_job_check(const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *hooks,
                  tb_diagnostic *found) {
    *found = (tb_diagnostic){.hint = "the plan is at fault and no kernel ran; 'plan' shows it"};
    if (!tb_plan_check(&job->footprint, tiling->target, tiling->buffers, &job->plan, &found->fault))
        return false;
    if (tb_is_matmul(&job->footprint)) { /* it takes no steps, so its plan was all to check */
        hooks->prepare(hooks);
        *found = (tb_diagnostic){{"no-memory", -1, -1}, .could_not_run = true};
        return tb_job_run(job, &found->fault.detail);
    }
    tb_front f = {.target = tiling->target, .hooks = hooks, .sought = -1};
    bool sound = run_checked(&f, job);
    *found = f.result.found;
    return sound;
}

void tb_job_blame(const tb_job *job, const tb_tiling *tiling, tb_checked_hooks *hooks,
                  int64_t element, tb_diagnostic *found) {
    tb_front f = {.target = tiling->target, .hooks = hooks, .sought = element};
    run_checked(&f, job);
    *found = f.result.blamed;
    found->fault.tile = f.blamed_tile;
    if (found->fault.name) {
        give_hint(found);
        return;
    }
    *found = (tb_diagnostic){.fault.name = "gap", .hint = "no CopyOut writes this element"};
    tb_plan_owner(&job->footprint, &job->plan, element, &found->fault.core, &found->fault.tile);
}
