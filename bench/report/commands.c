#include "bench/report/commands.h"

#include <string.h>

#include "bench/axes/table.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/report/wording.h"
#include "bench/results/describe.h"

typedef struct {
    const char *name;
    bool takes_value;
} flag;

static const flag output_flags[] = {{"output", true}, {"force", false}, {"resume", false}};

/* Besides the axes: what chooses workloads, and what only `tune` takes. */
static const flag selecting_flags[] = {
    {"default", true}, {"cases", true},  {"profile", true}, {"top", true},   {"shard", true},
    {"label", true},   {"budget", true}, {"emit", true},    {"json", false}, {"estimate", false},
};

/* How many words the flag takes up, if the word is that flag; otherwise 0. As in getopt, a flag may
 * be abbreviated. */
static size_t words_of(const char *word, flag f) {
    size_t length = strcspn(word, "=");
    if (length <= 2 || strncmp(word, "--", 2) != 0 || strncmp(word + 2, f.name, length - 2) != 0)
        return 0;
    return 1 + (f.takes_value && !word[length]);
}

static size_t words_to_drop(const char *word, bool for_a_point) {
    size_t count = strncmp(word, "-o", 2) ? 0 : 1 + !word[2];
    for (size_t i = 0; !count && i < COUNT_OF(output_flags); i++)
        count = words_of(word, output_flags[i]);
    for (size_t i = 0; !count && for_a_point && i < COUNT_OF(selecting_flags); i++)
        count = words_of(word, selecting_flags[i]);
    for (axis_id axis = 0; !count && for_a_point && axis < AXIS_COUNT; axis++)
        count = words_of(word, (flag){axis_name(axis), true});
    return count;
}

static void append_word(char **line, const char *word) {
    append_text(line, " ", "%s", keep_text(shell_word(word)));
}

static void append_command(char **line, const run_record *run, bool for_a_point) {
    const json_t *words = json_object_get(run->json, "command");
    for (size_t i = for_a_point ? 2 : 0; i < json_array_size(words);) {
        const char *word = json_string_value(json_array_get(words, i));
        size_t dropped = word ? words_to_drop(word, for_a_point) : 1;
        if (!dropped)
            append_word(line, word);
        i += dropped ? dropped : 1;
    }
}

const char *sweep_command_text(const run_record *run) {
    char *line = NULL;
    append_command(&line, run, false);
    return keep_text(line);
}

static const char *axis_value_text(axis_id axis, const point *p) {
    int index = axis == AXIS_SHAPE && *p->shapes   ? FIELD_shapes
                : axis == AXIS_DTYPE && *p->dtypes ? FIELD_dtypes
                                                   : (int)axis;
    return keep_text(field_text(&point_fields[index], p));
}

static bool needs_no_flag(axis_id axis, const point *p, const char *value) {
    const axis_row *row = &axis_table[axis];
    if (axis == AXIS_ISA)
        return !strcmp(value, run_text(p->origin, "build", "isa"));
    return !row->always_shown && row->usual && !strcmp(value, row->usual) &&
           (axis != AXIS_TARGET || !p->estimated);
}

const char *point_command_text(const point *p) {
    char *line = format_text("tilebench sweep%s", p->estimated ? " --estimate" : "");
    for (axis_id axis = 0; axis < AXIS_COUNT; axis++) {
        const char *value = axis_value_text(axis, p);
        if (*value && !needs_no_flag(axis, p, value)) {
            append_text(&line, " ", "--%s", axis_name(axis));
            append_word(&line, value);
        }
    }
    append_command(&line, p->origin, true);
    return keep_text(line);
}
