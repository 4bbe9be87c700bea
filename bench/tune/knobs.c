#include "bench/tune/knobs.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/fields.h"
#include "bench/tune/rewrite.h"

enum { MOST_NAMES = 8 };

typedef struct {
    const word_list *names;
    const char *next;
    place_list found;
} member_search;

static void add_members_of(unit *u, half side, void *context) {
    (void)side;
    member_search *s = context;
    for (size_t i = 0; i < s->names->count; i++)
        find_members(u, s->names->items[i], s->next, &s->found);
}

static place_list members_named(const project_op *op, const word_list *names, const char *next) {
    member_search s = {names, next};
    visit_half(op, HOST, add_members_of, &s);
    return s.found;
}

place_list host_members(const project_op *op, const char *name, const char *next) {
    return members_named(op, WORDS((char *)name), next);
}

place_list core_queries(const project_op *op) {
    return members_named(op, WORDS("GetCoreNumAiv", "GetCoreNum", "GetCoreNumAic"), "(");
}

static void add_numbers_of(unit *u, half side, void *found) {
    (void)side;
    find_numbers(u, found);
}

static bool sounds_like_cores(const char *name) {
    static const char *const usual[] = {"block_dim",    "core_num",  "num_cores",     "max_cores",
                                        "max_core_num", "block_num", "used_core_num", "cores"};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (same_name(name, strlen(name), usual[i]))
            return true;
    return false;
}

static core_knob knob(axis_id axis, const char *name) {
    core_knob k = {axis};
    snprintf(k.name, sizeof k.name, "%s", name);
    return k;
}

core_knob find_core_knob(const project_op *op) {
    autoplaces place_list queries = core_queries(op), numbers = {0},
                          launches = host_members(op, "SetBlockDim", "(");
    autofree char *argument = launches.count == 1 ? argument_at(launches.each) : NULL;
    visit_half(op, HOST, add_numbers_of, &numbers);
    for (int by_name = 0; by_name <= !queries.count; by_name++)
        for (const source_place *p = numbers.each; p != numbers.each + numbers.count; p++)
            if ((by_name ? sounds_like_cores(p->name) : argument && !strcmp(argument, p->name)) &&
                check_constant(op, p->name, &(tb_error){""}))
                return knob(AXIS_SET, p->name);
    bool is_number = argument && !argument[strspn(argument, "0123456789uU")];
    return queries.count && !is_number ? knob(AXIS_CORES, "") : knob(AXIS_TILING, BLOCK_DIM_FIELD);
}

static void append_names(char **text, const char *flag, const word_list *names) {
    for (size_t i = 0; i < names->count && i <= MOST_NAMES; i++)
        append_text(text, i ? ", " : "; ", "%s%s", i ? "" : flag,
                    i < MOST_NAMES ? names->items[i] : "...");
}

char *describe_knobs(const ascendc_op *op) {
    autoplaces place_list numbers = {0};
    visit_half(op->source, KERNEL, add_numbers_of, &numbers);
    visit_half(op->source, HOST, add_numbers_of, &numbers);
    autowords word_list constants = {0}, fields = {0};
    for (size_t i = 0; i < numbers.count; i++)
        if (!words_have(&constants, numbers.each[i].name))
            words_add(&constants, numbers.each[i].name);
    const tb_host_prototype *p = op->prototype;
    const tb_host_struct *s = p->binding_count ? struct_named(p, p->bindings->type) : NULL;
    for (int i = 0; s && i < s->field_count; i++)
        words_add(&fields, p->fields[s->first_field + i].name);
    char *text = format_text("%s", "");
    append_names(&text, "--set can vary ", &constants);
    append_names(&text, "--tiling can vary ", &fields);
    return text;
}
