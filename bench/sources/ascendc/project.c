#include "bench/sources/ascendc/project.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/base/errors.h"
#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/source_text.h"

enum { MAX_DEPTH = 4 };

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* `files` is NULL outside op_host and op_kernel. Builds leave copies of those, which we pass by. */
static void walk(project *p, const char *folder, word_list *files, int depth) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0 && !depth)
        die("cannot read the project's folder '%s': %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *path = strcmp(folder, ".") ? format_text("%s/%s", folder, name) : strdup(name);
        struct stat s = {0};
        stat(path, &s);
        bool is_host = !strcmp(name, "op_host");
        if (files) {
            note_input(path);
            if (S_ISREG(s.st_mode) &&
                !fnmatch("*.@(cpp|cc|cxx)", name, FNM_EXTMATCH | FNM_CASEFOLD))
                words_add(files, path);
        } else if (S_ISDIR(s.st_mode) && (is_host || !strcmp(name, "op_kernel"))) {
            words_add(is_host ? &p->host_folders : &p->kernel_folders, path);
            walk(p, path, is_host ? &p->host_files : &p->kernel_files, depth + 1);
        } else if (S_ISDIR(s.st_mode) && depth < MAX_DEPTH &&
                   fnmatch("@(build|build_out)", name, FNM_EXTMATCH)) {
            walk(p, path, NULL, depth + 1);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
}

/* A word starts at a capital that follows a small letter or a digit, or that ends a run of them. */
char *snake_case(const char *name) {
    char *snake = allocate(2 * strlen(name) + 1, 1), *to = snake;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (to > snake && isupper(*at) && at[-1] != '_' && (!isupper(at[-1]) || islower(at[1])))
            *to++ = '_';
        *to++ = tolower(*at);
    }
    return snake;
}

bool same_name(const char *a, size_t a_length, const char *b) {
    for (const char *end = a + a_length;; a++, b++) {
        while (a < end && *a == '_')
            a++;
        b += strspn(b, "_");
        if (a == end || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return a == end && !*b;
    }
}

static char *code_in(const char *path) {
    char *text = read_source(path), *code = code_of(text);
    free(text);
    return code;
}

static void list_ops(const project *p, const char *file, project_op **ops, size_t *count) {
    char *code = code_in(file);
    for (const char *at = code; (at = find_word(code, at, "OP_ADD"));) {
        at = skip_space(at + strlen("OP_ADD"));
        const char *name = *at == '(' ? skip_space(at + 1) : "";
        if (!word_length(name))
            continue;
        project_op op = {p, format_text("%.*s", (int)word_length(name), name), NULL, file};
        op.name = snake_case(op.class_name);
        size_t i = 0;
        while (i < *count && strcmp((*ops)[i].name, op.name) != 0)
            i++;
        if (i < *count && (*ops)[i].host_file != file)
            die("both %s and %s define %s; give --ascendc the folder of one of them",
                (*ops)[i].host_file, file, op.class_name);
        if (i == *count)
            *ops = grow(*ops, (*count)++, sizeof **ops);
        (*ops)[i] = op;
    }
    free(code);
}

project_op *project_open(const char *path, size_t *count) {
    project *p = allocate(1, sizeof *p);
    p->path = format_text("%s", path);
    for (size_t end = strlen(path); end > 1 && p->path[end - 1] == '/';)
        p->path[--end] = '\0';
    walk(p, p->path, NULL, 0);
    if (!p->host_folders.count || !p->kernel_folders.count)
        die("there is no folder %s in '%s'; --ascendc takes the folder that holds op_host and "
            "op_kernel, and 'tilebench cxx' builds a program that launches its own kernel",
            p->host_folders.count ? "op_kernel" : "op_host", path);
    project_op *ops = NULL;
    *count = 0;
    for (size_t i = 0; i < p->host_files.count; i++)
        list_ops(p, p->host_files.items[i], &ops, count);
    if (!*count)
        die("no source in %s registers an operator with OP_ADD", p->host_folders.items[0]);
    return ops;
}

const char *find_entry(const project_op *op, const char *code, const char *from) {
    while ((from = find_word(code, from, "__global__")) && (from = find_word(code, from, "void"))) {
        from = skip_space(from + strlen("void"));
        if (same_name(from, word_length(from), op->name))
            break;
    }
    return from;
}

static size_t shared_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* Of several, the nearest to the host's source. */
const char *find_kernel(const project_op *op) {
    const word_list *files = &op->project->kernel_files;
    const char *best = NULL;
    for (size_t i = 0; i < files->count; i++) {
        const char *file = files->items[i];
        if (best && shared_length(file, op->host_file) <= shared_length(best, op->host_file))
            continue;
        char *code = code_in(file);
        best = find_entry(op, code, code) ? file : best;
        free(code);
    }
    if (!best)
        die("%s has no kernel: no source in op_kernel has '__global__ __aicore__ void %s(...)'",
            op->class_name, op->name);
    return best;
}
