/* tilebench list */
#include <stdlib.h>
#include <strings.h>

#include "bench/axes/axes.h"
#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "tiling/policies.h"
#include "tiling/target.h"
#include "tiling/timing.h"

static table list_ops(void) {
    table t = {.align = "llll"};
    table_row(&t, "op\tcomputes\tattributes\tdtypes");
    const tb_op *op;
    for (int i = 0; (op = tb_op_at(i)); i++) {
        char *attrs = NULL;
        for (int a = 0; a < TB_MAX_ATTRS && op->attrs[a].name; a++)
            append_text(&attrs, " ", "%s=%g", op->attrs[a].name, op->attrs[a].fallback);
        table_row(&t, "%s\t%s\t%s\t%s", op->name, op->summary ? op->summary : "",
                  attrs ? attrs : "", tb_dtype_names(op->dtypes).text);
        free(attrs);
    }
    return t;
}

static table list_policies(void) {
    table t = {.align = "ll"};
    table_row(&t, "policy\tsplit across cores");
    const tb_policy *policy;
    for (int i = 0; (policy = tb_policy_at(i)); i++)
        table_row(&t, "%s\t%s", policy->name, policy->summary ? policy->summary : "");
    return t;
}

static table list_targets(void) {
    table t = {.align = "lrrlll"};
    table_row(&t, "target\tcores\tUB\tpartial blocks\tbf16\tcost model");
    const tb_target *target = &this_machine()->host;
    for (int i = 0; target; target = tb_chip_at(i++))
        table_row(&t, "%s\t%d\t%s\t%s\t%s\t%s", target->name, target->cores,
                  show_bytes(target->ub_bytes).text, target->partial_blocks ? "yes" : "no",
                  target->bf16 ? "yes" : "no",
                  !target->timing              ? "none"
                  : target->timing->calibrated ? "calibrated"
                                               : "uncalibrated");
    return t;
}

static table list_dtypes(void) {
    table t = {.align = "lrl"};
    table_row(&t, "dtype\tbytes\talso called");
    for (const tb_dtype_info *d = tb_dtypes; d < tb_dtypes + TB_DTYPE_COUNT; d++) {
        char *aliases = NULL;
        for (size_t i = 0; i < COUNT_OF(d->aliases) && d->aliases[i]; i++)
            append_text(&aliases, " ", "%s", d->aliases[i]);
        table_row(&t, "%s\t%d\t%s", d->name, d->size, aliases ? aliases : "");
        free(aliases);
    }
    return t;
}

static const struct {
    const char *name, *singular;
    table (*make)(void);
} topics[] = {
    {"ops", "op", list_ops},
    {"policies", "policy", list_policies},
    {"targets", "target", list_targets},
    {"dtypes", "dtype", list_dtypes},
};

static error_t parse_topic(int key, char *argument, struct argp_state *state) {
    unsigned *chosen = state->input;
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (!strcasecmp(argument, topics[i].name) || !strcasecmp(argument, topics[i].singular)) {
            *chosen |= 1U << i;
            return 0;
        }
    }
    die("cannot list '%s'; the lists are ops, policies, targets and dtypes", argument);
}

int list_command(int argc, char **argv) {
    static const struct argp argp = {.parser = parse_topic,
                                     .args_doc = "[ops|policies|targets|dtypes]",
                                     .doc = "Lists the names that the axes take."};
    unsigned chosen = 0;
    parse_arguments(&argp, argc, argv, &chosen);
    const char *gap = "";
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (chosen && !(chosen >> i & 1))
            continue;
        table t = topics[i].make();
        fputs(gap, stdout);
        table_print(&t, stdout);
        gap = "\n";
    }
    return 0;
}
