/* --ascendc and the flags that go with it, for every command. */
#include <stdlib.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/sources/ascendc/build.h"

static ascendc_options given;
static word_list paths;

enum { ASCENDC = 0x2100, EXPECT, LIKE, DATA, CXXFLAGS, TIME_LIMIT };

static const struct argp_option options[] = {
    {.doc = "Ascend C:", .group = 12},
    {"ascendc", ASCENDC, "PATH", .doc = "Load the operators of the project in this folder"},
    {"expect", EXPECT, "[OUTPUT=]EXPR",
     .doc = "The right output element, in C over the inputs and attributes, such as 'x * k + y'"},
    {"like", LIKE, "OP", .doc = "The right output is that of this built-in operator"},
    {"data", DATA, "TENSOR=SPEC",
     .doc = "What a tensor holds at first; LOW..HIGH, numbers to repeat, FILE.bin, or none"},
    {"cxxflags", CXXFLAGS, "FLAGS", .doc = "More flags for the compiler, such as -I and -D"},
    {"time-limit", TIME_LIMIT, "SECONDS",
     .doc = "The CPU time after which a loop counts as endless"},
    {0},
};

static void add_data(const char *text) {
    char *copy = format_text("%s", text), *spec = copy;
    const char *name = trim(strsep(&spec, "="));
    if (!spec || !*trim(spec))
        die("--data '%s' is not TENSOR=SPEC, such as index=0..9", text);
    note_input(trim(spec));
    autofree char *item = format_text("%s=%s", name, trim(spec));
    words_add(&given.data, item);
    free(copy);
}

static const tb_op *built_in_like(char *text) {
    const char *name = trim(text);
    char *known = NULL;
    for (int i = 0; tb_op_at(i); i++) {
        if (same_name(name, strlen(name), tb_op_at(i)->name)) {
            free(known);
            return tb_op_at(i);
        }
        append_text(&known, ", ", "%s", tb_op_at(i)->name);
    }
    die("--like '%s' is unknown; allowed: %s", name, known);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    (void)state;
    static char flag[16]; /* the last that was given */
    if (key == ARGP_KEY_END && *flag && !paths.count)
        die("%s is for an Ascend C operator: give --ascendc PATH", flag);
    if (key < ASCENDC || key > TIME_LIMIT)
        return ARGP_ERR_UNKNOWN;
    char *end;
    tb_error error;
    switch (key) {
    case ASCENDC: words_add(&paths, argument); break;
    case EXPECT: words_add(&given.expectations, argument); break;
    case LIKE: given.like = built_in_like(argument); break;
    case DATA: add_data(argument); break;
    case CXXFLAGS:
        die_unless(words_split(&given.cxxflags, argument, "--cxxflags", &error), &error);
        break;
    default:
        given.time_limit_s = strtod(argument, &end);
        if (*trim(end) || !(given.time_limit_s >= 0.01 && given.time_limit_s <= 1e6))
            die("--time-limit '%s' is not a number of seconds from 0.01 to a million", argument);
    }
    snprintf(flag, sizeof flag, "--%s", options[1 + key - ASCENDC].name);
    repeat_flag(flag, argument);
    return 0;
}

const struct argp ascendc_argp = {.options = options, .parser = parse_option};

void open_projects(void) {
    tb_error error;
    for (size_t i = 0; i < paths.count; i++)
        die_unless(ascendc_open(&given, paths.items[i], &error), &error);
}

const ascendc_options *given_projects(void) {
    return &given;
}
