/* A macro must change before preprocessing, since #if may test it, and no option can overrule a
 * #define. So the compiler reads a copy of the user's files, laid out as they are, in which the
 * lines that it said define the macro are changed. A patch is tried out in the same way. */
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/sources/ascendc/constants.h"

/* A new value may bring another definition into play, which takes another round. */
enum { MAX_ROUNDS = 8 };

typedef struct {
    word_list files, texts;
    char *root; /* of the copy */
    const edited_files *edits;
} overlay;

/* Where a folder lies in the copy; or a file, which may be a link to one elsewhere. */
static void add_path_under(word_list *list, const char *root, const char *path, bool is_folder) {
    autofree char *copy = format_text("%s", path),
                  *real = realpath(is_folder ? copy : dirname(copy), NULL);
    const char *name = is_folder ? "" : strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    words_format(list, "%s%s/%s", root, real ? real : "/-", name);
}

static const char *edited_text(const edited_files *edits, const char *path) {
    autofree char *real = edits->paths.count ? realpath(path, NULL) : NULL;
    for (size_t i = 0; real && i < edits->paths.count; i++)
        if (!strcmp(edits->paths.items[i], real))
            return edits->texts.items[i];
    return NULL;
}

static void add_file(overlay *o, const char *path) {
    const char *edited = edited_text(o->edits, path);
    autofree char *text = edited ? format_text("%s", edited) : read_text(path, NULL),
                  *literal = NULL;
    for (const char *at = path; *at; at++)
        append_text(&literal, "", strchr("\"\\\n\r?", *at) ? "\\%03o" : "%c", *at);
    words_add(&o->files, path);
    words_format(&o->texts, "#line 1 \"%s\"\n%s", literal,
                 !text ? "" : text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3));
}

static bool is_outside_copy(const overlay *o, const char *path) {
    return !words_have(&o->files, path) && (!o->root || !strstr(path, o->root));
}

static void add_sources(overlay *o, const unit *u) {
    for (size_t i = 0; i < u->sources.count; i++)
        if (is_outside_copy(o, u->sources.items[i]))
            add_file(o, u->sources.items[i]);
}

/* Copies the files if an edited one was read as it was. Returns that one's name, or NULL. */
static const char *apply_edits(overlay *o, const unit *u) {
    for (char **path = u->sources.items; path != u->sources.items + u->sources.count; path++) {
        if (is_outside_copy(o, *path) && edited_text(o->edits, *path)) {
            add_sources(o, u);
            return *path;
        }
    }
    return NULL;
}

/* The rest of the old definition, which may go on for lines, falls to a macro that nothing uses. */
static void redefine(char **text, const macro *m, const char *value) {
    static const char added[] = "\n#/**/"; /* starts the lines that do not count */
    const char *at = *text;
    for (int line = 0; at && line < m->line;)
        line += (at = strchr(at + 1, '\n')) && strncmp(at, added, strlen(added)) != 0;
    if (!at || !(at = strstr(at, "define")) || !(at = strstr(at + strlen("define"), m->name)))
        return;
    autofree char *old = *text;
    *text = format_text("%.*s%s %s%sline %d%sdefine tb_replaced_%s", (int)(at - old), old, m->name,
                        value, added, m->line, added, at);
}

/* Changes the definitions that lack their values yet. Returns the last one's name, or NULL. */
static const char *redefine_all(overlay *o, const unit *u, const word_list *settings) {
    const char *pending = NULL;
    for (const macro *m = u->macros; m != u->macros + u->macro_count; m++) {
        for (char **s = settings->items; s != settings->items + settings->count; s += 2) {
            if (strcmp(s[0] + strlen("::"), m->name) != 0 || !strcmp(s[1], m->value))
                continue;
            pending = m->name;
            add_sources(o, u);
            for (size_t i = 0; i < o->files.count; i++)
                if (!strcmp(o->files.items[i], m->file))
                    redefine(&o->texts.items[i], m, s[1]);
        }
    }
    return pending;
}

static bool write_copy(overlay *o, const char *cache, tb_error *error) {
    autowords word_list places = {0};
    for (size_t i = 0; i < o->files.count; i++)
        add_path_under(&places, "", o->files.items[i], false);
    uint64_t key = hash_words(hash_words(0, &places), &o->texts);
    free(o->root);
    o->root = cache_path(cache, key, "copy");
    cache_step step;
    bool done = !utimensat(AT_FDCWD, o->root, NULL, 0);
    if (!done && (done = cache_begin(&step, cache, key, error))) {
        for (size_t i = 0; done && i < places.count; i++) {
            autofree char *path = format_text("%s%s", step.scratch, places.items[i]);
            make_folders_above(path);
            done = write_text(path, o->texts.items[i], error);
        }
        if (done)
            rename(step.scratch, o->root); /* fails if another process was quicker */
        cache_end(&step, NULL);
    }
    return done;
}

/* Each folder's copy is searched just before it. The files' own folders come last, for a header
 * that only the new value brings in. */
static word_list options_for_copy(const overlay *o, const word_list *options) {
    word_list words = {0};
    for (size_t i = 0; i < options->count; i++) {
        char *flag = i ? options->items[i - 1] : "", *word = options->items[i];
        if (words_have(WORDS("-I", "-iquote"), flag)) {
            add_path_under(&words, o->root, word, true);
            words_add(&words, flag);
        }
        autofree char *as_found = format_text("./%s", word);
        bool is_copied = words_have(&o->files, word) || words_have(&o->files, as_found);
        if (is_copied && !strcmp(flag, "-include"))
            add_path_under(&words, o->root, word, false);
        else
            words_add(&words, word);
    }
    for (size_t i = 0; i < o->files.count; i++) {
        autofree char *path = format_text("%s", o->files.items[i]);
        words_extend(&words, WORDS("-iquote", dirname(path)));
    }
    return words;
}

bool preprocess_with(const word_list *settings, const edited_files *edits, const toolchain *t,
                     const word_list *options, const char *source, unit *u, tb_error *error) {
    overlay o = {.edits = edits};
    bool done = preprocess(t, options, source, u, error);
    const char *pending;
    for (int round = 0;
         done && ((pending = apply_edits(&o, u)) || (pending = redefine_all(&o, u, settings)));
         round++) {
        done = round < MAX_ROUNDS
                   ? write_copy(&o, t->cache, error)
                   : tb_fail(error, "--set cannot change the macro %s of %s", pending, source);
        if (!done)
            break;
        autowords word_list words = options_for_copy(&o, options), main = {0};
        add_path_under(&main, o.root, source, false);
        unit_free(u);
        done = preprocess(t, &words, main.items[0], u, error);
        words_extend(&u->sources, &o.files);
    }
    words_free(&o.files);
    words_free(&o.texts);
    free(o.root);
    return done;
}
