/* --set: constants of an operator's source. Each value of the axis sets every name. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

typedef struct {
    const char *name;
    const char **values;
    size_t count;
} constant;

static bool is_name(const char *text) {
    text += !strncmp(text, "*::", 3); /* in every scope */
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_:", *at))
            return false;
    return *text && !isdigit((unsigned char)*text);
}

static void add_value(axes *a, constant *c, char *text) {
    const char *value = pool_take(&a->storage, text);
    for (size_t i = 0; i < c->count; i++)
        if (c->values[i] == value)
            return;
    c->values = grow(c->values, c->count, sizeof *c->values);
    c->values[c->count++] = value;
}

/* Values go into source code, so they are numbers that we write ourselves. */
static bool add_values(axes *a, constant *c, const char *text, tb_error *error) {
    char *end;
    double real = strtod(text, &end);
    if (!strcasecmp(text, "true") || !strcasecmp(text, "false")) {
        add_value(a, c, format_text("%d", tolower((unsigned char)*text) == 't'));
    } else if (end > text && !*end && isfinite(real) && strpbrk(text, ".eExX")) {
        add_value(a, c, format_text("%.15g", real));
    } else {
        axes numbers = {0};
        bool ok = axis_parse_range(&numbers, AXIS_SET, text, error);
        for (int i = 0; ok && i < numbers.lists[AXIS_SET].count; i++)
            add_value(a, c, format_text("%" PRId64, numbers.lists[AXIS_SET].values[i].number));
        axes_free(&numbers);
        return ok;
    }
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const constant *)a)->name, ((const constant *)b)->name);
}

static void add_combinations(axes *a, const constant *c, const constant *end, const char *so_far) {
    axis_list *list = &a->lists[AXIS_SET];
    if (c == end) {
        list->values = grow(list->values, list->count, sizeof *list->values);
        list->values[list->count++] = (axis_value){.item = pool_text(&a->storage, so_far)};
    }
    for (size_t i = 0; c < end && i < c->count; i++) {
        autofree char *more =
            format_text("%s%s%s=%s", so_far, *so_far ? "," : "", c->name, c->values[i]);
        add_combinations(a, c + 1, end, more);
    }
}

bool parse_settings(axes *a, const char *text, tb_error *error) {
    constant *all = NULL, *latest = NULL;
    size_t count = 0;
    autofree char *copy = format_text("%s", text);
    bool ok = true;
    for (char *rest = copy, *item; ok && (item = next_item(&rest));) {
        char *value = strchr(item, '=');
        if (value) {
            *value++ = '\0';
            for (latest = all; latest < all + count && strcmp(latest->name, trim(item)) != 0;)
                latest++;
            if (latest == all + count) {
                all = grow(all, count, sizeof *all);
                *(latest = &all[count++]) = (constant){.name = pool_text(&a->storage, trim(item))};
            }
        }
        if (value || *item)
            ok = latest && is_name(latest->name)
                     ? add_values(a, latest, trim(value ? value : item), error)
                     : tb_fail(error, "--set '%.80s' is not NAME=LIST, such as TILE_NUM=1..64",
                               text);
    }
    double combinations = 1;
    for (size_t i = 0; i < count; i++)
        combinations *= (double)all[i].count;
    if (ok && (!count || combinations > MAX_AXIS_VALUES))
        ok = tb_fail(error, "--set must make 1 to %d combinations", MAX_AXIS_VALUES);
    if (ok && all) {
        qsort(all, count, sizeof *all, by_name);
        add_combinations(a, all, all + count, "");
    }
    for (size_t i = 0; i < count; i++)
        free((void *)all[i].values);
    free(all);
    return ok;
}

static bool check_constant(const axes *a, const char *name, tb_error *error) {
    tb_fail(error, "--set is for an Ascend C operator: give --ascendc PATH");
    for (int i = 0; i < (a->given[AXIS_OP] ? a->lists[AXIS_OP].count : a->added.count); i++) {
        const tb_op *op = a->given[AXIS_OP] ? a->lists[AXIS_OP].values[i].item : a->added.each[i];
        if (front_of(op)->check_constant && front_of(op)->check_constant(op, name, error))
            return true;
    }
    return false;
}

bool check_constants(const axes *a, tb_error *error) {
    if (!a->lists[AXIS_SET].count)
        return true;
    autofree char *copy = format_text("%s", (const char *)a->lists[AXIS_SET].values->item);
    bool known = true;
    for (char *rest = copy, *item; known && (item = next_item(&rest));)
        known = check_constant(a, strsep(&item, "="), error);
    const axis_list *set = &a->lists[AXIS_SET];
    autofree const char **each = allocate(set->count, sizeof *each);
    for (int i = 0; i < set->count; i++)
        each[i] = set->values[i].item;
    for (int i = 0; known && a->given[AXIS_OP] && i < a->lists[AXIS_OP].count; i++) {
        const tb_op *op = a->lists[AXIS_OP].values[i].item;
        if (front_of(op)->prepare_settings)
            front_of(op)->prepare_settings(op, each, set->count);
    }
    return known;
}
