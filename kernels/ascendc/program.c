/* Launches from a user's own program, whose tensors are whatever it has from aclrtMalloc. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/acl/allocations.h"
#include "kernels/ascendc/core.h"
#include "tiling/target.h"

enum { SOUND, FAULTY, NOT_RUN, MOST_CALLS = 200000000, REMEMBERED_WARNINGS = 64 };

typedef char tensor_name[40];

static void enter(uint8_t *const *addresses, void *context) {
    (void)addresses;
    const tb_ac_program_launch *program = context;
    program->kernel(program->context);
}

static void report(const tb_ac_program_launch *program, const char *severity, tb_diagnostic d) {
    char core[24] = "", text[2048];
    if (d.fault.core >= 0)
        snprintf(core, sizeof core, "core %d: ", d.fault.core);
    if (!d.site.file)
        d.site = (tb_site){program->file, program->line};
    snprintf(text, sizeof text, "%s:%d: %s[%s]: %s%s%s%s", d.site.file, d.site.line, severity,
             d.fault.name, core, d.fault.detail.message, d.hint ? "\n  hint: " : "",
             d.hint ? d.hint : "");
    program->report(text);
}

/* A program may launch one kernel many times. */
static bool is_new(tb_site site) {
    static _Thread_local tb_site seen[REMEMBERED_WARNINGS];
    for (tb_site *s = seen; s < seen + REMEMBERED_WARNINGS; s++) {
        if (s->file == site.file && s->line == site.line)
            break;
        if (!s->file) {
            *s = site;
            return true;
        }
    }
    return false;
}

static int run(const tb_ac_program_launch *program, const tb_target *target,
               const tb_global *globals, int count) {
    tb_launch launch = {enter,
                        (void *)program,
                        globals,
                        count,
                        .cores = (int)tb_max(tb_min(program->cores, INT32_MAX), -1),
                        .tiling_key = program->tiling_key,
                        .target = target,
                        .mode = TB_LAUNCH_CHECKED,
                        .most_calls = MOST_CALLS};
    tb_launch_result result;
    bool sound = tb_launch_run(&launch, &result);
    for (int i = 0; i < result.warning_count; i++)
        if (is_new(result.warnings[i].site))
            report(program, "warning", result.warnings[i]);
    if (!sound)
        report(program, "error", result.found);
    return sound ? SOUND : FAULTY;
}

int tb_ac_launch(const tb_ac_program_launch *program) {
    const tb_target *target = tb_chip_find(program->target);
    size_t count;
    tb_allocation *allocations = tb_list_allocations(&count);
    tb_global *globals = calloc(count + 1, sizeof *globals);
    tensor_name *names = calloc(count + 1, sizeof *names);
    int status = NOT_RUN;
    if (target && allocations && globals && names) {
        for (size_t i = 0; i < count; i++) {
            snprintf(names[i], sizeof *names, "allocation %zu", allocations[i].number);
            globals[i] = (tb_global){names[i], TB_GLOBAL_INPUT, TB_U8, allocations[i].data,
                                     (int64_t)allocations[i].bytes};
        }
        status = run(program, target, globals, (int)count);
    } else {
        program->report(target ? "tilebench: no memory to check a launch"
                               : "tilebench: TILEBENCH_TARGET names no chip");
    }
    free(names);
    free(globals);
    free(allocations);
    return status;
}
