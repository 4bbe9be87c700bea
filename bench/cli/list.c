/* tilebench list */
#include <math.h>
#include <strings.h>

#include "bench/axes/table.h"
#include "bench/base/json.h"
#include "bench/base/memory.h"
#include "bench/base/table.h"
#include "bench/base/text.h"
#include "bench/base/units.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "tiling/target.h"
#include "tiling/timing.h"

/* A list as a table, and as one JSON object for each row. */
typedef struct {
    table table;
    json_t *rows;
} listing;

static void list_ops(listing *l) {
    l->table.align = "llll";
    table_row(&l->table, "op\tcomputes\tattributes\tdtypes");
    const tb_op *op;
    op_list added = given_projects()->ops;
    for (int i = 0; i < added.count; i++) { /* the rest would take a build of each */
        op = added.each[i];
        table_row(&l->table, "%s\t%s", op->name, op->summary);
        json_array_append_new(
            l->rows, json_pack("{ss so}", "name", op->name, "summary", text_to_json(op->summary)));
    }
    for (int i = 0; (op = tb_op_at(i)); i++) {
        autofree char *attrs = NULL;
        json_t *defaults = json_object(), *dtypes = json_array();
        for (const tb_attr *a = op->attrs; a < op->attrs + TB_MAX_ATTRS && a->name; a++) {
            append_text(&attrs, " ", "%s=%g", a->name, a->fallback);
            json_object_set_new(defaults, a->name,
                                isfinite(a->fallback) ? json_real(a->fallback) : json_null());
        }
        for (int d = 0; d < TB_DTYPE_COUNT; d++)
            if (op->dtypes & TB_SET(d))
                json_array_append_new(dtypes, json_string(tb_dtype_name(d)));
        table_row(&l->table, "%s\t%s\t%s\t%s", op->name, op->summary, attrs ? attrs : "",
                  tb_dtype_names(op->dtypes).text);
        json_array_append_new(l->rows, json_pack("{ss so so so}", "name", op->name, "summary",
                                                 text_to_json(op->summary), "attrs", defaults,
                                                 "dtypes", dtypes));
    }
}

static void list_policies(listing *l) {
    l->table.align = "ll";
    table_row(&l->table, "policy\tsplit across cores");
    const tb_policy *policy;
    const axes a = {.added = given_projects()->ops};
    for (int i = 0; (policy = axis_table[AXIS_POLICY].item_at(&a, i)); i++) {
        table_row(&l->table, "%s\t%s", policy->name, policy->summary);
        json_array_append_new(l->rows, json_pack("{ss so}", "name", policy->name, "summary",
                                                 text_to_json(policy->summary)));
    }
}

static void list_targets(listing *l) {
    l->table.align = "lrrlll";
    table_row(&l->table, "target\tcores\tUB\tpartial blocks\tbf16\tcost model");
    tb_error error;
    die_unless(find_machine(&error), &error);
    const tb_target *t = &this_machine()->host;
    for (int i = 0; t; t = tb_chip_at(i++)) {
        const char *model = !t->timing              ? "none"
                            : t->timing->calibrated ? "calibrated"
                                                    : "uncalibrated";
        table_row(&l->table, "%s\t%d\t%s\t%s\t%s\t%s", t->name, t->cores,
                  show_bytes(t->ub_bytes).text, t->partial_blocks ? "yes" : "no",
                  t->bf16 ? "yes" : "no", model);
        json_array_append_new(l->rows,
                              json_pack("{ss si sI sb sb ss}", "name", t->name, "cores", t->cores,
                                        "ub", (json_int_t)t->ub_bytes, "partial_blocks",
                                        t->partial_blocks, "bf16", t->bf16, "cost_model", model));
    }
}

static void list_dtypes(listing *l) {
    l->table.align = "lrl";
    table_row(&l->table, "dtype\tbytes\talso called");
    for (const tb_dtype_info *d = tb_dtypes; d < tb_dtypes + TB_DTYPE_COUNT; d++) {
        json_t *aliases = json_pack("[s s* s*]", d->aliases[0], d->aliases[1], d->aliases[2]);
        autofree char *text = json_to_text(aliases, " ");
        table_row(&l->table, "%s\t%d\t%s", d->name, d->size, text);
        json_array_append_new(l->rows, json_pack("{ss si so}", "name", d->name, "bytes", d->size,
                                                 "aliases", aliases));
    }
}

static const struct {
    const char *name, *singular;
    void (*make)(listing *l);
} topics[] = {
    {"ops", "op", list_ops},
    {"policies", "policy", list_policies},
    {"targets", "target", list_targets},
    {"dtypes", "dtype", list_dtypes},
};

static unsigned topic_bit(const char *name) {
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        if (!strcasecmp(name, topics[i].name) || !strcasecmp(name, topics[i].singular))
            return 1U << i;
    die("cannot list '%s'; the lists are ops, policies, targets and dtypes", name);
}

int list_command(int argc, char **argv) {
    bool json = false;
    add_options({"json", NULL, "Write one JSON object for each row, a line each", .on = &json});
    allow_versions();
    word_list names = parse_arguments(argc, argv, "[ops|policies|targets|dtypes]", argc,
                                      "Lists the names that the axes take.");
    unsigned chosen = 0;
    for (size_t i = 0; i < names.count; i++)
        chosen |= topic_bit(names.items[i]);
    for (size_t i = 0, shown = 0; i < COUNT_OF(topics); i++) {
        if (chosen && !(chosen >> i & 1))
            continue;
        listing l = {.rows = json_array()};
        topics[i].make(&l);
        for (size_t row = 0; json && row < json_array_size(l.rows); row++) {
            json_t *record = json_pack("{ss}", "record", topics[i].singular);
            json_object_update(record, json_array_get(l.rows, row));
            print_json(record);
        }
        fputs(!json && shown++ ? "\n" : "", stdout);
        table_print(&l.table, json ? NULL : stdout);
        json_decref(l.rows);
    }
    return 0;
}
