/* --set and --tiling: constants of an operator's source, and fields of its tiling data. Each value
 * of such an axis sets every name. */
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

static bool is_name(axis_id axis, const char *text) {
    if (axis == AXIS_SET && !strncmp(text, "*::", 3)) /* in every scope */
        text += 3;
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(axis == AXIS_SET ? "_:" : "_.[]", *at))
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
static bool add_values(axes *a, axis_id axis, constant *c, const char *text, tb_error *error) {
    char *end;
    double real = strtod(text, &end);
    if (!strcasecmp(text, "true") || !strcasecmp(text, "false")) {
        add_value(a, c, format_text("%d", tolower((unsigned char)*text) == 't'));
    } else if (end > text && !*end && isfinite(real) && strpbrk(text, ".eExX")) {
        add_value(a, c, format_text("%.15g", real));
    } else {
        axes numbers = {0};
        bool ok = axis_parse_range(&numbers, axis, text, error);
        for (int i = 0; ok && i < numbers.lists[axis].count; i++)
            add_value(a, c, format_text("%" PRId64, numbers.lists[axis].values[i].number));
        axes_free(&numbers);
        return ok;
    }
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const constant *)a)->name, ((const constant *)b)->name);
}

static void add_combinations(axes *a, axis_list *list, const constant *c, const constant *end,
                             const char *so_far) {
    if (c == end) {
        list->values = grow(list->values, list->count, sizeof *list->values);
        list->values[list->count++] = (axis_value){.item = pool_text(&a->storage, so_far)};
    }
    for (size_t i = 0; c < end && i < c->count; i++) {
        autofree char *more =
            format_text("%s%s%s=%s", so_far, *so_far ? "," : "", c->name, c->values[i]);
        add_combinations(a, list, c + 1, end, more);
    }
}

bool parse_settings(axes *a, axis_id axis, const char *text, tb_error *error) {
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
            ok = latest && is_name(axis, latest->name)
                     ? add_values(a, axis, latest, trim(value ? value : item), error)
                     : tb_fail(error, "--%s '%.80s' is not NAME=LIST, such as %s", axis_name(axis),
                               text, axis == AXIS_SET ? "TILE_NUM=1..64" : "tileLength=256..8K");
    }
    double combinations = 1;
    for (size_t i = 0; i < count; i++)
        combinations *= (double)all[i].count;
    if (ok && (!count || combinations > MAX_AXIS_VALUES))
        ok =
            tb_fail(error, "--%s must make 1 to %d combinations", axis_name(axis), MAX_AXIS_VALUES);
    if (ok && all) {
        qsort(all, count, sizeof *all, by_name);
        add_combinations(a, &a->lists[axis], all, all + count, "");
    }
    for (size_t i = 0; i < count; i++)
        free((void *)all[i].values);
    free(all);
    return ok;
}

/* Those that --op names, or else all of the projects'; NULL past the last. */
static const tb_op *chosen_op(const axes *a, int index) {
    const axis_list *named = &a->lists[AXIS_OP];
    return a->given[AXIS_OP]        ? (index < named->count ? named->values[index].item : NULL)
           : index < a->added.count ? a->added.each[index]
                                    : NULL;
}

static bool check_name(const axes *a, axis_id axis, const char *name, tb_error *error) {
    tb_fail(error, "--%s is for an Ascend C operator: give --ascendc PATH", axis_name(axis));
    const tb_op *op, *version;
    for (int i = 0; (op = chosen_op(a, i)); i++) {
        __auto_type check =
            axis == AXIS_SET ? front_of(op)->check_constant : front_of(op)->check_field;
        for (int k = 0; check && (version = chosen_version(a, op, k)); k++)
            if (prepare_op(version, error) && check(version, name, error))
                return true;
    }
    return false;
}

static bool check_names(const axes *a, axis_id axis, tb_error *error) {
    if (!a->lists[axis].count)
        return true;
    autofree char *copy = format_text("%s", (const char *)a->lists[axis].values->item);
    bool known = true;
    for (char *rest = copy, *item; known && (item = next_item(&rest));)
        known = check_name(a, axis, strsep(&item, "="), error);
    return known;
}

bool check_settings(const axes *a, tb_error *error) {
    if (!check_names(a, AXIS_SET, error) || !check_names(a, AXIS_TILING, error))
        return false;
    const axis_list *set = &a->lists[AXIS_SET];
    autofree const char **each = allocate(set->count, sizeof *each);
    for (int i = 0; i < set->count; i++)
        each[i] = set->values[i].item;
    const tb_op *op, *version;
    for (int i = 0; set->count && a->given[AXIS_OP] && (op = chosen_op(a, i)); i++)
        for (int k = 0; front_of(op)->prepare_settings && (version = chosen_version(a, op, k)); k++)
            front_of(op)->prepare_settings(version, each, set->count);
    return true;
}
