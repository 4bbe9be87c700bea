/* Axis values: a line of NAME=LIST for each flag. A value that is written out must read back. */
#include <stdlib.h>
#include <string.h>

#include "bench/axes/table.h"
#include "tests/fuzz/harness.h"

static void read_back(axis_id axis, const axis_value *value) {
    workload w = {0};
    configuration c = {0};
    axis_store(axis, value, axis < AXIS_TARGET ? (void *)&w : &c);
    char *text = axis_text(axis, &w, &c);
    axes again = {0};
    tb_error error;
    require(axis_parse(&again, axis, text, &error), text);
    const axis_value *same = again.lists[axis].values;
    require(same->number == value->number && (same->item == value->item || strchr(text, '+')) &&
                !memcmp(same->shape.sizes, value->shape.sizes, sizeof same->shape.sizes),
            text);
    axes_free(&again);
    free(text);
}

static bool read_line(axes *a, char *line, tb_error *error) {
    const char *name = strsep(&line, "=");
    for (axis_id axis = 0; line && axis < AXIS_COUNT; axis++) {
        if (strcmp(name, axis_name(axis)) != 0)
            continue;
        if (!axis_parse(a, axis, line, error))
            return false;
        if (axis != AXIS_ATTR)
            read_back(axis, &a->lists[axis].values[a->lists[axis].count - 1]);
        return true;
    }
    return tb_fail(error, "'%s' names no axis", name);
}

bool read_and_use(FILE *stream, tb_error *error) {
    axes a = {0};
    char *line = NULL;
    size_t room = 0;
    bool ok = true;
    while (ok && getline(&line, &room, stream) > 0)
        ok = read_line(&a, line, error);
    free(line);
    axes_free(&a);
    return ok;
}
