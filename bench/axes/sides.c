/* Values with several sides, such as a block of 64..256x128x32. */
#include <stdlib.h>
#include <strings.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

static bool parse_side(axes *a, axis_id axis, char *text, axis_list *side, tb_error *error) {
    axis_list kept = a->lists[axis];
    a->lists[axis] = (axis_list){0};
    bool parsed = axis_parse_range(a, axis, trim(text), error);
    *side = a->lists[axis];
    a->lists[axis] = kept;
    return parsed;
}

bool parse_sides(axes *a, axis_id axis, const char *text,
                 bool (*take)(void *taker, axis_value value), void *taker, tb_error *error) {
    if (!strcasecmp(text, "auto"))
        return take(taker, (axis_value){0});
    int rank = axis_table[axis].sides, count = 0;
    axis_list sides[3] = {0};
    autofree char *copy = format_text("%s", text);
    char *rest = copy;
    bool ok = true;
    int64_t combinations = 1;
    for (; ok && rest && count < rank; combinations *= sides[count++].count)
        ok = parse_side(a, axis, strsep(&rest, "xX"), &sides[count], error);
    if (ok && (rest || count < rank))
        ok = tb_fail(error, "--%s '%.80s' does not have %d sides; allowed: %s", axis_name(axis),
                     text, rank, axis_allowed(a, axis).text);
    for (int64_t i = 0; ok && i < combinations; i++) {
        axis_value value = {.shape.rank = rank};
        for (int64_t side = rank - 1, left = i; side >= 0 && sides[side].count;
             left /= sides[side--].count)
            value.shape.sizes[side] = sides[side].values[left % sides[side].count].number;
        ok = take(taker, value);
    }
    for (int side = 0; side < rank; side++)
        free(sides[side].values);
    return ok;
}
