/* Which definitions in an operator's sources each name of --set stands for. */
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/build.h"
#include "bench/sources/ascendc/constants.h"

/* A name for --set, and its definitions in each half. */
typedef struct constant {
    char *name;
    definitions found[2];
    word_list chosen[2];
    tb_error problem; /* or empty */
    struct constant *next;
} constant;

static void add_definitions(unit *u, half side, void *context) {
    constant *c = context;
    find_definitions(u, c->name, &c->found[side]);
}

static const constant *resolve(const project_op *op, const char *name, tb_error *error) {
    constant *c = op->builds->constants;
    while (c && strcmp(c->name, name) != 0)
        c = c->next;
    if (!c) {
        c = allocate(1, sizeof *c);
        *c = (constant){format_text("%s", name), .next = op->builds->constants};
        op->builds->constants = c;
        if (visit_units(op, add_definitions, c, &c->problem) &&
            choose_definitions(name, c->found, c->chosen, &c->problem))
            c->problem = (tb_error){""};
    }
    if (!*c->problem.message)
        return c;
    *error = c->problem;
    return NULL;
}

bool check_constant(const project_op *op, const char *name, tb_error *error) {
    const constant *c = resolve(op, name, error);
    return c &&
           (c->chosen[HOST].count || c->chosen[KERNEL].count ||
            tb_fail(
                error,
                "--set %s: the operator's sources have no constexpr, const or #define of that name",
                name));
}

bool find_constant(const project_op *op, const char *name, place_list *found, tb_error *error) {
    const constant *c = resolve(op, name, error);
    for (half side = HOST; c && side <= KERNEL; side++) {
        const place_list *all = &c->found[side].places;
        for (const source_place *p = all->each; p != all->each + all->count; p++)
            if (words_have(&c->chosen[side], p->name))
                add_place(found, p->file, p->line, p->name, p->is_macro);
    }
    return c;
}

bool read_settings(host_build *host, tb_error *error) {
    autofree char *list = format_text("%s", host->settings);
    for (char *rest = *list ? list : NULL, *value; (value = strsep(&rest, ","));) {
        const constant *c = resolve(host->op, strsep(&value, "="), error);
        if (!c)
            return false;
        for (half side = HOST; side <= KERNEL; side++) {
            for (size_t i = 0; i < c->chosen[side].count; i++) {
                char *definition = c->chosen[side].items[i];
                if (words_have(&host->values[side], definition))
                    return tb_fail(error, "--set %s: another name also changes %s", c->name,
                                   definition);
                words_extend(&host->values[side], WORDS(definition, value));
            }
        }
    }
    return true;
}

bool sets_a_macro(const project_op *op, const word_list *settings) {
    for (const constant *c = op->builds->constants; c; c = c->next) {
        const place_list *all = &c->found[HOST].places;
        for (const source_place *p = all->each; p != all->each + all->count; p++)
            if (p->is_macro && words_have(settings, p->name))
                return true;
    }
    return false;
}
