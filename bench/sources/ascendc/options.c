#include "bench/sources/ascendc/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "bench/axes/axes.h"
#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/operator.h"
#include "bench/sources/plugins/load.h"
#include "tiling/policies.h"

ascendc_options ascendc;

static ascendc_op **ops;
static size_t op_count;
static word_list paths;

static bool refuse_plan(const tb_request *request, tb_plan *plan, tb_error *why_not) {
    (void)request, (void)plan;
    return tb_fail(why_not, "only an Ascend C operator has a tiling function of its own");
}

static const tb_policy own_policy = {OWN_POLICY, "an Ascend C operator's tiling function",
                                     refuse_plan};

/* Of the chips that the prototype names, the one that we know best. */
static const char *usual_target(const tb_host_prototype *p) {
    static const char *const chips[][2] = {{"910b", "ascend910b2"},   {"910_93", "ascend910b2"},
                                           {"310p", "ascend310p3"},   {"950", "ascend950pr"},
                                           {"910_95", "ascend950pr"}, {"910", "ascend910a"}};
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        for (int c = 0; c < p->chip_count; c++)
            if (strcasestr(p->chips[c], chips[i][0]))
                return chips[i][1];
    return chips[0][1];
}

static void require_tensors(const axis_list *chosen) {
    for (size_t d = 0; d < ascendc.data.count; d++) {
        const char *item = ascendc.data.items[d];
        char *known = NULL;
        bool found = false;
        for (int o = 0; o < chosen->count; o++) {
            const tb_op *op = chosen->values[o].item;
            const tb_host_prototype *p = own_kernel_of(op) ? prototype_of(op) : NULL;
            for (int i = 0; p && i < p->input_count + p->output_count; i++) {
                size_t length = strlen(p->params[i].name);
                found |= !strncasecmp(item, p->params[i].name, length) && item[length] == '=';
                append_text(&known, ", ", "%s", p->params[i].name);
            }
        }
        if (!found)
            die("--data '%s' names no tensor; there are %s", item, known ? known : "none");
        free(known);
    }
}

static void choose_op(axes *a) {
    char *names = NULL;
    for (size_t i = 0; i < op_count; i++)
        append_text(&names, ",", "%s", ops[i]->op.name);
    if (op_count > 1)
        die("there are %zu operators, so choose with --op from: %s", op_count, names);
    a->given[AXIS_OP] = names;
}

/* What the axes are by default follows from the prototypes. With cases, their files choose. */
static void adjust_axes(axes *a) {
    if (!a->given[AXIS_OP] && !a->source && !a->only_configurations)
        choose_op(a);
    tb_error error;
    if (a->given[AXIS_OP] && !axis_parse(a, AXIS_OP, a->given[AXIS_OP], &error))
        die("%s", error.message);
    const axis_list *chosen = &a->lists[AXIS_OP];
    const tb_op *first = chosen->count ? NULL : &ops[0]->op;
    char *dtypes = NULL;
    bool has_others = false;
    for (int i = 0; i < chosen->count; i++) {
        const tb_op *op = chosen->values[i].item;
        has_others |= !own_kernel_of(op);
        if (own_kernel_of(op)) {
            char *choices = dtype_choices(op);
            append_text(&dtypes, ",", "%s", choices);
            free(choices);
            first = first ? first : op;
        }
    }
    if (!first)
        return;
    if (chosen->count)
        require_tensors(chosen);
    if (!has_scripted_default(AXIS_DTYPE))
        a->defaults[AXIS_DTYPE] = dtypes && *dtypes ? pool_text(&a->storage, dtypes) : NULL;
    if (!has_scripted_default(AXIS_TARGET))
        a->defaults[AXIS_TARGET] =
            chosen->count || op_count == 1 ? usual_target(prototype_of(first)) : "ascend910b2";
    a->defaults[AXIS_POLICY] = has_others ? OWN_POLICY ",auto" : OWN_POLICY;
    if (!has_scripted_default(AXIS_CORES))
        a->defaults[AXIS_CORES] = NULL;
    static const axis_id ours[] = {AXIS_TILE, AXIS_BUFFERS, AXIS_PATH, AXIS_DIM, AXIS_INPUTS};
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        a->defaults[ours[i]] = NULL;
        const char *given = a->given[ours[i]];
        if (given && !has_others && strcmp(given, "auto") != 0 && strcmp(given, "staged") != 0)
            die("--%s has no say over an Ascend C operator; change a constant of its source with "
                "--set, or an attribute with --attr",
                axis_name(ours[i]));
    }
    free(dtypes);
}

static void load(const char *path) {
    for (size_t i = 0; i < paths.count; i++)
        if (!strcmp(paths.items[i], path))
            return;
    tb_error error;
    if (!paths.count && !tb_policy_register(&own_policy, &error))
        die("%s", error.message);
    words_add(&paths, path);
    repeat_flag("--ascendc", path);
    axes_adjust = adjust_axes;
    size_t count;
    const project_op *found = project_open(path, &count);
    for (const project_op *source = found; source < found + count; source++) {
        ascendc_op *op = allocate(1, sizeof *op);
        op->source = source;
        op->op = (tb_op){source->name,
                         source->host_file,
                         1,
                         TB_ALL_DTYPES,
                         .tolerance = ascendc_tolerance,
                         .kind = &ascendc_kind};
        for (size_t i = 0; i < op_count; i++)
            if (!strcmp(ops[i]->op.name, source->name))
                die("both %s and %s define %s", ops[i]->source->host_file, source->host_file,
                    source->class_name);
        ops = grow(ops, op_count, sizeof *ops);
        ops[op_count++] = op;
        add_own_op(&op->op);
    }
}

void ascendc_load(int argc, char **argv) {
    static const char joined[] = "--ascendc=";
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (!strcmp(argv[i], "--ascendc") && i + 1 < argc)
            load(argv[++i]);
        else if (!strncmp(argv[i], joined, strlen(joined)))
            load(argv[i] + strlen(joined));
    }
}

const tb_op *ascendc_op_for_case(const char *name, const tb_op *namesake) {
    for (size_t i = 0; i < op_count; i++) {
        ascendc_op *op = ops[i];
        if (!same_name(name, strlen(name), op->op.name))
            continue;
        if (namesake && !op->like && !ascendc.like && !ascendc.expectations.count) {
            op->like = namesake;
            warning("%s is compared with the built-in %s; --expect or --like names another "
                    "reference",
                    op->op.name, namesake->name);
        }
        return &op->op;
    }
    return NULL;
}

enum { ASCENDC = 0x2100, EXPECT, LIKE, DATA, CXXFLAGS, TIME_LIMIT };

static const struct argp_option options[] = {
    {.doc = "Ascend C:", .group = 12},
    {"ascendc", ASCENDC, "PATH", .doc = "Load the operators of the project in this folder"},
    {"expect", EXPECT, "[OUTPUT=]EXPR",
     .doc = "The right output element, in C over the inputs and attributes, such as 'x * k + y'"},
    {"like", LIKE, "OP", .doc = "The right output is that of this built-in operator"},
    {"data", DATA, "TENSOR=SPEC",
     .doc = "What a tensor holds at first; LOW..HIGH, numbers to repeat, FILE.bin, or none"},
    {"cxxflags", CXXFLAGS, "FLAGS", .doc = "More flags for the compiler, such as -I and -D"},
    {"time-limit", TIME_LIMIT, "SECONDS",
     .doc = "The CPU time after which a loop counts as endless"},
    {0},
};

static void add_data(const char *text) {
    char *copy = format_text("%s", text), *spec = copy;
    const char *name = trim(strsep(&spec, "="));
    if (!spec || !*trim(spec))
        die("--data '%s' is not TENSOR=SPEC, such as index=0..9", text);
    note_input(trim(spec));
    char *item = format_text("%s=%s", name, trim(spec));
    words_add(&ascendc.data, item);
    free(item);
    free(copy);
}

static const tb_op *built_in_like(char *text) {
    const char *name = trim(text);
    char *known = NULL;
    for (int i = 0; tb_op_at(i); i++) {
        if (same_name(name, strlen(name), tb_op_at(i)->name)) {
            free(known);
            return tb_op_at(i);
        }
        append_text(&known, ", ", "%s", tb_op_at(i)->name);
    }
    die("--like '%s' is unknown; allowed: %s", name, known);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    (void)state;
    static const char *needs_project;
    if (key == ARGP_KEY_END && needs_project && !op_count)
        die("%s is for an Ascend C operator: give --ascendc PATH", needs_project);
    if (key < ASCENDC || key > TIME_LIMIT)
        return ARGP_ERR_UNKNOWN;
    char *end;
    switch (key) {
    case ASCENDC: load(argument); return 0; /* new only if the flag was abbreviated */
    case EXPECT: words_add(&ascendc.expectations, argument); break;
    case LIKE: ascendc.like = built_in_like(argument); break;
    case DATA: add_data(argument); break;
    case CXXFLAGS: words_split(&user_flags, argument, "--cxxflags"); break;
    default:
        ascendc.time_limit_s = strtod(argument, &end);
        if (*trim(end) || !(ascendc.time_limit_s >= 0.01 && ascendc.time_limit_s <= 1e6))
            die("--time-limit '%s' is not a number of seconds from 0.01 to a million", argument);
    }
    static char flag[16];
    snprintf(flag, sizeof flag, "--%s", options[1 + key - ASCENDC].name);
    repeat_flag(needs_project = flag, argument);
    return 0;
}

const struct argp ascendc_argp = {.options = options, .parser = parse_option};
