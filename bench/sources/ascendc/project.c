#include "bench/sources/ascendc/project.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/base/files.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/cache.h"
#include "bench/sources/ascendc/cmake.h"
#include "bench/sources/ascendc/launches.h"

enum { MAX_DEPTH = 4 };

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* `files` is NULL outside op_host and op_kernel. Builds leave copies of those, which we pass by. */
static bool walk(project *p, const char *folder, word_list *files, int depth) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        autofree char *path =
            strcmp(folder, ".") ? format_text("%s/%s", folder, name) : format_text("%s", name);
        struct stat s = {0};
        stat(path, &s);
        half side = strcmp(name, "op_host") ? KERNEL : HOST;
        if (files) {
            note_input(path);
            if (S_ISREG(s.st_mode) &&
                !fnmatch("*.@(cpp|cc|cxx)", name, FNM_EXTMATCH | FNM_CASEFOLD))
                words_add(files, path);
        } else if (S_ISDIR(s.st_mode) && (side == HOST || !strcmp(name, "op_kernel"))) {
            words_add(&p->folders[side], path);
            walk(p, path, &p->files[side], depth + 1);
        } else if (S_ISDIR(s.st_mode) && depth < MAX_DEPTH &&
                   fnmatch("@(build|build_out)", name, FNM_EXTMATCH)) {
            walk(p, path, NULL, depth + 1);
        }
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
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

static char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? format_text("%.*s", (int)(slash - path), path) : format_text(".");
}

/* A program named `random` would hide <random>, as a math.h hides <math.h>. */
static bool hides_system_header(const char *folder) {
    glob_t system = {0};
    glob("/usr/include/{,c++/*/}", GLOB_BRACE, NULL, &system);
    DIR *entries = opendir(folder);
    bool hides = false;
    for (const struct dirent *e; entries && !hides && (e = readdir(entries));) {
        for (size_t i = 0; i < system.gl_pathc && !hides; i++) {
            autofree char *path = format_text("%s%s", system.gl_pathv[i], e->d_name);
            struct stat s;
            hides = e->d_type != DT_DIR && !stat(path, &s) && S_ISREG(s.st_mode);
        }
    }
    if (entries)
        closedir(entries);
    globfree(&system);
    return hides;
}

/* We take no folders from CMake files. These are the folders that such files name: its own,
 * and those that a collection of operators keeps beside or above them. */
static void add_usual_folders(word_list *options, const char *file, const word_list *alike) {
    autofree char *own = folder_of(file), *above = folder_of(own);
    autowords word_list folders = {0};
    words_add(&folders, own);
    for (int up = 0; up < 3; up++, append_text(&above, "/", "..")) {
        words_add(&folders, above);
        words_format(&folders, "%s/include", above);
        words_format(&folders, "%s/common/%s", above, basename(own));
        words_format(&folders, "%s/common", above);
    }
    words_extend(&folders, alike);
    for (size_t i = 0; i < folders.count; i++) {
        words_extend(options, WORDS("-iquote", folders.items[i]));
        if (!hides_system_header(folders.items[i])) /* so <NAME> is sought there too */
            words_extend(options, WORDS("-I", folders.items[i]));
    }
}

/* The chip's compiler is a clang, which takes some things that gcc needs -fpermissive for. */
void add_code_options(word_list *options, half side) {
    words_extend(options, WORDS("-fPIC", "-fvisibility=hidden", "-w", "-ffp-contract=off"));
    words_extend(options, side == HOST ? WORDS("-O0") : WORDS("-O1", "-fpermissive"));
}

word_list preprocessor_options(const project *p, half side, const char *file) {
    const toolchain *t = &p->tools;
    word_list options = {0};
    add_code_options(&options, side);
    words_extend(&options, WORDS("-I", t->headers));
    if (side == KERNEL && cmake_turns_sync_off(file))
        words_add(&options, MANUAL_SYNC);
    add_arguments(&options, t, PREPROCESSING | EVERY_STEP);
    for (size_t i = 0, count = options.count; i < count; i++) /* ahead of the guesses */
        if (!strcmp(options.items[i], "-I"))
            words_extend(&options, WORDS("-iquote", options.items[i + 1]));
    add_usual_folders(&options, file, &p->folders[side]);
    words_extend(&options, WORDS("-idirafter", p->acl_headers));
    words_extend(&options, side == HOST ? WORDS("-include", "stdint.h", "-include", "stdlib.h")
                                        : WORDS(KEEP_GLOBAL, "-include", "host/kernel_side.h"));
    return options;
}

/* The name in "NAME: No such file or directory", or in clang's "'NAME' file not found". */
static char *missing_header(const char *messages) {
    static const char fatal[] = "fatal error: ";
    const char *name = messages ? strstr(messages, fatal) : NULL;
    if (!name)
        return NULL;
    name += strlen(fatal) + (name[strlen(fatal)] == '\'');
    return format_text("%.*s", (int)strcspn(name, ":'\n"), name);
}

/* The one file of this name in a place, which is a pattern from a file's folder on; or NULL. */
static char *only_file_near(const char *file, const char *place, const char *name) {
    autofree char *own = folder_of(file), *escaped = allocate(2 * strlen(own) + 1, 1);
    for (char *from = own, *to = escaped; *from; *to++ = *from++)
        if (strchr("*?[]{}\\", *from))
            *to++ = '\\';
    autofree char *pattern = format_text("%s/%s/%s", escaped, place, name);
    glob_t found = {0};
    bool is_one = !glob(pattern, GLOB_BRACE, NULL, &found) && found.gl_pathc == 1;
    char *path = is_one ? format_text("%s", *found.gl_pathv) : NULL;
    globfree(&found);
    return path;
}

/* The nearest places come first. A collection's build may also copy all its operators into one
 * folder. Last come the toolkit's headers whose names projects also use for their own. */
bool seek_header(const project *p, const char *file, const unit *failed, word_list *options) {
    static const char *const places[] = {"../op_{host,kernel}",
                                         "../{common,utils}/{inc,include}",
                                         "../../{common,utils}/{inc,include}",
                                         "../../../{common,utils}/{inc,include}",
                                         "../../../../{common,utils}/{inc,include}",
                                         "../../*/op_{host,kernel}"};
    autofree char *name = missing_header(failed->messages), *folder = NULL;
    for (size_t i = 0; name && !folder && i < COUNT_OF(places); i++)
        if ((folder = only_file_near(file, places[i], name)))
            folder[strlen(folder) - strlen(name) - 1] = '\0';
    if (!folder)
        folder = format_text("%s/extras", p->tools.headers);
    if (!name || words_have(options, folder))
        return false;
    words_extend(options, WORDS("-I", folder));
    return true;
}

/* After a failure, the unit has what came before it. */
static bool read_unit(const project *p, half side, const char *file, unit *u, tb_error *error) {
    autowords word_list options = preprocessor_options(p, side, file);
    bool done;
    while (!(done = preprocess(&p->tools, &options, file, u, error)) &&
           seek_header(p, file, u, &options))
        unit_free(u);
    return done;
}

static size_t stem_length(const char *file) {
    return strrchr(file, '.') - basename(file);
}

/* Adds the operators that a host's source registers, and the files that it includes. One that does
 * not preprocess stands for the operator that it is named after, whose build will say why. */
static bool read_host_file(const project *p, const char *file, word_list *classes,
                           word_list *included, unit *kept, tb_error *error) {
    static const char added[] = "tb_added_"; /* as OP_ADD names its variable */
    unit u;
    bool done = read_unit(p, HOST, file, &u, error), can_go_on = done || u.messages;
    for (const token *t = u.tokens; t != u.end; t++)
        if (!strncmp(t->at, added, strlen(added)))
            words_format(classes, "%.*s", t->length - (int)strlen(added), t->at + strlen(added));
    autofree char *text = done ? NULL : read_text(file, NULL);
    if (!classes->count && text && (strstr(text, "OP_ADD") || p->files[HOST].count == 1))
        words_format(classes, "%.*s", (int)stem_length(file) - (strstr(file, "_def.") ? 4 : 0),
                     basename(file));
    for (size_t i = 1; i < u.sources.count; i++) {
        autofree char *real = realpath(u.sources.items[i], NULL);
        words_add(included, real ? real : "");
    }
    if (done && classes->count && !kept->text)
        *kept = u;
    else
        unit_free(&u);
    return can_go_on;
}

static bool add_op(project *p, const char *class_name, const char *file, tb_error *error) {
    p->ops = grow(p->ops, p->op_count, sizeof *p->ops);
    project_op *op = &p->ops[p->op_count++];
    *op = (project_op){p, format_text("%s", class_name), snake_case(class_name), file,
                       allocate(1, sizeof *op->builds)};
    for (const project_op *other = p->ops; other < op; other++)
        if (!strcmp(other->name, op->name))
            return tb_fail(error,
                           "both %s and %s define %s; move one away, or give --ascendc the folder "
                           "of one of them",
                           other->host_file, file, class_name);
    return true;
}

/* The vendor's build keeps hand-written aclnn functions out of the host's library too. */
static bool is_aclnn_source(const char *file) {
    autofree char *text = read_text(file, NULL);
    return text && strstr(text, "opdev/");
}

static bool list_ops(project *p, tb_error *error) {
    const word_list *files = &p->files[HOST];
    word_list *classes = allocate(files->count, sizeof *classes), included = {0};
    unit first = {0};
    bool done = true;
    for (size_t i = 0; done && i < files->count; i++)
        done = read_host_file(p, files->items[i], &classes[i], &included, &first, error);
    for (size_t i = 0; i < files->count; i++) {
        autofree char *real = realpath(files->items[i], NULL);
        bool stands_alone = !real || !words_have(&included, real);
        if (stands_alone && !classes[i].count && !is_aclnn_source(files->items[i]))
            words_add(&p->helpers, files->items[i]);
        for (size_t c = 0; done && stands_alone && c < classes[i].count; c++)
            done = add_op(p, classes[i].items[c], files->items[i], error);
        words_free(&classes[i]);
    }
    if (first.sources.count && p->op_count && !strcmp(first.sources.items[0], p->ops->host_file))
        p->ops->builds->host_unit = first;
    else
        unit_free(&first);
    words_free(&included);
    free(classes);
    return done;
}

static void keep_only(word_list *files, const word_list *only) {
    word_list kept = {0};
    for (size_t i = 0; i < files->count; i++)
        if (words_have(only, files->items[i]))
            words_add(&kept, files->items[i]);
    words_free(files);
    *files = kept;
}

static bool read_project(project *p, const char *path, const word_list *flags,
                         const word_list *only, tb_error *error) {
    *p = (project){format_text("%s", path)};
    for (size_t end = strlen(path); end > 1 && p->path[end - 1] == '/';)
        p->path[--end] = '\0';
    if (!walk(p, p->path, NULL, 0))
        return tb_fail(error, "cannot read the project's folder '%s': %s", path, strerror(errno));
    if (!p->folders[HOST].count || !p->folders[KERNEL].count)
        return tb_fail(
            error,
            "there is no folder %s in '%s'; --ascendc takes the folder that holds op_host and "
            "op_kernel, and 'tilebench cxx' builds a program that launches its own kernel",
            p->folders[HOST].count ? "op_kernel" : "op_host", path);
    if (!toolchain_open(&p->tools, flags, error) ||
        !(p->acl_headers =
              find_part("acl/acl.h", "/include/tilebench-acl", "/kernels/acl/include", error)))
        return false;
    p->tools.cache = cache_folder();
    if (only->count)
        keep_only(&p->files[HOST], only);
    return list_ops(p, error) &&
           (p->op_count || only->count ||
            tb_fail(error, "no source in %s registers an operator with OP_ADD",
                    p->folders[HOST].items[0]));
}

const project *project_open(const char *path, const word_list *flags, const word_list *only,
                            tb_error *error) {
    static pool lasting;
    project *p = pool_allocate(&lasting, 1, sizeof *p);
    return read_project(p, path, flags, only, error) ? p : NULL;
}

/* How many folders two paths start with in common. */
static int shared_folders(const char *a, const char *b) {
    int count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

word_list host_sources(const project_op *op) {
    word_list sources = {0};
    words_add(&sources, op->host_file);
    const word_list *helpers = &op->project->helpers;
    for (size_t i = 0; i < helpers->count; i++)
        if (shared_folders(helpers->items[i], op->host_file) ==
            shared_folders(op->host_file, op->host_file))
            words_add(&sources, helpers->items[i]);
    return sources;
}

token *next_entry_of(const project_op *op, token *after) {
    while ((after = next_entry(after)) && !same_name(after->at, after->length, op->name))
        ;
    return after;
}

static bool has_entry(const project_op *op, const char *file) {
    unit u;
    read_unit(op->project, KERNEL, file, &u, &(tb_error){""});
    bool has = u.tokens && next_entry_of(op, u.tokens - 1);
    unit_free(&u);
    return has;
}

/* The vendor's build takes the file that is named after the operator. For lack of that, we take the
 * one that has its entry. Either way, the folder that is nearest to the host's comes first. */
const char *find_kernel(const project_op *op, tb_error *error) {
    const word_list *files = &op->project->files[KERNEL];
    autofree char *exact = format_text("%s.cpp", op->name);
    const char *best = NULL, *rival = NULL;
    int best_rank = -1;
    for (int likeness = 2; likeness >= 0; likeness--) {
        for (char **file = files->items; file != files->items + files->count; file++) {
            int rank = 3 * shared_folders(*file, op->host_file) + likeness;
            if (rank < best_rank ||
                !(likeness == 2 ? !strcmp(basename(*file), exact)
                  : likeness    ? same_name(basename(*file), stem_length(*file), op->name)
                                : has_entry(op, *file)))
                continue;
            rival = rank == best_rank ? best : NULL;
            best = *file, best_rank = rank;
        }
    }
    if (!best) /* as seek_header() has it; the path lasts as long as the project */
        best = only_file_near(op->host_file, "../../*/op_kernel", exact);
    if (rival)
        tb_fail(error, "both %s and %s could be the kernel of %s; keep one, as op_kernel/%s", rival,
                best, op->class_name, exact);
    else if (!best)
        tb_fail(error,
                "%s has no kernel: there is no op_kernel/%s, and no other source there has "
                "'__global__ __aicore__ void %s(...)'",
                op->class_name, exact, op->name);
    return rival ? NULL : best;
}
