#include "bench/exec/deploy.h"

#include <unistd.h>

#include "bench/base/errors.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/exec/toolkit.h"
#include "bench/sources/ascendc/operator.h"
#include "kernels/ascendc/deployed.h"

enum { MOST_UNCHOSEN_HEADERS = 16 };

static const project_op *source_of(const deployment *d, int index) {
    return ((const ascendc_op *)d->projects->ops.each[index])->source;
}

static char *operator_names(const deployment *d) {
    char *names = NULL;
    for (int i = 0; i < d->projects->ops.count; i++)
        append_text(&names, ", ", "%s", source_of(d, i)->name);
    return names ? names : format_text("none");
}

static const project_op *find_operator(const deployment *d, const char *name, tb_error *error) {
    for (int i = 0; i < d->projects->ops.count; i++)
        if (same_name(name, strlen(name), source_of(d, i)->name))
            return source_of(d, i);
    autofree char *known = operator_names(d);
    tb_fail(error, "there is no operator '%s'; --ascendc gives %s", name, known);
    return NULL;
}

static const char *attribute_type(const tb_host_value *v) {
    switch (v->type) {
    case TB_HOST_INT: return "int64_t";
    case TB_HOST_FLOAT: return "double";
    case TB_HOST_BOOL: return "bool";
    case TB_HOST_STRING: return "const char *";
    case TB_HOST_FLOATS: return "const aclFloatArray *";
    default: return v->are_bools ? "const aclBoolArray *" : "const aclIntArray *";
    }
}

/* Names are comments, since they may be keywords or macros. */
static char *parameters(const tb_host_prototype *p) {
    char *text = format_text("%s", "");
    for (int i = 0; i < p->input_count + p->output_count; i++) {
        for (int a = 0; i == p->input_count && a < p->attr_count; a++)
            append_text(&text, "", "    %s /* %.*s */,\n", attribute_type(&p->attr_defaults[a]),
                        (int)word_length(p->attr_names[a]), p->attr_names[a]);
        const tb_host_param *param = &p->params[i];
        if (tb_has_argument(p, i))
            append_text(&text, "", "    const aclTensor%s * /* %.*s%s */,\n",
                        param->is_list ? "List" : "", (int)word_length(param->name), param->name,
                        param->is_optional ? ", or null" : "");
    }
    return text;
}

/* The labels keep a built-in operator of the same name from taking its place. */
static char *header_text(const project_op *op, tb_error *error) {
    const host_build *host = build_host(op, "", error);
    if (!host) {
        warning("%s is left out: %s", op->class_name, error->message);
        return format_text("#error \"tilebench cannot build the host code of %s\"\n",
                           op->class_name);
    }
    autofree char *list = parameters(host->prototype);
    const char *const parts[][2] = {{"@NAME@", op->class_name}, {"@PARAMETERS@", list}};
    return fill_template(
        "#pragma once\n#include \"aclnn/acl_meta.h\"\n\n"
        "ACL_API aclnnStatus aclnn@NAME@GetWorkspaceSize(\n@PARAMETERS@"
        "    uint64_t *workspaceSize, aclOpExecutor **executor) __asm__(\"tb_prepare_@NAME@\");\n\n"
        "ACL_API aclnnStatus aclnn@NAME@(void *workspace, uint64_t workspaceSize,\n"
        "    aclOpExecutor *executor, aclrtStream stream) __asm__(\"tb_run_@NAME@\");\n",
        parts, COUNT_OF(parts));
}

bool write_aclnn_headers(const deployment *d, const char *folder, tb_error *error) {
    autofree char *list = d->chosen ? format_text("%s", d->chosen) : NULL;
    autowords word_list chosen = {0};
    for (char *rest = list, *name; rest && (name = next_item(&rest));) {
        const project_op *op = find_operator(d, name, error);
        if (!op)
            return false;
        words_add(&chosen, op->name);
    }
    for (int i = 0, count = d->projects->ops.count; i < count; i++) {
        const project_op *op = source_of(d, i);
        autofree char *path = format_text("%s/aclnn_%s.h", folder, op->name);
        autofree char *text =
            (list ? words_have(&chosen, op->name) : count <= MOST_UNCHOSEN_HEADERS)
                ? header_text(op, error)
                : format_text("#error \"give tilebench --op %s for this header\"\n", op->name);
        if (!place_file(path, text, error))
            return false;
    }
    return true;
}

/* One definition serves any prototype: on x86-64 and AArch64, the first eight floating arguments
 * travel apart from the others, which arrive as variadic ones do. */
static const char FUNCTIONS[] =
    "void *tb_deployed_@NAME@ = (tb_ac_begin_program(), tb_operator_open(\"@BUILDER@\"));\n"
    "int tb_prepare_@NAME@(double a, double b, double c, double d, double e, double f, double g,\n"
    "                      double h, ...) {\n"
    "    __builtin_va_list rest;\n"
    "    __builtin_va_start(rest, h);\n"
    "    const double reals[] = {a, b, c, d, e, f, g, h};\n"
    "    int status = tb_operator_prepare_list(tb_deployed_@NAME@, reals, rest);\n"
    "    __builtin_va_end(rest);\n"
    "    return status;\n"
    "}\n"
    "int tb_run_@NAME@(void *workspace, unsigned long bytes, void *executor, void *stream) {\n"
    "    return tb_operator_run(workspace, bytes, executor, stream);\n"
    "}\n"
    "decltype(tb_prepare_@NAME@) aclnn@NAME@GetWorkspaceSize\n"
    "    __attribute__((alias(\"tb_prepare_@NAME@\")));\n"
    "decltype(tb_run_@NAME@) aclnn@NAME@ __attribute__((alias(\"tb_run_@NAME@\")));\n";

/* As they are here, so that the builder finds in the cache what other commands have built. */
static char *compiler_variables(void) {
    static const char *const names[] = {"CXX", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};
    char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        autofree char *value = shell_word(getenv(names[i]) ? getenv(names[i]) : "");
        append_text(&text, " ", "%s=%s", names[i], value);
    }
    return text;
}

/* Sources are named as the user typed them, so the builder starts in the same folder. */
static char *builder_command(const deployment *d, const project_op *op) {
    autofree char *here = or_die(getcwd(NULL, 0)), *folder = shell_word(here);
    autofree char *self = our_command(), *program = shell_word(self);
    autofree char *variables = compiler_variables();
    char *command = format_text("cd %s && %s %s exec%s", folder, variables, program, d->flags);
    if (d->target)
        append_text(&command, " ", "--target %s", d->target->name);
    autowords word_list sources = host_sources(op); /* or it would read every operator's */
    for (size_t i = 0; i < sources.count; i++) {
        autofree char *file = shell_word(sources.items[i]);
        append_text(&command, " ", "--host-file %s", file);
    }
    append_text(&command, " ", "--build %s", op->name);
    return command;
}

char *builder_of(const deployment *d, const char *name, tb_error *error) {
    if (!name && d->projects->ops.count == 1)
        return builder_command(d, source_of(d, 0));
    if (!name) {
        autofree char *known = operator_names(d);
        tb_fail(error, "choose an operator with op=; there are %s", known);
        return NULL;
    }
    const project_op *op = find_operator(d, name, error);
    return op ? builder_command(d, op) : NULL;
}

static char *builder_literal(const deployment *d, const project_op *op) {
    autofree char *command = builder_command(d, op);
    char *literal = allocate(strlen(command) + 1, 4), *end = literal;
    for (const unsigned char *at = (unsigned char *)command; *at; at++)
        end += sprintf(end, isprint(*at) && !strchr("\"\\?@", *at) ? "%c" : "\\%03o", *at);
    return literal;
}

char *aclnn_source(const deployment *d) {
    char *text = format_text("extern \"C\" {\n"
                             "void tb_ac_begin_program();\n"
                             "void *tb_operator_open(const char *);\n"
                             "int tb_operator_prepare_list(void *, const double *, "
                             "__builtin_va_list);\n"
                             "int tb_operator_run(void *, unsigned long, void *, void *);\n");
    for (int i = 0; i < d->projects->ops.count; i++) {
        autofree char *builder = builder_literal(d, source_of(d, i));
        const char *const parts[][2] = {{"@NAME@", source_of(d, i)->class_name},
                                        {"@BUILDER@", builder}};
        autofree char *functions = fill_template(FUNCTIONS, parts, COUNT_OF(parts));
        append_text(&text, "", "%s", functions);
    }
    append_text(&text, "", "}\n");
    return text;
}

bool answer_builder(const deployment *d, const char *name, tb_error *error) {
    autofree tb_kernel_request *request = allocate(1, sizeof *request);
    bool wants_kernel = fread(request, sizeof *request, 1, stdin);
    const project_op *op = find_operator(d, name, error);
    if (op)
        op->builds->traced = TRACE_LINES;
    const host_build *host = op ? build_host(op, "", error) : NULL;
    const user_library *library =
        host && wants_kernel ? build_kernel(host, &request->call, request->tiling_key, error)
        : host               ? &host->library
                             : NULL;
    if (!library)
        return false;
    const char *chip = d->target ? d->target->name : usual_target(host->prototype);
    if (!chip)
        return tb_fail(
            error, "%s is written for %s, which tilebench lacks; name another chip with --target",
            op->class_name, host->prototype->chips[0]);
    const char *kernel_file = wants_kernel ? "" : find_kernel(op, error);
    if (!kernel_file)
        return false;
    if (!wants_kernel)
        printf("%s\n%s\n%s\n%s\n%s\n", op->class_name, op->name, chip, op->host_file, kernel_file);
    autofree char *path = or_die(realpath(library->path, NULL));
    puts(path);
    return true;
}
