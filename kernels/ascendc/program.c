#include "kernels/ascendc/program.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/acl/allocations.h"
#include "kernels/acl/order.h"
#include "kernels/machine/runtime.h"
#include "tiling/target.h"

typedef struct {
    const tb_program_launch *asked;
    tb_launch_result result;
    bool sound;
} attempt;

static void enter_core(uint8_t *const *addresses, void *context) {
    const attempt *a = context;
    tb_restart_time_limit();
    a->asked->launch.entry(addresses, a->asked->launch.context);
}

static void run_cores(void *context) {
    attempt *a = context;
    tb_launch launch = a->asked->launch;
    launch.entry = enter_core;
    launch.context = a;
    launch.mode = TB_LAUNCH_CHECKED;
    launch.waives = tb_program_waives;
    tb_follow_lines(a->asked);
    a->sound = tb_launch_run(&launch, &a->result);
}

static tb_diagnostic placed(const tb_program_launch *p, tb_diagnostic d) {
    d.site = d.site.file ? d.site : p->site;
    return d;
}

static void add_to_journal(tb_program_launch *p) {
    tb_launch_identity *is = &p->record.is;
    snprintf(is->kernel, sizeof is->kernel, "%s", p->kernel);
    snprintf(is->target, sizeof is->target, "%s", p->launch.target->name);
    is->cores = p->launch.cores;
    p->record.calls = 1;
    tb_last_launch last = {p->kernel, p->site.file, p->site.line, tb_journal_key(is)};
    tb_journal_add(last.record, &p->record);
    for (int i = 0; i < p->argument_count; i++)
        tb_note_launch(p->arguments[i], last);
}

void tb_program_refuse(tb_program_launch *p, const tb_diagnostic *found) {
    tb_diagnostic d = placed(p, *found);
    tb_report_fault(&d, &p->record);
    add_to_journal(p);
    tb_end_program();
}

static void record_outcome(tb_launch_record *record, const tb_launch_result *result) {
    const tb_estimate *estimate = &result->estimate;
    record->is.counts = result->counts;
    record->estimate_us = estimate->total_us;
    record->warm_us = estimate->warm_us;
    record->flushed_us = estimate->flushed_us;
    record->calibrated = estimate->calibrated;
    if (estimate->bottleneck)
        snprintf(record->bottleneck, sizeof record->bottleneck, "%s", estimate->bottleneck);
}

void tb_program_run(tb_program_launch *p) {
    const char *limit = getenv("TILEBENCH_SECONDS");
    attempt a = {p};
    tb_diagnostic crash;
    bool ended =
        tb_run_guarded("the kernel", run_cores, &a, limit ? atof(limit) : p->seconds, &crash);
    for (int i = 0; i < a.result.warning_count; i++) {
        tb_diagnostic d = placed(p, a.result.warnings[i]);
        tb_report_warning(&d);
    }
    for (int i = 0; i < a.result.fault_count; i++) {
        tb_diagnostic d = placed(p, a.result.faults[i]);
        tb_report_fault(&d, &p->record);
    }
    if (!ended) {
        tb_launch_position(&crash.site, &crash.fault.core);
        if (crash.site.file) {
            tb_error what = crash.fault.detail;
            tb_fail(&crash.fault.detail, "at or after this line, %s", what.message);
        }
        tb_program_refuse(p, &crash);
        return;
    }
    tb_diagnostic excess;
    if (!tb_keeps_to_its_ub(p->most_ub_bytes, &a.result, &excess)) {
        excess.site = p->site;
        tb_report_fault(&excess, &p->record);
    }
    record_outcome(&p->record, &a.result);
    p->record.is.estimate_us = p->is_direct ? p->record.estimate_us : 0;
    add_to_journal(p);
    if (!a.sound && !a.result.estimate.bottleneck) /* it did not reach its end */
        tb_end_program();
}

static void enter_kernel(uint8_t *const *addresses, void *context) {
    (void)addresses;
    const tb_ac_program_launch *asked = context;
    asked->kernel(asked->context);
}

static void record_arguments(tb_launch_identity *is, const tb_ac_program_launch *asked) {
    tb_allocation a;
    for (int i = 0; i < asked->argument_count && is->tensor_count < TB_HOST_TENSORS; i++) {
        if (!tb_find_allocation(asked->arguments[i], &a))
            continue;
        is->tensors[is->tensor_count].dtype = TB_U8;
        is->tensors[is->tensor_count].rank = 1;
        is->tensors[is->tensor_count++].shape[0] = (int64_t)a.bytes;
    }
}

/* A kernel may find addresses in memory, so every allocation is one of its tensors. */
uint32_t tb_ac_launch(const tb_ac_program_launch *asked) {
    size_t count;
    tb_allocation *allocations = tb_list_allocations(&count);
    tb_global *globals = allocations ? malloc((count + 1) * sizeof *globals) : NULL;
    for (size_t i = 0; globals && i < count; i++)
        globals[i] = (tb_global){allocations[i].name,
                                 TB_GLOBAL_INPUT,
                                 TB_U8,
                                 allocations[i].data,
                                 (int64_t)allocations[i].bytes,
                                 .has_state = true,
                                 .spare_bytes = (int64_t)allocations[i].spare_bytes};
    const tb_target *target = tb_chip_find(asked->target);
    tb_program_launch p = {{enter_kernel, (void *)asked, globals, (int)count,
                            .cores = (int)tb_max(tb_min(asked->cores, INT32_MAX), -1),
                            .tiling_key = asked->tiling_key,
                            .target = target ? target : tb_chip_find(TB_USUAL_CHIP)},
                           asked->name,
                           {asked->file, asked->line},
                           asked->seconds,
                           asked->arguments,
                           asked->argument_count,
                           .is_direct = true};
    record_arguments(&p.record.is, asked);
    tb_diagnostic obstacle = {{target ? "no-memory" : "unsupported", -1}, .could_not_run = true};
    tb_fail(&obstacle.fault.detail,
            target ? "no memory to check a launch" : "TILEBENCH_TARGET names no chip");
    tb_begin_work(asked->stream);
    if (target && globals)
        tb_program_run(&p);
    else
        tb_program_refuse(&p, &obstacle);
    tb_end_work();
    free(globals);
    free(allocations);
    return tb_deliver_faults(true);
}
