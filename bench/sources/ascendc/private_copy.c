/* Copies of a project's sources, in one flat folder. Their #include lines name each other, so an
 * edit to a header reaches all who include it, and their text alone tells whether a build is old.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/project.h"
#include "bench/sources/ascendc/source_text.h"

typedef struct {
    recipe *recipe;
    word_list folders; /* in the order of search; ours come before the guessed ones */
    size_t first_guess;
    word_list copied; /* real paths, in the order of the recipe's files */
} copier;

/* NULL unless that is a file. */
static char *file_in(const char *folder, const char *name) {
    char *path = *name == '/' || !strcmp(folder, ".") ? format_text("%s", name)
                                                      : format_text("%s/%s", folder, name);
    struct stat s;
    if (!stat(path, &s) && S_ISREG(s.st_mode))
        return path;
    free(path);
    return NULL;
}

static char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? format_text("%.*s", (int)(slash - path), path) : format_text(".");
}

static bool is_in(const char *folder, const char *name) {
    char *path = file_in(folder, name);
    free(path);
    return path != NULL;
}

/* NULL for a header that the compiler is left to find. */
static char *resolve(const copier *c, const char *includer, const char *name, bool is_quoted) {
    char *beside = folder_of(includer), *path = is_quoted ? file_in(beside, name) : NULL;
    free(beside);
    if (path || is_in(ascendc_include_folder(), name))
        return path;
    size_t end = !is_quoted && (!strchr(name, '.') || is_in("/usr/include", name))
                     ? c->first_guess
                     : c->folders.count;
    for (size_t i = 0; i < end && !path; i++)
        path = file_in(c->folders.items[i], name);
    return path;
}

static size_t copy_file(copier *c, const char *path);

static void redirect_includes(copier *c, const char *path, char **text) {
    char *code = code_of(*text);
    for (const char *at = code; (at = strchr(at, '#'));) {
        at = skip_space(at + 1);
        if (word_length(at) != 7 || strncmp(at, "include", 7) != 0)
            continue;
        size_t start = skip_space(at + 7) - code + strlen(*text) - strlen(code);
        const char *open = *text + start;
        size_t length = *open == '"' || *open == '<' ? strcspn(open + 1, "\">\n") : 0;
        char *name = format_text("%.*s", (int)length, length ? open + 1 : "");
        char *found = length && open[length + 1] ? resolve(c, path, name, *open == '"') : NULL;
        if (found) {
            char *copy = format_text("\"%zu.h\"", copy_file(c, found));
            replace_span(text, start, start + length + 2, copy);
            free(copy);
        }
        free(found);
        free(name);
    }
    free(code);
}

/* The wrapper that launches a kernel is never called, and its arguments may be long out of date. */
static void drop_launches(char **text) {
    char *code = code_of(*text);
    for (const char *done = code, *at, *end;
         (at = strstr(done, "<<<")) && (end = strstr(at, ">>>")); done = end) {
        const char *name = at;
        while (name > code && isspace((unsigned char)name[-1]))
            name--;
        for (int depth = 0;
             name > code && (depth || word_length(name - 1) || strchr(">:", name[-1])); name--)
            depth += (name[-1] == '>') - (name[-1] == '<');
        ptrdiff_t moved = strlen(*text) - strlen(code);
        end += strcspn(end, ";");
        if (name >= done)
            replace_span(text, name - code + moved, end - code + moved, "(void)0");
    }
    free(code);
}

static char *with_origin(const char *path, const char *text) {
    char *literal = format_text("%s", "");
    for (const char *at = path; *at; at++)
        append_text(&literal, "", strchr("\"\\\n\r?", *at) ? "\\%03o" : "%c", *at);
    char *marked = format_text("#line 1 \"%s\"\n%s\n", literal, text);
    free(literal);
    return marked;
}

static size_t copy_file(copier *c, const char *path) {
    char *real = realpath(path, NULL);
    size_t index = 0;
    while (real && index < c->copied.count && strcmp(c->copied.items[index], real) != 0)
        index++;
    if (index == c->copied.count || !real) {
        char *text = read_source(path);
        index = c->copied.count;
        words_add(&c->copied, real ? real : path);
        recipe_add(c->recipe, format_text("%zu.h", index), NULL, false);
        c->recipe->files[index].origin = format_text("%s", path);
        redirect_includes(c, path, &text);
        drop_launches(&text);
        c->recipe->files[index].text = with_origin(path, text);
        free(text);
    }
    free(real);
    return index;
}

static void add_named_folders(copier *c) {
    const word_list *flags = &c->recipe->flags;
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (!strncmp(flag, "-I", 2) && (flag[2] || i + 1 < flags->count))
            words_add(&c->folders, flag[2] ? flag + 2 : flags->items[++i]);
    }
    c->first_guess = c->folders.count;
}

/* We do not read the project's CMake files. These are the folders that such files name: its own,
 * and those that a collection of operators keeps beside or above them. */
static void add_usual_folders(copier *c, const char *file, const word_list *alike) {
    char *own = folder_of(file), *above = folder_of(own);
    words_add(&c->folders, own);
    for (int up = 0; up < 3; up++) {
        const char *const names[] = {"", "/include", "/common/", "/common"};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            char *folder = format_text("%s%s%s", above, names[i], i == 2 ? basename(own) : "");
            words_add(&c->folders, folder);
            free(folder);
        }
        append_text(&above, "/", "..");
    }
    for (size_t i = 0; i < alike->count; i++)
        words_add(&c->folders, alike->items[i]);
    free(above);
    free(own);
}

static copier start_copying(recipe *r, const char *file, const word_list *alike) {
    copier c = {.recipe = r};
    add_named_folders(&c);
    add_usual_folders(&c, file, alike);
    char *own = folder_of(file); /* for an #include whose name is a macro */
    words_add(&r->flags, "-iquote");
    words_add(&r->flags, own);
    free(own);
    return c;
}

static void finish_copying(copier *c) {
    words_free(&c->folders);
    words_free(&c->copied);
}

/* A source beside the operator's belongs to it unless it defines another operator, or is already
 * included. */
static bool is_helper(const project_op *op, const char *file) {
    char *folder = folder_of(file), *own = folder_of(op->host_file);
    bool helps = !strcmp(folder, own);
    if (helps) {
        char *text = read_source(file), *code = code_of(text);
        helps = !find_word(code, code, "OP_ADD");
        free(code);
        free(text);
    }
    free(own);
    free(folder);
    return helps;
}

void copy_host(const project_op *op, recipe *r) {
    const word_list *files = &op->project->host_files;
    copier c = start_copying(r, op->host_file, &op->project->host_folders);
    size_t *units = allocate(files->count + 1, sizeof *units), count = 0;
    units[count++] = copy_file(&c, op->host_file);
    for (size_t i = 0; i < files->count; i++) {
        size_t next = r->file_count;
        if (is_helper(op, files->items[i]) && copy_file(&c, files->items[i]) == next)
            units[count++] = next;
    }
    for (size_t i = 0; i < count; i++)
        recipe_add(
            r, format_text("host%zu.cpp", i),
            format_text("#include <stdint.h>\n#include <stdlib.h>\n#include \"%zu.h\"\n", units[i]),
            true);
    free(units);
    finish_copying(&c);
}

void copy_kernel(const project_op *op, recipe *r) {
    const char *file = find_kernel(op);
    copier c = start_copying(r, file, &op->project->kernel_folders);
    copy_file(&c, file);
    finish_copying(&c);
}
