#include "bench/sources/ascendc/versions.h"

#include "bench/base/memory.h"
#include "bench/base/text.h"

/* The last `depth` folders of the project's path, as the user typed it if that has so many. */
static char *last_folders(const ascendc_op *op, int depth) {
    autofree char *typed = format_text("%s", op->source->project->path),
                  *real = realpath(typed, NULL);
    for (char *end = strchr(typed, '\0'); end > typed + 1 && end[-1] == '/';)
        *--end = '\0';
    const char *paths[] = {typed, real ? real : typed}, *start = typed;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        int found = 0;
        for (start = strchr(paths[i], '\0'); start > paths[i] && found < depth; start--)
            if ((start - 1 == paths[i] || start[-2] == '/') && start[-1] != '/')
                found++;
        if (found == depth && *start != '.' && !strstr(start, "/."))
            break;
    }
    char *name = without_controls(format_text("%s", start));
    for (char *at = name; (at = strchr(at, ','));) /* which would end a value of --version */
        *at = '_';
    return name;
}

/* --version takes any letter case, and has a word of its own. */
static bool is_ambiguous(const ascendc_op *op, const char *name, int depth) {
    bool clashes = !strcasecmp(name, "all");
    for (const ascendc_op *other = op->first_version; other; other = other->next_version) {
        autofree char *others = last_folders(other, depth);
        clashes |= other != op && !strcasecmp(name, others);
    }
    return clashes;
}

static char *version_name(const ascendc_op *op, int place) {
    enum { DEEPEST = 16 };
    for (int depth = 1; depth <= DEEPEST; depth++) {
        char *name = last_folders(op, depth);
        if (!is_ambiguous(op, name, depth))
            return name;
        free(name);
    }
    autofree char *folder = last_folders(op, 1);
    return format_text("%s-%d", folder, place);
}

void add_version(ascendc_op *first, ascendc_op *added) {
    ascendc_op *last = first;
    while (last->next_version)
        last = last->next_version;
    last->next_version = added;
    first->first_version = added->first_version = first;
    int place = 1;
    for (ascendc_op *op = first; op; op = op->next_version)
        op->version = (op_version){pool_take(&op->storage, version_name(op, place++)), &op->op};
}

const op_version *ascendc_version_at(const tb_op *op, int index) {
    const ascendc_op *each = ((const ascendc_op *)op)->first_version;
    while (each && index--)
        each = each->next_version;
    return each ? &each->version : NULL;
}

ascendc_op *copy_op(const ascendc_op *op, const edited_files *edits, tracing traced) {
    static int copies; /* plans are remembered by their flags, so each needs a name of its own */
    ascendc_op *copy = memcpy(allocate(1, sizeof *op), op, sizeof *op);
    ((ascendc_op *)op)->copies = copy;
    copy->storage = (pool){0};
    copy->first_version = copy->next_version = NULL;
    copy->version =
        (op_version){pool_take(&copy->storage, format_text("patch %d", ++copies)), &copy->op};
    project_op *source = pool_copy(&copy->storage, op->source, 1, sizeof *source);
    source->builds = pool_allocate(&copy->storage, 1, sizeof *source->builds);
    source->builds->traced = traced;
    if (edits) {
        words_extend(&source->builds->edits.paths, &edits->paths);
        words_extend(&source->builds->edits.texts, &edits->texts);
    }
    copy->source = source;
    return copy;
}

static char *signature(const tb_host_prototype *p) {
    static const char *const types[] = {"int", "float", "bool", "string", "ints", "floats"};
    char *text = format_text("%s", "");
    for (int i = 0; i < p->input_count + p->output_count; i++)
        append_text(&text, i == p->input_count ? " -> " : ", ", "%s%s%s",
                    p->params[i].is_optional ? "optional " : "",
                    p->params[i].is_list ? "list " : "", p->params[i].name);
    for (int i = 0; i < p->attr_count; i++)
        append_text(&text, i ? ", " : "; ", "%s %s", types[p->attr_defaults[i].type],
                    p->attr_names[i]);
    return text;
}

bool takes_same_calls(const tb_op *op, const tb_op *other, tb_error *error) {
    autofree char *ours = signature(prototype_of(op)), *theirs = signature(prototype_of(other));
    return !strcmp(ours, theirs) ||
           tb_fail(error, "the versions of %s need the same prototype, but %s has (%s) and %s (%s)",
                   op->name, ((const ascendc_op *)op)->version.name, ours,
                   ((const ascendc_op *)other)->version.name, theirs);
}
