/* The flags that name a workload and a configuration. */
#include <string.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"

static bool goes_without_saying(axis_id axis, const char *text, const workload *w,
                                const configuration *c) {
    if (w && !axis_applies(axis, w))
        return true;
    if (axis == AXIS_THREADS)
        return c->job.threads == usual_threads(c->job.tiling.cores);
    if (axis == AXIS_ISA)
        return c->job.isa == tb_isa_best();
    const axis_row *row = &axis_table[axis];
    bool always_shown = row->always_shown && (!c || axis_suits(axis, c->for_matmul));
    return !always_shown && !strcmp(text, row->usual ? row->usual : "");
}

char *axes_flags(const workload *w, const configuration *c) {
    char *flags = format_text("%s", "");
    for (int i = w ? 0 : AXIS_TARGET; i < (c ? AXIS_COUNT : AXIS_TARGET); i++) {
        axis_id axis = i < AXIS_TARGET ? (axis_id)i : configuration_axis(i - AXIS_TARGET);
        autofree char *text = axis_text(axis, w, c), *quoted = shell_word(text);
        if (!goes_without_saying(axis, text, w, c))
            append_text(&flags, " ", "--%s %s", axis_name(axis), quoted);
    }
    return flags;
}

char *describe_changes(const configuration *c) {
    char *text = format_text("%s", "");
    for (axis_id axis = AXIS_TARGET; axis < AXIS_COUNT; axis++)
        if (axis_table[axis].scope == ONLY_FOR_PROJECTS && *axis_word_of(axis, c))
            append_text(&text, ", ", "%s", axis_word_of(axis, c));
    return text;
}
