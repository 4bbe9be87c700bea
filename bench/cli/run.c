/* tilebench run: runs an operator on raw .bin files, and compares the output with a golden one. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/base/memory.h"
#include "bench/base/system.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/cli/options.h"
#include "bench/sources/cases/bin_file.h"
#include "bench/trial/execution.h"

/* The items of comma lists, in order and with their repeats. They point into the arguments. */
typedef struct {
    const char **items;
    int count;
} item_list;

typedef struct {
    axes axes;
    item_list dtypes, shapes, inputs;
    const char *out_dtype, *out, *golden;
    tolerance tolerance;
    bool checked;
} arguments;

enum {
    KEY_DTYPE = 0x100,
    KEY_SHAPE,
    KEY_IN,
    KEY_OUT,
    KEY_OUT_DTYPE,
    KEY_GOLDEN,
    KEY_ATOL,
    KEY_RTOL,
    KEY_CHECKED,
    KEY_AXIS /* plus an axis that is passed on as it is */
};

static const struct argp_option options[] = {
    {"op", KEY_AXIS + AXIS_OP, "NAME", .doc = "The operator"},
    {"dtype", KEY_DTYPE, "LIST", .doc = "The dtype of all inputs, or of each"},
    {"shape", KEY_SHAPE, "LIST", .doc = "The shape of all inputs, or of each, such as 8x2048,1"},
    {"in", KEY_IN, "FILES", .doc = "The inputs: raw, row-major and without a header"},
    {"dim", KEY_AXIS + AXIS_DIM, "N", .doc = "The dimension along which inputs are joined"},
    {"attr", KEY_AXIS + AXIS_ATTR, "LIST", .doc = "The operator's attributes, as NAME=NUMBER"},
    {"inputs", KEY_AXIS + AXIS_INPUTS, "N", .doc = "How many files --in must name"},
    {"out", KEY_OUT, "FILE", .doc = "Write the output here, even if it differs"},
    {"out-dtype", KEY_OUT_DTYPE, "NAME", .doc = "Cast the output to this dtype"},
    {"golden", KEY_GOLDEN, "FILE", .doc = "The expected output (default: the scalar reference's)"},
    {"atol", KEY_ATOL, "X", .doc = "Allow this absolute error"},
    {"rtol", KEY_RTOL, "X", .doc = "Allow this share of the expected value, on top of --atol"},
    {"checked", KEY_CHECKED, .doc = "Run it under checked execution first"},
    {0},
};

static void add_items(item_list *list, char *text) {
    for (char *item; (item = strsep(&text, ",\n"));) {
        item = trim(item);
        if (!*item)
            continue;
        list->items = grow(list->items, list->count, sizeof *list->items);
        list->items[list->count++] = item;
    }
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    arguments *given = state->input;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &given->axes; break;
    case KEY_DTYPE: add_items(&given->dtypes, argument); break;
    case KEY_SHAPE: add_items(&given->shapes, argument); break;
    case KEY_IN: add_items(&given->inputs, argument); break;
    case KEY_OUT: given->out = argument; break;
    case KEY_OUT_DTYPE: given->out_dtype = argument; break;
    case KEY_GOLDEN: given->golden = argument; break;
    case KEY_CHECKED: given->checked = true; break;
    case KEY_ATOL: given->tolerance.absolute = amount_option("--atol", argument, INFINITY); break;
    case KEY_RTOL: given->tolerance.relative = amount_option("--rtol", argument, INFINITY); break;
    default:
        if (key < KEY_AXIS || key >= KEY_AXIS + AXIS_COUNT)
            return ARGP_ERR_UNKNOWN;
        append_text(&given->axes.given[key - KEY_AXIS], ",", "%s", argument);
    }
    return 0;
}

static const struct argp argp = {
    options,
    parse_option,
    .doc = "Runs an operator once on .bin files, and compares its output with a golden file. The "
           "bits must match unless --atol or --rtol is given; a NaN matches any NaN. It needs "
           "--op, --dtype, --shape and --in, and takes one value for each axis.",
    .children = (const struct argp_child[]){{.argp = &configuration_argp}, {0}},
};

static void expand_to_one(arguments *given) {
    axes *a = &given->axes;
    const char *missing = !a->given[AXIS_OP]     ? "--op"
                          : !given->dtypes.count ? "--dtype"
                          : !given->shapes.count ? "--shape"
                          : !given->inputs.count ? "--in"
                                                 : NULL;
    if (missing)
        die("%s is missing: tilebench run --op OP --dtype T --shape S --in A.bin,B.bin", missing);
    refuse_timing_axes(a);
    axes_expand(a);
    if (a->workload_count * a->configuration_count > 1)
        die("run makes one call, but the axes describe %zu; give each of them one value",
            a->workload_count * a->configuration_count);
    if (a->given[AXIS_INPUTS] && a->lists[AXIS_INPUTS].values->number != given->inputs.count)
        die("--inputs is %s, but --in names %d files", a->given[AXIS_INPUTS], given->inputs.count);
}

static axis_value value_for_input(axis_id axis, const item_list *list, int input, int inputs) {
    if (list->count != 1 && list->count != inputs)
        die("--%s has %d values, but --in names %d files; give one, or one for each",
            axis_name(axis), list->count, inputs);
    return single_value(axis, list->items[input % list->count]);
}

static sub_case describe_call(const arguments *given) {
    const workload *w = given->axes.workloads;
    int count = given->inputs.count;
    sub_case c = {.name = format_text("%s", w->op->name),
                  .op = w->op,
                  .input_count = count,
                  .tensors = allocate(count + 1, sizeof *c.tensors),
                  .sources = allocate(count, sizeof *c.sources)};
    for (int i = 0; i < count; i++) {
        extents shape = value_for_input(AXIS_SHAPE, &given->shapes, i, count).shape;
        c.tensors[i].dtype = value_for_input(AXIS_DTYPE, &given->dtypes, i, count).number;
        c.tensors[i].rank = shape.rank;
        memcpy(c.tensors[i].shape, shape.sizes, sizeof shape.sizes);
        tb_make_contiguous(&c.tensors[i]);
        c.sources[i].path = given->inputs.items[i];
    }
    tb_call call;
    tb_error error;
    workload_start_call(w, &call, c.tensors, count);
    memcpy(c.attrs, call.attrs, sizeof c.attrs);
    if (!tb_call_infer(&call, &c.tensors[count], &error))
        die("%s", error.message);
    if (given->out_dtype)
        c.tensors[count].dtype = single_value(AXIS_DTYPE, given->out_dtype).number;
    return c;
}

static void refuse_what_cannot_run(const arguments *given, const sub_case *c) {
    tb_error error;
    if (!can_execute(c, free_memory(), &error) ||
        (given->golden && !bin_fits(given->golden, &c->tensors[c->input_count], &error)))
        die("%s", error.message);
    if (!given->out)
        return;
    for (int i = 0; i < c->input_count; i++)
        refuse_overwriting("--out", given->out, c->sources[i].path);
    refuse_overwriting("--out", given->out, given->golden);
    require_writable(given->out);
}

static void print_comparison(const arguments *given, const tb_tensor *out,
                             const mismatches *found) {
    const char *against = given->golden ? given->golden : "the scalar reference";
    tolerance t = given->tolerance;
    char *text = found->count ? mismatches_text(found)
                              : format_text("all %" PRId64 " elements match", found->elements);
    if (t.absolute > 0 || t.relative > 0)
        printf("against %s, with atol %g and rtol %g: %s\n", against, t.absolute, t.relative, text);
    else
        printf("against %s, bit for bit: %s\n", against, text);
    mismatches_print(found, out, stdout);
    free(text);
}

static bool run_and_compare(const arguments *given, const sub_case *c) {
    execution e;
    tb_error why;
    if (!execution_start(&e, c, given->golden, &why))
        die("%s", why.message);
    mismatches found;
    outcome result = execution_run(&e, given->axes.configurations, given->tolerance, &found, &why);
    if (result == OUTCOME_INFEASIBLE)
        die("there is no plan: %s", why.message);
    if (result == OUTCOME_COMPARED && given->out && !bin_write(given->out, &e.call.out, &why))
        die("%s", why.message);

    char *call = sub_case_text(c), *flags = axes_flags(NULL, given->axes.configurations);
    printf("%s\nwith %s\n", call, flags);
    free(call);
    free(flags);
    if (result == OUTCOME_COMPARED)
        print_comparison(given, &e.call.out, &found);
    else
        puts(why.message);
    execution_free(&e);
    return result == OUTCOME_COMPARED && !found.count;
}

int run_command(int argc, char **argv) {
    arguments given = {0};
    parse_arguments(&argp, argc, argv, &given);
    expand_to_one(&given);
    sub_case c = describe_call(&given);
    c.checked = given.checked;
    refuse_what_cannot_run(&given, &c);
    bool right = run_and_compare(&given, &c);
    sub_case_free(&c);
    free(given.dtypes.items);
    free(given.shapes.items);
    free(given.inputs.items);
    axes_free(&given.axes);
    return right ? 0 : EXIT_WRONG;
}
