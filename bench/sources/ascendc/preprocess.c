/* Runs the preprocessor. Its output is kept until any place where it may have looked for a file
 * changes: each name that it sought, in each folder that it searches. */
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/sources/ascendc/unit.h"

const char *directive_around(const char *text, const char *at) {
    while (at > text && (at[-1] != '\n' || (at > text + 2 && memchr(at - 3, '\\', 2))))
        at--;
    return *(at = skip_space(at)) == '#' ? skip_space(at + 1) : "";
}

/* The preprocessor does not tell of these. False if a macro hides a name. */
static bool add_probed_names(word_list *names, const char *text) {
    for (const char *at = text; (at = strstr(at, "__has_include"));) {
        bool is_in_macro =
            !strncmp(text, "-D", 2) || !strncmp(directive_around(text, at), "define", 6);
        at = skip_space(at + word_length(at));
        if (*at != '(' && is_in_macro) /* which gives it another name */
            return false;
        if (*at != '(')
            continue;
        at = skip_space(at + 1);
        if (*at != '"' && *at != '<')
            return false;
        words_format(names, "%.*s", 1 + (int)strcspn(at + 1, "\">\n"), at);
    }
    return true;
}

/* From what -v prints. A folder that is missing is watched instead. */
static word_list searched_folders(char *messages, word_list *watched) {
    static const char absent[] = "ignoring nonexistent directory \"";
    word_list folders = {0};
    bool in_list = false;
    for (char *line; (line = strsep(&messages, "\n"));) {
        if (!strncmp(line, absent, strlen(absent)))
            words_format(watched, "%.*s", (int)(strlen(line) - strlen(absent) - 1),
                         line + strlen(absent));
        else if (*line != ' ')
            in_list = strstr(line, "search starts here:");
        else if (in_list && !words_have(&folders, line + 1))
            words_add(&folders, line + 1);
    }
    return folders;
}

/* A missing folder stands for all that could lie in it. */
static void watch(word_list *watched, const char *folder, const char *name) {
    autofree char *path =
        *name == '/' ? format_text("%s", name) : format_text("%s/%s", folder, name);
    for (char *slash = path + (*name == '/' ? 1 : strlen(folder)); (slash = strchr(slash, '/'));
         slash++) {
        *slash = '\0';
        if (access(path, F_OK))
            break;
        *slash = '/';
    }
    words_add(watched, path);
}

/* False if the places cannot all be known. */
static bool watch_places(word_list *watched, const unit *u, const word_list *options,
                         char *messages) {
    autowords word_list names = {0}, folders = searched_folders(messages, watched);
    size_t searched = folders.count;
    bool are_known = searched && u->files.count;
    words_extend(&names, &u->includes);
    for (size_t i = 0; i < options->count; i++) {
        are_known &= add_probed_names(&names, options->items[i]);
        if (i && words_have(WORDS("-include", "-imacros"), options->items[i - 1]))
            words_format(&names, "\"%s", options->items[i]);
    }
    words_add(&folders, ".");
    for (size_t i = 0; i < u->files.count; i++) {
        autofree char *text = read_text(u->files.items[i], NULL),
                      *path = format_text("%s", u->files.items[i]);
        are_known &= text && add_probed_names(&names, text);
        words_add(watched, path);
        const char *folder = dirname(path); /* where a name in quotes is also sought */
        if (!words_have(&folders, folder))
            words_add(&folders, folder);
    }
    for (size_t n = 0; n < names.count; n++) {
        size_t count = *names.items[n] == '"' ? folders.count : searched;
        for (size_t f = words_have(&(word_list){names.items, n}, names.items[n]) ? count : 0;
             f < count; f++)
            watch(watched, folders.items[f], names.items[n] + 1);
    }
    return are_known;
}

static bool check_encoding(const char *path, tb_error *error) {
    size_t size = 0;
    autofree char *text = read_text(path, &size);
    bool is_text = !text || strlen(text) == size;
    return is_text ||
           tb_fail(error, "'%s' holds a zero byte; if it is UTF-16, save it as UTF-8", path);
}

/* `step` may be NULL. */
static bool run_preprocessor(const toolchain *t, word_list *command, unit *u, cache_step *step,
                             tb_error *error) {
    char *output, *messages;
    words_add(command, "-v");
    bool done = run_program(command, &output, &messages), is_text = true;
    unit_read(u, output, t->headers);
    for (size_t i = 0; i < u->files.count; i++)
        note_input(u->files.items[i]);
    for (size_t i = 0; i < u->sources.count && is_text; i++)
        is_text = check_encoding(u->sources.items[i], error);
    if (!done && is_text) {
        static const char last[] = "End of search list.\n";
        u->messages = format_text(
            "%s", strstr(messages, last) ? strstr(messages, last) + strlen(last) : messages);
        tb_fail(error, "cannot preprocess %s", command->items[command->count - 2]);
    }
    done &= is_text;
    if (step)
        cache_end(step, done && watch_places(&step->watched, u, command, messages) ? output : NULL);
    free(messages);
    free(output);
    return done;
}

bool preprocess(const toolchain *t, const word_list *options, const char *source, unit *u,
                tb_error *error) {
    *u = (unit){0};
    autowords word_list command = {0};
    words_extend(&command, &t->compiler);
    words_extend(&command, options);
    words_extend(&command, WORDS("-E", "-dD", "-dI", "-x", "c++", (char *)source));
    autofree char *here = getcwd(NULL, 0);
    uint64_t key =
        hash_words(hash_words(t->identity, &command), WORDS(TB_VERSION, here ? here : ""));
    autofree char *output = t->cache ? cache_recall(t->cache, key) : NULL;
    if (output)
        unit_read(u, output, t->headers);
    cache_step step;
    bool done = output || ((!t->cache || cache_begin(&step, t->cache, key, error)) &&
                           run_preprocessor(t, &command, u, t->cache ? &step : NULL, error));
    return done;
}
