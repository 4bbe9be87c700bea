#include "bench/tune/patch.h"

#include <errno.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/sources/ascendc/fields.h"
#include "bench/tune/knobs.h"
#include "bench/tune/rewrite.h"

typedef bool setting_writer(const project_op *op, const char *name, const char *value,
                            edited_files *e, tb_error *error);

static bool write_constant(const project_op *op, const char *name, const char *value,
                           edited_files *e, tb_error *error) {
    autoplaces place_list found = {0};
    if (!find_constant(op, name, &found, error))
        return false;
    for (const source_place *p = found.each; p != found.each + found.count; p++)
        if (!rewrite_definition(e, p, value))
            return tb_fail(error, "%s:%d does not spell out the definition of %s", p->file, p->line,
                           name);
    return true;
}

static bool write_field(const project_op *op, const char *path, const char *value, edited_files *e,
                        tb_error *error) {
    const char *name = strrchr(path, '.') ? strrchr(path, '.') + 1 : path;
    if (strchr(path, '['))
        return tb_fail(error, "a patch cannot set %s, which is an element of an array", path);
    autofree char *setter = format_text("set_%s", name);
    autoplaces place_list calls = host_members(op, setter, "("),
                          assignments = host_members(op, name, "=");
    if (!calls.count && !assignments.count && !strcmp(path, BLOCK_DIM_FIELD))
        calls = host_members(op, "SetBlockDim", "(");
    bool written = false;
    for (size_t i = 0; i < calls.count; i++)
        written |= rewrite_argument(e, &calls.each[i], value);
    for (size_t i = 0; i < assignments.count; i++)
        written |= rewrite_assignment(e, &assignments.each[i], value);
    return written ||
           tb_fail(error, "the host's source has neither %s(...) nor an assignment to .%s", setter,
                   name);
}

static bool write_each(const project_op *op, const char *settings, setting_writer *write,
                       edited_files *e, tb_error *error) {
    autofree char *copy = settings ? format_text("%s", settings) : NULL;
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        const char *name = strsep(&value, "=");
        if (!write(op, name, value, e, error))
            return false;
    }
    return true;
}

/* The tiling function then hears of as many cores as it did in the search. */
static void write_cores(const project_op *op, const tb_tiling *tiling, edited_files *e) {
    autoplaces place_list queries = core_queries(op);
    bool is_split = tb_host_chip_of(tiling->target, tiling->cores).split;
    autowords word_list limited = {0};
    for (const source_place *p = queries.each; p != queries.each + queries.count; p++) {
        bool counts_cubes = is_split && !strcmp(p->name, "GetCoreNumAic");
        if (limit_result(e, p, counts_cubes ? (tiling->cores + 1) / 2 : tiling->cores))
            words_add(&limited, p->file);
    }
    for (size_t i = 0; i < limited.count; i++)
        include_header(e, limited.items[i], "<algorithm>");
}

/* Its path from the project's folder; NULL if it lies elsewhere. */
static const char *path_within(const char *folder, const char *path) {
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && path[length] == '/' ? path + length + 1 : NULL;
}

static bool is_changed(const edited_files *e, size_t index) {
    autofree char *old = read_text(e->paths.items[index], NULL);
    return !old || strcmp(old, e->texts.items[index]) != 0;
}

static bool has_value(const project_op *op, const char *name, const char *value) {
    edited_files e = {0};
    bool has = write_constant(op, name, value, &e, &(tb_error){""});
    for (size_t i = 0; i < e.paths.count; i++)
        has &= !is_changed(&e, i);
    edited_files_free(&e);
    return has;
}

int count_changes(const ascendc_op *op, const configuration *c) {
    int changes = c->job.tiling.cores < c->job.tiling.target->cores;
    for (const char *at = c->fields; at && (at = strchr(at + 1, '='));)
        changes++;
    autofree char *copy = c->set ? format_text("%s", c->set) : NULL;
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        const char *name = strsep(&value, "=");
        changes += !has_value(op->source, name, value);
    }
    return changes;
}

bool edit_source(const ascendc_op *op, const configuration *c, edited_files *edits,
                 tb_error *error) {
    const project_op *source = op->source;
    if (!write_each(source, c->set, write_constant, edits, error) ||
        !write_each(source, c->fields, write_field, edits, error))
        return false;
    if (c->job.tiling.cores < c->job.tiling.target->cores)
        write_cores(source, &c->job.tiling, edits);
    autofree char *folder = or_die(realpath(source->project->path, NULL));
    for (size_t i = 0; i < edits->paths.count; i++)
        if (is_changed(edits, i) && !path_within(folder, edits->paths.items[i]))
            return tb_fail(error, "%s would have to change, and lies outside the project",
                           edits->paths.items[i]);
    return true;
}

/* diff exits with 1 when it has found differences, so its output tells whether it worked. */
static bool print_difference(FILE *out, const char *path, const char *label, const char *text,
                             tb_error *error) {
    FILE *new = tmpfile();
    if (!new)
        return tb_fail(error, "cannot make a temporary file: %s", strerror(errno));
    const char *end_of_name = strchr(label, ' ') ? "\t" : "";
    autofree char *new_path = format_text("/dev/fd/%d", fileno(new)),
                  *old_label = format_text("--label=a/%s%s", label, end_of_name),
                  *new_label = format_text("--label=b/%s%s", label, end_of_name), *output = NULL,
                  *messages = NULL;
    if (fputs(text, new) >= 0 && !fflush(new) && !fseek(new, 0, SEEK_SET))
        run_program(WORDS("diff", "-au", old_label, new_label, (char *)path, new_path), &output,
                    &messages);
    fclose(new);
    if (!output || !*output)
        return tb_fail(error, "diff cannot compare %s: %s", path, messages ? trim(messages) : "");
    fputs(output, out);
    return true;
}

bool print_patch(FILE *out, const ascendc_op *op, const edited_files *edits, tb_error *error) {
    const project *p = op->source->project;
    autofree char *folder = or_die(realpath(p->path, NULL));
    for (size_t i = 0; i < edits->paths.count; i++) {
        if (!is_changed(edits, i))
            continue;
        const char *path = edits->paths.items[i], *label = path_within(folder, path);
        if (p->op_count > 1 && !strstr(label, op->op.name))
            warning("other operators of the project may use %s; check them after patching", label);
        if (!print_difference(out, path, label, edits->texts.items[i], error))
            return false;
    }
    return true;
}
