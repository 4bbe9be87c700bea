/* tilebench new: writes an Ascend C project or a plug-in from the templates. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "bench/base/embed.h"
#include "bench/base/memory.h"
#include "bench/base/text.h"
#include "bench/cli/cli.h"
#include "bench/cli/commands.h"
#include "bench/sources/ascendc/project.h"
#include "bench/sources/plugins/load.h"
#include "kernels/model/call.h"
#include "tiling/policies.h"

EMBED(template_makefile, "bench/sources/plugins/templates/Makefile");
EMBED(template_op, "bench/sources/plugins/templates/op.c");
EMBED(template_rows, "bench/sources/plugins/templates/rows.c");
EMBED(template_op_cases, "bench/sources/plugins/templates/op.json");
EMBED(template_policy, "bench/sources/plugins/templates/policy.c");
EMBED(template_policy_cases, "bench/sources/plugins/templates/policy.json");
EMBED(template_host, "bench/sources/ascendc/templates/host.cpp");
EMBED(template_tiling, "bench/sources/ascendc/templates/tiling.hpp");
EMBED(template_kernel, "bench/sources/ascendc/templates/kernel.cpp");
EMBED(template_spec, "bench/sources/ascendc/templates/spec.py");
EMBED(template_cases, "bench/sources/ascendc/templates/cases.json");
EMBED(matmul_host, "bench/sources/ascendc/templates/matmul/host.cpp");
EMBED(matmul_tiling, "bench/sources/ascendc/templates/matmul/tiling.hpp");
EMBED(matmul_kernel, "bench/sources/ascendc/templates/matmul/kernel.cpp");
EMBED(matmul_spec, "bench/sources/ascendc/templates/matmul/spec.py");
EMBED(matmul_cases, "bench/sources/ascendc/templates/matmul/cases.json");

typedef struct {
    const char *kind, *folder;
    const char *name, *class_name;
    char *command; /* this program, as a Makefile names it */
    bool rows, matmul;
} new_project;

/* Make gives some characters a meaning even inside quotes, so a path with those is left out. */
static char *this_command(void) {
    autofree char *path = realpath("/proc/self/exe", NULL);
    char *word = shell_word(path && !strpbrk(path, "$#,()\\\n") ? path : "tilebench");
    return word;
}

static void write_file(const new_project *p, const char *within, const char *stem,
                       const char *suffix, const char *text) {
    autofree char *folder = format_text("%s/%s", p->folder, within);
    autofree char *path = format_text("%s%s%s", folder, stem, suffix);
    const char *const parts[][2] = {{"@NAME@", p->name},
                                    {"@CLASS@", p->class_name},
                                    {"@KIND@", p->kind},
                                    {"@TILEBENCH@", p->command}};
    autofree char *filled = fill_template(text, parts, COUNT_OF(parts));
    mkdir(folder, 0777); /* a failure shows below */
    FILE *out = fopen(path, "wx");
    if (out)
        fputs(filled, out);
    if (!out || fclose(out))
        die("cannot write '%s': %s", path, strerror(errno));
    printf("wrote %s\n", path);
}

static void write_ascendc(new_project p) {
    char *class_name = format_text("%s", p.folder), *to = class_name;
    for (const char *at = p.folder; *at; at++)
        if (*at != '_')
            *to++ = at == p.folder || at[-1] == '_' ? toupper((unsigned char)*at) : *at;
    *to = '\0';
    autofree char *name = snake_case(class_name);
    p.name = name, p.class_name = class_name;
    write_file(&p, "op_host/", name, ".cpp", p.matmul ? matmul_host : template_host);
    write_file(&p, "op_host/", name, "_tiling.h", p.matmul ? matmul_tiling : template_tiling);
    write_file(&p, "op_kernel/", name, ".cpp", p.matmul ? matmul_kernel : template_kernel);
    write_file(&p, "", "cases", ".json", p.matmul ? matmul_cases : template_cases);
    write_file(&p, "", "spec", ".py", p.matmul ? matmul_spec : template_spec);
    printf("Next: tilebench check --ascendc %s\n", p.folder);
    free(class_name);
}

static void write_plugin(new_project p, bool is_op) {
    p.name = p.class_name = p.folder;
    p.command = this_command();
    write_file(&p, "", p.name, ".c",
               p.rows  ? template_rows
               : is_op ? template_op
                       : template_policy);
    write_file(&p, "", "cases", ".json", is_op ? template_op_cases : template_policy_cases);
    write_file(&p, "", "Makefile", "", template_makefile);
    printf("Next: make -C %s test\n", p.name);
    free(p.command);
}

int new_command(int argc, char **argv) {
    new_project p = {0};
    add_options({"rows", NULL, "Make the op a row operator, such as a softmax", .on = &p.rows},
                {"matmul", NULL, "Make the Ascend C operator a matmul with an activation",
                 .on = &p.matmul});
    word_list words = parse_arguments(
        argc, argv, "ascendc|op|policy NAME", 2,
        "Writes a working project, with a case file, into the new folder NAME: an Ascend C "
        "operator, or a plug-in for an operator or a policy.");
    static const char *const kinds[] = {"ascendc", "op", "policy"};
    for (size_t i = 0; words.count && i < COUNT_OF(kinds); i++)
        p.kind = strcasecmp(*words.items, kinds[i]) ? p.kind : kinds[i];
    if (words.count && !p.kind)
        die("cannot make a new '%s'; the kinds are ascendc, op and policy", *words.items);
    if (!p.kind || words.count < 2)
        die("say what to make: 'tilebench new ascendc NAME', or op or policy in place of ascendc");
    p.folder = words.items[1];
    if (!is_plugin_name(p.folder))
        die("cannot use the name '%s': " PLUGIN_NAME_RULE, p.folder);
    bool is_op = !strcmp(p.kind, "op"), is_policy = !strcmp(p.kind, "policy");
    if (p.rows && !is_op)
        die("--rows goes only with 'new op'");
    if (p.matmul && (is_op || is_policy))
        die("--matmul goes only with 'new ascendc'");
    if ((is_op && tb_op_find(p.folder)) || (is_policy && tb_policy_find(p.folder)))
        die("there is already %s named '%s'", is_op ? "an operator" : "a policy", p.folder);
    if (mkdir(p.folder, 0777))
        die("cannot make the folder '%s': %s", p.folder, strerror(errno));
    if (is_op || is_policy)
        write_plugin(p, is_op);
    else
        write_ascendc(p);
    return 0;
}
