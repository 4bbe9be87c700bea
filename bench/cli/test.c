/* tilebench test: runs an msopst case file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/cli/st_report.h"

typedef struct {
    axes axes;
    const char *path, *report;
    const tb_op *op;
    bool has_threshold, checked;
    threshold threshold;
} arguments;

enum { KEY_OP = 0x100, KEY_REPORT, KEY_THRESHOLD, KEY_CHECKED };

static const struct argp_option options[] = {
    {"op", KEY_OP, "NAME", .doc = "The operator to run, whichever the cases name"},
    {"report", KEY_REPORT, "FILE", .doc = "Where to write the report (default st_report.json)"},
    {"error-threshold", KEY_THRESHOLD, "ERROR,SHARE",
     .doc = "In place of each case's error_threshold; 0,0 asks for the exact bits"},
    {"checked", KEY_CHECKED, .doc = "Run each case under checked execution first"},
    {0},
};

static threshold parse_threshold(const char *text) {
    char *copy = format_text("%s", text + strspn(text, " [")), *share = copy;
    copy[strcspn(copy, "]")] = '\0';
    const char *error = strsep(&share, ",");
    if (!share)
        die("--error-threshold '%s' is not ERROR,SHARE, such as 0.001,0", text);
    threshold t = {amount_option("--error-threshold: the error", error, INFINITY),
                   amount_option("--error-threshold: the share", share, 1)};
    free(copy);
    return t;
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *given = state->input;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &given->axes; break;
    case KEY_OP: given->op = single_value(AXIS_OP, argument).item; break;
    case KEY_REPORT: given->report = argument; break;
    case KEY_CHECKED: given->checked = true; break;
    case KEY_THRESHOLD:
        given->threshold = parse_threshold(argument);
        given->has_threshold = true;
        break;
    case ARGP_KEY_ARG:
        if (given->path)
            return ARGP_ERR_UNKNOWN;
        given->path = argument;
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    options,
    parse_option,
    "CASES.json",
    "Runs every sub-case of an msopst case file under every configuration, compares each output "
    "with the operator's scalar reference, and writes a report.",
    .children = (const struct argp_child[]){{.argp = &configuration_argp}, {0}},
};

static void refuse_what_cannot_run(const arguments *given, const case_file *file) {
    int64_t memory = free_memory();
    for (const sub_case *c = file->cases; c < file->cases + file->count; c++) {
        tb_error error;
        if (!can_execute(c, memory, &error))
            die("%s: %s: %s", given->path, c->name, error.message);
        for (int i = 0; i < c->input_count; i++)
            refuse_overwriting("--report", given->report, c->sources[i].path);
    }
    refuse_overwriting("--report", given->report, given->path);
    require_writable(given->report);
}

static void print_judgement(const sub_case *c, const judgement *j) {
    char *call = sub_case_text(c);
    printf("%-7s %s  %s", is_as_expected(c, j) ? "ok" : "FAILED", c->name, call);
    free(call);
    if (j->ran + j->infeasible > 1 && !j->failed)
        printf("  (%d configurations ran, %d infeasible)", j->ran, j->infeasible);
    putchar('\n');
    if (c->expects_failure && !j->failed)
        puts("  it passed, but the case expects it to fail");
    if (j->reason)
        printf("  %s%s\n", c->expects_failure && j->failed ? "as expected: " : "", j->reason);
    if (j->flags && !c->expects_failure) {
        printf("  with %s\n", j->flags);
        mismatches_print(&j->mismatches, &c->tensors[c->input_count], stdout);
    }
    if (j->zero_input)
        puts("  an integer input is all zeros, which proves little: widen its value_range");
    fflush(stdout);
}

int test_command(int argc, char **argv) {
    json_t *report = st_report_start(argc, argv);
    arguments given = {.report = "st_report.json"};
    parse_arguments(&argp, argc, argv, &given);
    if (!given.path)
        die("name a case file: tilebench test CASES.json");
    refuse_timing_axes(&given.axes);
    axes_expand(&given.axes);
    case_file file = case_file_load(given.path, given.op);
    refuse_what_cannot_run(&given, &file);

    size_t failures = 0;
    bool names_python = false;
    for (sub_case *c = file.cases; c < file.cases + file.count; c++) {
        if (given.has_threshold)
            c->threshold = given.threshold;
        c->checked = given.checked;
        judgement j = judge_case(c, given.axes.configurations, given.axes.configuration_count);
        print_judgement(c, &j);
        st_report_add(report, c, &j);
        failures += !is_as_expected(c, &j);
        names_python |= c->names_python_reference;
        judgement_free(&j);
    }
    if (names_python)
        warning("calc_expect_func_file was not run: tilebench used the operator's own reference");
    st_report_finish(report, failures, given.report);
    printf("%zu passed, %zu failed; the report is %s\n", file.count - failures, failures,
           given.report);
    case_file_free(&file);
    axes_free(&given.axes);
    return failures ? EXIT_WRONG : 0;
}
