#include "bench/cli/cli.h"

#include <argp.h>
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/examples.h"
#include "bench/sources/plugins/load.h"
#include "bench/trial/trial.h"
#include "kernels/model/machine.h"

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    autofree char *message = format_list(format, arguments);
    va_end(arguments);
    print_error(message);
    exit(EXIT_USAGE);
}

static char *repeated_flags;

void repeat_flag(const char *flag, const char *value) {
    autofree char *word = shell_word(value);
    append_text(&repeated_flags, "", " %s %s", flag, word);
}

const char *plugin_flags(void) {
    return repeated_flags ? repeated_flags : "";
}

static void load_plugin(const char *file) {
    int count = 0;
    while (plugin_file(count))
        count++;
    tb_error error;
    die_unless(plugin_load(file, &error), &error);
    if (plugin_file(count))
        repeat_flag("--plugin", file);
}

/* Runs ahead of argp, so that every other option, and --help, knows the plug-ins' names. */
static void load_plugins(int argc, char **argv) {
    static const char joined[] = "--plugin=";
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (!strcmp(argv[i], "--plugin") && i + 1 < argc)
            load_plugin(argv[++i]);
        else if (!strncmp(argv[i], joined, strlen(joined)))
            load_plugin(argv[i] + strlen(joined));
    }
    tb_error error;
    die_unless(plugins_load_folders(&error), &error);
}

static void take_plugin(const option_row *row, char *file) {
    (void)row;
    load_plugin(file); /* new only if the flag was abbreviated */
}

enum { FIRST_KEY = 0x100, MOST_ROWS = 112, MOST_TABLES = 16 };

/* Each table is one of argp's children, and an empty row ends it. */
static option_row rows[MOST_ROWS];
static struct argp_option argp_rows[MOST_ROWS];
static struct argp tables[MOST_TABLES];
static struct argp_child children[MOST_TABLES];
static int row_count, table_count;

static word_list plain_words;
static size_t most_words;
static pool lists;

static const option_row *row_with(int key) {
    for (int i = 0; key && i < row_count; i++)
        if (argp_rows[i].key == key)
            return &rows[i];
    return NULL;
}

static void add_to(word_list *list, char *text, int room) {
    if (!list->items)
        list->items = pool_allocate(&lists, room, sizeof *list->items);
    list->items[list->count++] = text;
}

static error_t parse_row(int key, char *text, struct argp_state *state) {
    const option_row *row = row_with(key);
    if (!row)
        return ARGP_ERR_UNKNOWN;
    if (row->on)
        *row->on = true;
    if (row->text)
        *row->text = text;
    if (row->joined)
        append_text(row->joined, ",", "%s", text);
    if (row->list)
        add_to(row->list, text, state->argc);
    if (row->number) {
        autofree char *flag = format_text("--%s", row->name);
        memcpy(row->number, &(int64_t){number_option(flag, text, row->low, row->high)}, row->size);
    }
    if (row->take)
        row->take(row, text);
    return 0;
}

static char *filter_help(int key, const char *text, void *input) {
    (void)input;
    const option_row *row = row_with(key);
    return row && row->full_help ? row->full_help(row) : (char *)text;
}

void add_option_rows(const option_row *row) {
    tables[table_count] =
        (struct argp){argp_rows + row_count, parse_row, .help_filter = filter_help};
    children[table_count].argp = &tables[table_count];
    for (; row->help; row++, row_count++) {
        assert(row_count + 1 < MOST_ROWS && table_count + 1 < MOST_TABLES);
        int key = row->letter || !row->name ? row->letter : FIRST_KEY + row_count;
        rows[row_count] = *row;
        argp_rows[row_count] =
            (struct argp_option){row->name, key, row->value, 0, row->help, row->group};
    }
    row_count++;
    table_count++;
}

static error_t parse_rest(int key, char *text, struct argp_state *state) {
    if (key == ARGP_KEY_INIT)
        state->err_stream = NULL; /* getopt has named a bad option; argp would add a second line */
    if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    if (plain_words.count == most_words)
        die("unexpected argument '%s'; see '%s --help'", text, state->name);
    add_to(&plain_words, text, state->argc);
    return 0;
}

/* Moves the command's usual flags to a group of their own, ahead of all others, and hides those
 * that it has no use for. */
static void arrange_help(const char *command) {
    enum { USUAL = 1, OTHER };
    bool has_usual = false;
    for (int i = 0, group = 0; i < row_count; i++) {
        if (rows[i].group || !rows[i].help) /* a new group, or the end of a table */
            group = rows[i].group;
        bool is_usual = rows[i].name && is_usual_flag(command, rows[i].name);
        if (rows[i].help)
            argp_rows[i].group = is_usual ? USUAL : group < 0 ? group : OTHER + group;
        if (rows[i].name && !is_listed_flag(command, rows[i].name))
            argp_rows[i].flags = OPTION_HIDDEN;
        has_usual |= is_usual;
    }
    if (has_usual)
        add_options(
            {.help = "Usual options. A LIST has commas between its values:", .group = USUAL},
            {.help = "Other options:", .group = OTHER});
}

word_list parse_arguments(int argc, char **argv, const char *usage, int most, const char *about) {
    static const struct argp_option short_help[] = {{.key = 'h', .flags = OPTION_HIDDEN}, {0}};
    bool all_cpus = false;
    add_ascendc_options(is_listed_flag(argv[0], "ascendc"));
    add_options(
        {"all-cpus", NULL, "Use this machine's slow cores beside its fast ones", .on = &all_cpus},
        {"plugin", "FILE.so",
         "Load a plug-in, besides those in TILEBENCH_PLUGIN_PATH; may be repeated", .group = -2,
         .take = take_plugin});
    most_words = most;
    arrange_help(argv[0]);
    autofree char *intro = format_text("%s", about);
    if (example_of(argv[0]))
        append_text(&intro, "\n\n", "Example:\n%s", example_of(argv[0]));
    load_plugins(argc, argv);
    if (argp_parse(&(struct argp){short_help, parse_rest, usage, intro, children}, argc, argv, 0,
                   NULL, NULL))
        exit(EXIT_USAGE);
    tb_machine_keep_fastest(!all_cpus);
    open_projects();
    for (int i = 0; plugin_file(i); i++)
        note_input(plugin_file(i));
    return plain_words;
}

int64_t number_option(const char *flag, const char *text, int64_t low, int64_t high) {
    int64_t number;
    if (!parse_number(text, &number) || number < low || number > high)
        die("%s '%s' is not a whole number from %" PRId64 " to %" PRId64, flag, text, low, high);
    return number;
}

void require_a_workload(const axes *a) {
    tb_error error;
    die_unless(has_a_workload(a, &error), &error);
}

void require_threads(const configuration *configurations, size_t count) {
    tb_error error;
    die_unless(has_threads_for(configurations, count, &error), &error);
}

void require_ability(const trial *t) {
    die_unless(t->verdict != TRIAL_UNABLE, &t->why_not);
}
