#include "bench/trial/execution.h"

#include <stdlib.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/sources/cases/bin_file.h"
#include "bench/sources/plugins/crash.h"
#include "bench/trial/diagnose.h"
#include "tiling/check.h"

enum { REFERENCE_CHUNK = 16384, SHOWN_INPUTS = 3 };

bool can_execute(const sub_case *c, int64_t memory, tb_error *error) {
    for (int i = 0; i < c->input_count; i++)
        if (c->sources[i].path && !bin_fits(c->sources[i].path, &c->tensors[i], error))
            return false;
    tb_call call;
    if (!sub_case_call(c, &call, error))
        return true; /* that is a result, and takes no memory */
    int64_t bytes =
        tb_min(operands_bytes(&call, CACHE_WARM), INT64_MAX / 2) + tensor_bytes(&call.out);
    return bytes <= memory || tb_fail(error, "the tensors need %s of memory, but %s is free",
                                      show_bytes(bytes).text, show_bytes(memory).text);
}

static void fill_inputs(const execution *e) {
    tb_error error;
    for (int i = 0; i < e->call.input_count; i++)
        if (!source_fill(&e->sub_case->sources[i], i, &e->call.inputs[i], &error))
            die("%s", error.message);
}

static void compute_reference(const tb_call *call, char *expected) {
    int64_t count = tb_elements(&call->out);
#pragma omp parallel for if (count > REFERENCE_CHUNK)
    for (int64_t first = 0; first < count; first += REFERENCE_CHUNK)
        tb_reference(call, first, tb_min(REFERENCE_CHUNK, count - first),
                     expected + first * tb_dtype_size(call->out.dtype));
}

bool execution_start(execution *e, const sub_case *c, const char *golden, tb_error *why_not) {
    *e = (execution){.sub_case = c};
    if (!sub_case_call(c, &e->call, why_not))
        return false;
    operands_create(&e->operands, &e->call, CACHE_WARM, 0);
    fill_inputs(e);
    e->expected = e->call.out;
    e->expected.data = allocate(tensor_bytes(&e->expected), 1);
    crash_note(format_text("computing the reference for %s", c->name));
    if (!golden)
        compute_reference(&e->call, e->expected.data);
    else if (!bin_read(golden, &e->expected, why_not))
        die("%s", why_not->message);
    crash_note(NULL);
    return true;
}

void execution_free(execution *e) {
    operands_free(&e->operands);
    free(e->expected.data);
}

static void ready_inputs(execution *e) {
    if (e->inputs_spent)
        fill_inputs(e);
    e->inputs_spent = e->call.op->flags & TB_OP_IN_PLACE;
}

typedef struct {
    tb_checked_hooks hooks;
    execution *execution;
} checked_execution;

static void prepare(tb_checked_hooks *hooks) {
    ready_inputs(((checked_execution *)hooks)->execution);
}

static bool passes_checks(execution *e, const tb_job *job, const tb_tiling *tiling, tb_error *why) {
    checked_execution run = {{.prepare = prepare}, e};
    tb_diagnostic found;
    if (tb_job_check(job, tiling, &run.hooks, &found))
        return true;
    char *text = diagnostic_text(&found, e->call.op, "; ");
    tb_fail(why, "%s", text);
    free(text);
    return false;
}

static outcome run_job(execution *e, const tb_job *job, const tb_tiling *tiling, tb_error *why) {
    tb_fault fault;
    if (!tb_plan_check(tb_job_footprint(job), tiling->target, tiling->buffers, tb_job_plan(job),
                       &fault)) {
        tb_fail(why, "the plan is faulty: %s: %s", fault.name, fault.detail.message);
        return OUTCOME_FAULT;
    }
    if (e->sub_case->checked && !passes_checks(e, job, tiling, why))
        return OUTCOME_FAULT;
    ready_inputs(e);
    operands_poison(&e->operands, 1);
    guards_arm(&e->call.out);
    if (!tb_job_run(job, why))
        die("%s", why->message);
    return guards_hold(&e->call.out, why) ? OUTCOME_COMPARED : OUTCOME_FAULT;
}

outcome execution_run(execution *e, const configuration *c, tolerance t, mismatches *found,
                      tb_error *why) {
    char *flags = axes_flags(NULL, c);
    crash_note(format_text("running %s with %s", e->sub_case->name, flags));
    free(flags);
    *found = (mismatches){0};
    tb_job *job = tb_job_create(&e->call, &c->job, why);
    outcome result = job ? run_job(e, job, &c->job.tiling, why) : OUTCOME_INFEASIBLE;
    if (result == OUTCOME_COMPARED)
        find_mismatches(&e->call.out, e->expected.data, t, tb_job_plan(job), found);
    tb_job_destroy(job);
    crash_note(NULL);
    return result;
}

char *sub_case_text(const sub_case *c) {
    char *text = format_text("%s", c->op->name);
    for (int i = 0; i < tb_min(c->input_count, SHOWN_INPUTS); i++)
        append_text(&text, i ? ", " : " ", "%s %s", tb_dtype_name(c->tensors[i].dtype),
                    tb_show_shape(&c->tensors[i]).text);
    if (c->input_count > SHOWN_INPUTS)
        append_text(&text, " ", "and %d more", c->input_count - SHOWN_INPUTS);
    const tb_tensor *out = &c->tensors[c->input_count];
    append_text(&text, " -> ", "%s %s", tb_dtype_name(out->dtype), tb_show_shape(out).text);
    return text;
}
