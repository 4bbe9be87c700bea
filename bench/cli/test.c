/* tilebench test: runs an msopst case file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/cli/show_ascendc.h"
#include "bench/cli/show_call.h"
#include "bench/cli/st_report.h"

typedef struct {
    axes axes;
    criteria criteria;
    char *path, *report, *op;
    bool has_threshold;
    threshold threshold;
} arguments;

static void parse_threshold(const option_row *row, char *text) {
    autofree char *copy = format_text("%s", text + strspn(text, " ["));
    char *share = copy;
    copy[strcspn(copy, "]")] = '\0';
    const char *error = strsep(&share, ",");
    if (!share)
        die("--error-threshold '%s' is not ERROR,SHARE, such as 0.001,0", text);
    *(threshold *)row->context =
        (threshold){amount_option("--error-threshold: the error", error, INFINITY),
                    amount_option("--error-threshold: the share", share, 1)};
}

/* Marks the sub-cases that cannot run here. It is a refusal if that leaves none. */
static void skip_what_cannot_run(const arguments *given, case_file *file) {
    int64_t memory = free_memory();
    size_t left = 0;
    for (sub_case *c = file->cases; c < file->cases + file->count; c++) {
        if (c->skipped)
            continue;
        trial *t = trial_open(&c->workload, given->criteria);
        tb_error error;
        if (!trial_fits(t, memory, &error))
            c->skipped = pool_text(&file->storage, error.message);
        left += !c->skipped;
        trial_close(t);
    }
    if (!left)
        die("%s: %s: %s", given->path, file->cases->name, file->cases->skipped);
    require_output("--report", given->report);
}

/* --rtol and --atol set the case's own threshold aside. */
static criteria criteria_of(const arguments *given, sub_case *c) {
    criteria all = given->criteria;
    all.reference = c->reference;
    if (given->has_threshold)
        c->threshold = given->threshold;
    if (given->has_threshold || (isnan(all.absolute) && isnan(all.relative))) {
        all.absolute = isnan(all.absolute) ? c->threshold.error : all.absolute;
        all.relative = isnan(all.relative) ? c->threshold.error : all.relative;
        all.share = c->threshold.share;
    }
    return all;
}

static void keep_reason(case_result *r, const trial *t) {
    free(r->reason);
    free(r->flags);
    r->flags = axes_flags(NULL, &t->configuration);
    r->mismatches = t->mismatches;
    r->reason = t->mismatches.count ? mismatches_text(&t->mismatches) : trial_reason(t, "; ");
    const criteria *c = &t->criteria;
    bool too_many = (double)t->mismatches.count > c->share * (double)t->mismatches.elements;
    if (t->mismatches.count && (too_many || !r->failed) && c->absolute == c->relative)
        append_text(&r->reason, "; ", "error_threshold [%g, %g] allows %s", c->absolute, c->share,
                    too_many ? "fewer" : "that");
}

/* Under each configuration, until one fails. It also fails if none is feasible. */
static case_result run_case(const axes *a, const sub_case *c, trial *t) {
    if (!t->exists || !lists_outputs_of(c, &t->call, &t->why_not))
        return (case_result){true, true, .reason = format_text("refused: %s", t->why_not.message)};
    case_result r = {0};
    configuration_range all = axes_configurations(a, &t->workload);
    for (const configuration *each = all.first; each < all.end && !r.failed; each++) {
        trial_verdict verdict = trial_run(t, each);
        require_ability(t);
        ++*(verdict == TRIAL_INFEASIBLE ? &r.infeasible : &r.ran);
        r.by_itself = verdict == TRIAL_WRONG;
        r.failed = r.by_itself || verdict == TRIAL_FAULTY || r.infeasible == all.end - all.first;
        if (r.failed || t->mismatches.count > r.mismatches.count)
            keep_reason(&r, t);
    }
    return r;
}

static bool drew_only_zeros(const trial *t, int input) {
    const tb_tensor *tensor = &t->call.inputs[input];
    const input_data *data = &t->workload.data[input];
    const char *bytes = tensor->data;
    return bytes && !data->path && !data->values &&
           tb_dtype_kind(tensor->dtype) == TB_KIND_INTEGER && view_span(tensor) && !*bytes &&
           !memcmp(bytes, bytes + 1, view_span(tensor) - 1);
}

static void show_result(const sub_case *c, const case_result *r, const trial *t) {
    bool expected = is_as_expected(c, r), zeros = false;
    autofree char *call = call_text(&c->workload, c->out_shapes);
    printf("%-7s %s  %s", expected ? "ok" : "FAILED", c->name, call);
    if (r->ran + r->infeasible > 1 && !r->failed)
        printf("  (%d configurations ran, %d infeasible)", r->ran, r->infeasible);
    putchar('\n');
    if (c->reference)
        printf("        against calc_expect_func_file %s:%s\n",
               json_string_value(json_object_get(c->reference, "path")),
               json_string_value(json_object_get(c->reference, "function")));
    if (c->expects_failure && !expected)
        printf("        %s, but the case expects it to fail\n",
               r->failed ? "the tiling kept it from running" : "it passed");
    if (r->reason)
        printf("        %s%s%s\n", c->expects_failure && expected ? "as expected: " : "",
               r->infeasible && !r->ran ? "infeasible: " : "", r->reason);
    if (r->flags && !(c->expects_failure && expected)) {
        printf("        with %s\n", r->flags);
        show_mismatches(&r->mismatches, &t->call);
    }
    for (int i = 0; t->exists && i < t->call.input_count; i++)
        zeros |= drew_only_zeros(t, i);
    if (t->mostly_nan)
        puts("        the right output is mostly NaN, which proves little: change the value_range");
    if (zeros)
        puts("        an integer input is all zeros, which proves little: widen its value_range");
    fflush(stdout);
}

static bool test_case(const arguments *given, sub_case *c, json_t *report) {
    trial *t = trial_open(&c->workload, criteria_of(given, c));
    case_result r = run_case(&given->axes, c, t);
    show_result(c, &r, t);
    if (!r.failed && !is_fully_compared(t))
        show_that_values_go_unchecked();
    st_report_add(report, c, &r);
    free(r.reason);
    free(r.flags);
    trial_close(t);
    return is_as_expected(c, &r);
}

int test_command(int argc, char **argv) {
    json_t *report = st_report_start(argc, argv);
    arguments given = {.report = "st_report.json"};
    add_options({"op", "NAME", "The operator to run, whichever the cases name", .text = &given.op},
                {"report", "FILE", "Where to write the report (default st_report.json)",
                 .text = &given.report},
                {"error-threshold", "ERROR,SHARE",
                 "In place of each case's error_threshold; 0,0 asks for the exact bits",
                 .on = &given.has_threshold, .take = parse_threshold, .context = &given.threshold});
    add_axis_options(&given.axes, AXIS_TARGET);
    add_criteria_options(&given.criteria);
    word_list files = parse_arguments(
        argc, argv, "CASES.json", 1,
        "Runs every sub-case of an msopst case file under every "
        "configuration, compares each output "
        "with the operator's reference or the case's calc_expect_func_file, and writes a report.");
    if (!files.count)
        die("name a case file: tilebench test CASES.json");
    given.path = *files.items;
    refuse_timing_axes(&given.axes);
    given.axes.only_configurations = true;
    expand_axes(&given.axes);
    const tb_op *op = given.op ? single_value(&given.axes, AXIS_OP, given.op).item : NULL;
    case_file file;
    tb_error error;
    die_unless(case_file_load(&file, given.path, op, given.axes.added, &error), &error);
    skip_what_cannot_run(&given, &file);
    require_threads(given.axes.configurations, given.axes.configuration_count);
    size_t passed = 0, failed = 0, skipped = 0;
    for (sub_case *c = file.cases; c < file.cases + file.count; c++) {
        if (c->skipped) {
            printf("skipped %s  %s\n", c->name, c->skipped);
            st_report_add(report, c, NULL);
        }
        ++*(c->skipped ? &skipped : test_case(&given, c, report) ? &passed : &failed);
    }
    st_report_finish(report, failed, given.report);
    printf("%zu passed, %zu failed", passed, failed);
    if (skipped)
        printf(", %zu skipped", skipped);
    printf("; the report is %s\n", given.report);
    case_file_free(&file);
    axes_free(&given.axes);
    return failed ? EXIT_WRONG : skipped ? EXIT_USAGE : 0;
}
