#include "bench/report/commands.h"

#include <string.h>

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
    FOR_EACH_FIELD(f, for_a_point ? fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION) : 0) {
        count = count ? count : words_of(word, (flag){field_label(f), true});
    }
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

/* Flags add up, so of two fields with one flag only the later, fuller one is given. */
static const char *value_of_flag(const field *f, const point *p, field_set fields) {
    const char *value = keep_text(field_text(f, p));
    FOR_EACH_FIELD(later, *value ? fields & -(field_bit(f) << 1) : 0) {
        if (!strcmp(field_label(later), field_label(f)) && *keep_text(field_text(later, p)))
            return "";
    }
    return value;
}

static bool goes_without_saying(const field *f, const point *p, const char *value) {
    static const char *const usual[][2] = {{"layout", "contiguous"}, {"target", "host"},
                                           {"path", "staged"},       {"store", "auto"},
                                           {"cache", "warm"},        {"pin", "compact"}};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (!strcmp(field_label(f), usual[i][0]))
            return !strcmp(value, usual[i][1]);
    return field_bit(f) == FIELD(isa) && !strcmp(value, run_text(p->origin, "build", "isa"));
}

const char *point_command_text(const point *p) {
    field_set fields = fields_with(ROLE_WORKLOAD | ROLE_CONFIGURATION);
    char *line = format_text("tilebench sweep%s", p->estimated ? " --estimate" : "");
    FOR_EACH_FIELD(f, fields) {
        const char *value = value_of_flag(f, p, fields);
        if (*value && !goes_without_saying(f, p, value)) {
            append_text(&line, " ", "--%s", field_label(f));
            append_word(&line, value);
        }
    }
    append_command(&line, p->origin, true);
    return keep_text(line);
}
